#include "restart/folder.hpp"
#include "support/expect_error.hpp"
#include "support/file_faults.hpp"

#include <haloport/series.hpp>

#include <cerrno>
#include <cmath>
#include <thread>

namespace haloport::test {
namespace {

// A series whose step at a whole time t holds fields and a number that all depend on t.
struct Simulation {
  Simulation(const Comm& comm, const fs::path& path, const Index& ranks = {})
      : grid(comm, {.cells = {13, 8}, .ranks = ranks}), series(path, {.comm = comm}) {}

  [[nodiscard]] Field<double> u(double time) const { return numbered(grid, {.components = 2}, 1e4 * time); }
  [[nodiscard]] Field<double> flux(double time) const {
    return numbered(grid, {.order = Order::column_major, .staggered = {true, false}}, -1e4 * time);
  }

  void append(double time, const AppendSpec& spec = {}) {
    series.append(time, {{"u", u(time)}, {"flux", flux(time)}, {"count", 3 * static_cast<int>(time)}}, spec);
  }

  // The times, after checking the step of each.
  std::vector<double> checked_times(std::size_t most = 100) {
    std::vector<double> times = series.times();
    for (std::size_t step = times.size() - std::min(most, times.size()); step < times.size(); ++step) {
      Field<double> read_u = u(-1);
      Field<double> read_flux = flux(-1);
      int count = -1;
      const double time = series.read(static_cast<std::int64_t>(step),
                                      {{"count", count}, {"u", read_u}, {"flux", read_flux}});
      EXPECT_EQ(time, times[step]);
      EXPECT_EQ(count, 3 * time);
      EXPECT_TRUE(same_storage(read_u, u(time))) << "step " << step;
      const Field<double> written_flux = flux(time);
      for (const LocalIndex& cell : read_flux.local()) EXPECT_EQ(read_flux(cell), written_flux(cell));
    }
    return times;
  }

  Grid grid;
  Series series;
};

using Times = std::vector<double>;

TEST(Series, EveryStepReadsBackOnAnotherDecompositionAndAnotherObjectContinues) {
  in_a_folder([](const Comm& comm, const fs::path& folder) {
    Simulation rows(comm, folder / "run.h5", {comm.size(), 1});
    Simulation columns(comm, folder / "run.h5", {1, comm.size()});
    EXPECT_EQ(rows.series.times(), Times{});
    rows.append(0);
    rows.append(2);
    columns.append(5);
    EXPECT_EQ(columns.checked_times(), (Times{0, 2, 5}));
    EXPECT_EQ(rows.checked_times(), (Times{0, 2, 5}));
    EXPECT_EQ(rows.series.read(-1, {}), 5);
    EXPECT_EQ(rows.series.read(-3, {}), 0);
    EXPECT_REFUSED(rows.series.read(3, {}), "no step 3", "3 steps");
    EXPECT_REFUSED(rows.series.read(-4, {}), "no step -4");
    EXPECT_EQ(names_in(comm, folder), (Names{"run.h5", "run.xdmf"}));
  });
}

TEST(Series, AnEarlierTimeIsRefusedUnlessTheCallerCutsBack) {
  in_a_folder([](const Comm& comm, const fs::path& folder) {
    Simulation run(comm, folder / "run.h5");
    for (const double time : {1, 2, 3, 4}) run.append(time);
    EXPECT_REFUSED(run.append(4), "time 4 is not later than the last step's, 4", "cut_back");
    EXPECT_REFUSED(run.series.append(std::nan(""), {{"u", run.u(0)}}, {.cut_back = true}), "finite");
    EXPECT_REFUSED(run.series.append(1, {{"u", run.u(1)}}, {.cut_back = true}), "but this step (\"u\")");
    EXPECT_EQ(run.checked_times(), (Times{1, 2, 3, 4}));
    run.append(3, {.cut_back = true});
    EXPECT_EQ(run.checked_times(), (Times{1, 2, 3}));
    run.append(7, {.cut_back = true});
    EXPECT_EQ(run.checked_times(), (Times{1, 2, 3, 7}));
    run.append(0, {.cut_back = true});
    EXPECT_EQ(run.checked_times(), Times{0});
  });
}

TEST(Series, WhatDoesNotFitTheFileIsRefusedAndChangesNothing) {
  in_a_folder([](const Comm& comm, const fs::path& folder) {
    const fs::path path = folder / "run.h5";
    const Grid grid(comm, {.cells = {6, 2}, .ranks = {comm.size(), 1}});
    const Field<double> u = numbered(grid, {});
    const auto append = [&](const SeriesSpec& spec) { Series(path, spec).append(9, {{"u", u}}); };

    EXPECT_REFUSED(append({.axis_names = {"x"}}), "2 axes", "1 name");
    EXPECT_REFUSED(append({.axis_names = {"x", "x"}}), "two axes");
    EXPECT_REFUSED(append({.axis_names = {"u", "y"}}), "name of a dimension");
    EXPECT_REFUSED(append({.coordinates = {{"y", {1, 2, 3}}}}), "2 indices but 3 coordinates");
    EXPECT_REFUSED(append({.coordinates = {{"z", {1}}}}), "\"z\"", "(\"x\", \"y\")");
    EXPECT_REFUSED(append({.units = {{"v", "m"}}}), "\"v\"", "holds only");
    EXPECT_REFUSED(append({.attributes = {{"x/CLASS", "m"}}}), "cannot be called");
    for (const char* name : {"a/b", "a:b", "a ", "a\nb"})
      EXPECT_REFUSED(Series(path).append(0, {{name, u}}), "cannot be a name");
    EXPECT_REFUSED(Series(path).append(0, {{"time", u}}), "steps' times");
    EXPECT_REFUSED(Series(path).append(0, {{"energy", 1.0}}), "name the communicator");
    EXPECT_REFUSED(Series(path).times(), "name the communicator");
    EXPECT_EQ(names_in(comm, folder), Names{});

    Series(path, {.coordinates = {{"y", {0.5, 1.5}}}, .units = {{"u", "K"}}}).append(0, {{"u", u}});
    const std::string before = bytes_of(path) + bytes_of(folder / "run.xdmf");
    EXPECT_REFUSED(append({.axis_names = {"lon", "lat"}}), "(\"x\", \"y\")", "(\"lon\", \"lat\")");
    EXPECT_REFUSED(append({.coordinates = {{"y", {0.5, 1.6}}}}), "coordinates of \"y\" differ");
    EXPECT_REFUSED(append({.units = {{"u", "C"}}}), "units of \"u\" differ");
    EXPECT_REFUSED(Series(path).append(1, {{"u", Field<float>(grid)}}), "float64 of shape (6, 2)", "float32");
    EXPECT_REFUSED(write_hdf5(path, {{"u", u}}), "would be lost");
    if (comm.size() > 1) {
      EXPECT_REFUSED(Series(path).append(comm.rank() + 1, {{"u", u}}), "the time is 2 on rank 1");
    }
    EXPECT_EQ(bytes_of(path) + bytes_of(folder / "run.xdmf"), before);

    write_hdf5(folder / "state.h5", {{"u", u}});
    EXPECT_REFUSED(Series(folder / "state.h5").append(0, {{"u", u}}), "no series");
    if (comm.rank() == 0) std::ofstream(folder / "mine.xdmf") << "<Xdmf/>";
    EXPECT_REFUSED(Series(folder / "mine.h5").append(0, {{"u", u}}), "mine.xdmf", "would be lost");
    EXPECT_EQ(names_in(comm, folder), (Names{"mine.xdmf", "run.h5", "run.xdmf", "state.h5"}));
  });
}

TEST(Series, RanksThatSeeAnotherFileAtThePathLeaveItAlone) {
  in_a_folder([](const Comm& comm, const fs::path& folder) {
    const fs::path home = fs::current_path();
    fs::create_directories(folder / std::to_string(comm.rank()));
    fs::current_path(folder / std::to_string(comm.rank()));
    if (comm.rank() > 0) std::ofstream("run.h5") << "an earlier job's";
    Simulation run(comm, "run.h5");
    for (const double time : {1, 2}) run.append(time);
    EXPECT_EQ(run.checked_times(), (Times{1, 2}));
    EXPECT_EQ(bytes_of("run.h5") == "an earlier job's", comm.rank() > 0);
    fs::current_path(home);
  });
}

TEST(Series, ThreadsWriteTheirOwnFilesAtOnce) {
  if (HALOPORT_MPI) GTEST_SKIP() << "the session does not ask MPI for the level multiple";
  in_a_folder([](const Comm& comm, const fs::path& folder) {
    std::vector<Simulation> runs;
    for (const char* name : {"a.h5", "b.h5", "c.h5"}) runs.emplace_back(comm.split(0), folder / name);
    std::vector<std::jthread> threads;
    threads.reserve(runs.size());
    for (Simulation& run : runs) {
      threads.emplace_back([&run] {
        for (int time = 0; time < 20; ++time) {
          run.append(time);
          EXPECT_EQ(std::ssize(run.checked_times(1)), time + 1);
        }
      });
    }
  });
}

TEST(LargeSeries, AStepOfSeveralChunksReadsBack) {
  in_a_folder([](const Comm& comm, const fs::path& folder) {
    // Each of the two rows is cut into two chunks, of which the second is not full.
    const Grid grid(comm, {.cells = {2, 8'400'001}, .ranks = {1, comm.size()}});
    Series series(folder / "run.h5");
    for (const double time : {0, 1}) series.append(time, {{"u", numbered(grid, {}, time)}});
    for (const int step : {0, 1}) {
      Field<double> u(grid);
      series.read(step, {{"u", u}});
      EXPECT_TRUE(same_storage(u, numbered(grid, {}, step)));
    }
  });
}

TEST(SeriesFaults, AFailedStepLeavesTheEarlierOnesWhicheverCallFails) {
  in_a_folder([](const Comm& comm, const fs::path& folder) {
    Simulation run(comm, folder / "run.h5");
    Times times;
    for (FileFault fault : {FileFault{"write", ENOSPC}, {"sync", EIO}, {"truncate", EDQUOT}, {"read", EIO}}) {
      fault.folder = "/files-";
      for (bool failed = true; failed; ++fault.after) {
        SCOPED_TRACE(testing::Message() << fault.call << " " << fault.after);
        if (times.empty() && fault.after == 0) run.append(times.emplace_back(0));
        const double time = times.back() + 1;
        std::string error;
        set_file_fault(fault);
        try {
          run.append(time);
        } catch (const Error& thrown) {
          error = thrown.what();
        }
        failed = comm.any(set_file_fault({}) > 0);
        EXPECT_EQ(failed, !error.empty()) << error;
        if (!failed || error.find("is stored") != std::string::npos ||
            error.find("is in the file") != std::string::npos)
          times.push_back(time);
        ASSERT_EQ(run.checked_times(2), times) << error;
      }
      EXPECT_GT(fault.after, 2);
    }
  });
}

// Copies the files as a kill just before some system call would leave them.
fs::path watched_folder;
int snapshots = 0;

void take_snapshot() {
  const fs::path copy = watched_folder / ("killed-" + std::to_string(snapshots++));
  fs::create_directory(copy);
  for (const char* name : {"run.h5", "run.xdmf"}) fs::copy_file(watched_folder / name, copy / name);
}

// Leaves a copy for each call that `step` makes, and the files themselves as they were.
void snapshot_each_call(const fs::path& folder, const std::function<void()>& step) {
  watched_folder = folder;
  const std::array before{bytes_of(folder / "run.h5"), bytes_of(folder / "run.xdmf")};
  for (FileFault fault : {FileFault{"write"}, {"truncate"}, {"rename"}}) {
    fault.hook = take_snapshot;
    for (bool struck = true; struck; ++fault.after) {
      set_file_fault(fault);
      step();
      struck = set_file_fault({}) > 0;
      std::ofstream(folder / "run.h5") << before[0];
      std::ofstream(folder / "run.xdmf") << before[1];
    }
  }
}

// Steps 64 and 121 split the root and a leaf of the index of chunks.
void snapshot_a_run(const Comm& comm, const fs::path& folder) {
  Simulation run(comm, folder / "run.h5");
  for (int step = 0; step < 124; ++step) {
    if (step == 1 || step == 64 || step == 121) snapshot_each_call(folder, [&] { run.append(step); });
    run.append(step);
  }
  snapshot_each_call(folder, [&] { run.append(40, {.cut_back = true}); });
}

TEST(SeriesFaults, AfterAKillAtAnyMomentTheStepsAreWholeAndTheSeriesGoesOn) {
  on_ranks({1}, [](const Comm& alone) {
    with_a_folder(alone, [](const Comm& comm, const fs::path& folder) {
      snapshots = 0;
      snapshot_a_run(comm, folder);
      std::set<std::size_t> lengths;
      for (int i = 0; i < snapshots; ++i) {
        Simulation run(comm, folder / ("killed-" + std::to_string(i)) / "run.h5");
        Times times = run.checked_times(2);
        lengths.insert(times.size());
        run.append(times.emplace_back(500));
        EXPECT_EQ(run.checked_times(2), times);
      }
      EXPECT_EQ(lengths, (std::set<std::size_t>{1, 2, 40, 41, 64, 65, 121, 122, 124}));
    });
  });
}

// Counts the system calls, since time is no measure in a test.
TEST(SeriesFaults, AStepReadsAndWritesNoMoreAfterManySteps) {
  on_ranks({1}, [](const Comm& alone) {
    with_a_folder(alone, [](const Comm& comm, const fs::path& folder) {
      Simulation run(comm, folder / "run.h5");
      double time = 0;
      const auto calls = [&](const char* call) {
        set_file_fault({call, short_transfers, 0, "/files-"});
        run.append(++time);
        return set_file_fault({});
      };
      while (time < 70) run.append(++time);
      const std::array early{calls("read"), calls("write")};
      while (time < 1400) run.append(++time);
      EXPECT_LE(calls("read"), early[0] * 11 / 10);
      EXPECT_LE(calls("write"), early[1] * 11 / 10);
    });
  });
}

TEST(SmallDisk, AFullDiskCostsASeriesOnlyTheStepThatDoesNotFit) {
  in_a_folder([](const Comm& comm, const fs::path& folder) {
    Simulation run(comm, folder / "run.h5");
    Times times;
    const auto fill = [&] {
      for (double time = 0; time < 1000; times.push_back(time++)) run.append(time);
    };
    EXPECT_REFUSED(fill(), "No space left");
    EXPECT_GT(times.size(), 50U);
    EXPECT_EQ(run.checked_times(), times);
  });
}

// The other half of these is series_readers_test.py.
TEST(ForReaders, WriteSeries) {
  on_ranks({1, 3}, [](const Comm& comm) {
    const Grid plane(comm, {.cells = {6, 4}});
    const Grid box(comm, {.cells = {6, 4, 3}});
    const auto ramp = [&](auto first) {
      using T = decltype(first);
      Field<T> u(box);
      u.fill([&](const Index& at) {
        return static_cast<T>(first + static_cast<T>((at[0] * 4 + at[1]) * 3 + at[2]));
      });
      return u;
    };
    Series flow("a <flow> & 12:30.h5", {.axis_names = {"x", "y&'"},
                                        .coordinates = {{"x", {0, 1, 2, 4, 8, 16}}},
                                        .units = {{"x", "µm"}, {"<\"ψ\"> & co", "K"}},
                                        .attributes = {{"title", "a & b"}, {"seed", 7}, {"x/scale", 0.25}}});
    Series greek("θ.h5", {.axis_names = {"r", "φ", "direction"}});
    greek.append(0, {{"u", numbered(plane, {}, 1)}, {"u₀", numbered(plane, {.components = 2}, 2)}},
                 {.cut_back = true});
    Series layers("layers.h5", {.axis_names = {"x", "y", "z"}});
    layers.append(0, {{"box", ramp(0.0)}, {"wind", numbered(plane, {.components = 3}, 0)}},
                  {.cut_back = true});
    Series mixed("mixed.h5");
    for (const double time : {0.5, 1.5, 2.5, 3.5}) {
      const AppendSpec again{.cut_back = true};
      flow.append(time,
                  {{"<\"ψ\"> & co", numbered(plane, {}, time)},
                   {"a b", numbered(plane, {}, 2 * time)},
                   {"v", numbered(plane, {.components = 2}, -time)},
                   {"energy", time * time}},
                  again);
      mixed.append(time,
                   {{"flux", numbered(plane, {.staggered = {true, false}}, time)},
                    {"float", ramp(static_cast<float>(time))},
                    {"int8", ramp(std::int8_t{-9})},
                    {"uint8", ramp(std::uint8_t{150})},
                    {"int16", ramp(std::int16_t{-999})},
                    {"uint16", ramp(std::uint16_t{40000})},
                    {"int32", ramp(-99999)},
                    {"uint32", ramp(3'000'000'000U)},
                    {"int64", ramp(std::int64_t{-1} << 40)},
                    {"uint64", ramp(std::uint64_t{1} << 40)},
                    {"wave", Field<std::complex<double>>(box)}},
                   again);
    }
  });
}

TEST(ForReaders, ContinueSeries) {
  on_ranks({1}, [](const Comm& comm) {
    const Field<double> u = numbered(Grid(comm, {.cells = {6, 4}}), {}, 9);
    const Field<double> v = numbered(u.grid(), {.components = 2});
    const std::vector<Saved> step{{"<\"ψ\"> & co", u}, {"a b", u}, {"v", v}, {"energy", 0.0}};
    Series("a <flow> & 12:30.h5", {.attributes = {{"seed", 8}}}).append(9, step);
    EXPECT_REFUSED(Series("newer.h5").append(9, step), "newer than version 1");
    EXPECT_REFUSED(Series("packed.h5").append(9, {{"u", u}}), "compressed or rearranged");
  });
}

TEST(ForReaders, KilledSeries) {
  on_ranks({1}, [](const Comm& comm) { snapshot_a_run(comm, fs::current_path()); });
}

}  // namespace
}  // namespace haloport::test
