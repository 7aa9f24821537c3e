#include "support/expect_error.hpp"
#include "support/ghost_reference.hpp"
#include "support/ranks.hpp"

#include <haloport/hdf5.hpp>

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace haloport::test {
namespace {

namespace fs = std::filesystem;

// Runs `body` on all of the job's ranks, with a folder of its own.
void in_a_folder(const std::function<void(const Comm&, const fs::path&)>& body) {
  Comm world;
  on_any_ranks([&](const Comm& comm) { world = comm; });
  pid_t job = getpid();
  world.broadcast(job);
  const fs::path folder = fs::absolute("files-" + std::to_string(job));
  if (world.rank() == 0) fs::create_directory(folder);
  world.barrier();
  body(world, folder);
  world.barrier();
  if (world.rank() == 0) fs::remove_all(folder);
}

Field<double> numbered(const Grid& grid, const FieldSpec& spec, double first = 0) {
  Field<double> u(grid, spec);
  u.fill([&](const Index& at, std::int64_t component) {
    return first + static_cast<double>(100 * at[0] + 10 * at[1] + component);
  });
  return u;
}

bool same_storage(const Field<double>& a, const Field<double>& b) {
  return std::ranges::equal(a.storage(), b.storage());
}

TEST(Restart, AListKeepsItsTemporariesAndNumbersAreReadWithoutAField) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const Grid grid(world, {.cells = {7, 5}});
    const Field<double> u = numbered(grid, {.components = 2});
    std::vector<Saved> list;
    for (const int c : {0, 1}) {
      list.emplace_back("u" + std::to_string(c), u.component(c));
      list.emplace_back("n" + std::to_string(c), 40 + c);
    }
    write_hdf5(folder / "a.h5", list);
    int number = 0;
    read_hdf5(world, folder / "a.h5", {{"n0", number}});
    EXPECT_EQ(number, 40);
    Field<double> back(grid, {.components = 2});
    read_hdf5(folder / "a.h5", {{"u0", back.component(0)}, {"u1", back.component(1)}});
    EXPECT_TRUE(same_storage(back, u));
  });
}

TEST(Restart, RanksThatWriteOnePathAtOnceLeaveOneWholeFile) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const Grid alone(world.split(world.rank()), {.cells = {300, 400}});
    const Field<double> u = numbered(alone, {}, 1e6 * world.rank());
    Field<double> back(alone, {});
    const auto write = [&] { write_hdf5(folder / "a.h5", {{"u", u}, {"rank", world.rank()}}); };
    world.in_turn(write);
    for (int round = 0; round < 10; ++round) {
      static_cast<void>(refuses(write, {}));
      world.barrier();
      int writer = -1;
      world.in_turn([&] { read_hdf5(folder / "a.h5", {{"u", back}, {"rank", writer}}); });
      EXPECT_TRUE(same_storage(back, numbered(alone, {}, 1e6 * writer)));
    }
  });
}

TEST(Restart, ALongPathWorksOrIsRefusedAndLeavesNothing) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const Field<double> u = numbered(Grid(world, {.cells = {7, 5}}), {});
    const fs::path path = folder / std::string(230, 'a');
    const bool refused = refuses([&] { write_hdf5(path, {{"u", u}}); }, {"Open MPI 4", "relative"});
    world.barrier();
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), refused ? 0 : 1);
  });
}

TEST(Restart, RandomFieldsComeBackOnOtherRanksInOtherLayouts) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    for (int round = 0; round < 10; ++round) {
      const int writers = 1 + round % world.size();
      const HaloCase written = random_halo_case(static_cast<std::uint64_t>(round), writers, 400);
      const auto pass = [&](const Grid& grid, const HaloCase& problem, bool write) {
        TestArray array(problem, 0, grid.owned(),
                        static_cast<std::uint64_t>(grid.comm().rank()) + (write ? 0 : 50));
        const AnyField field(grid, {.size = array.element}, array.bytes.data(),
                             array.bytes.size() / array.element, array.spec);
        if (!write) array.write_owned(1);
        write ? write_hdf5(folder / "u.h5", {{"u", field}}) : read_hdf5(folder / "u.h5", {{"u", field}});
        EXPECT_TRUE(array.holds(0, TestArray::Filled::none, 0)) << describe(problem);
      };
      on_ranks({writers}, [&](const Comm& comm) { pass(Grid(comm, written.grid), written, true); });
      world.barrier();
      HaloCase read = written;
      read.fields[0].padded = true;
      read.fields[0].spec.ghosts = Index::filled(written.grid.cells.size(), 1);
      pass(Grid(world, {.cells = written.grid.cells}), read, false);
    }
  });
}

TEST(Restart, AFieldLargerThanTheWorkSpaceGoesInSlabs) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    if (world.size() == 5) return;  // one launch is enough
    const Grid grid(world, {.cells = {2, 130}});
    const Field<double> u = numbered(grid, {.components = 70000});
    write_hdf5(folder / "u.h5", {{"u", u}});
    Field<double> v(grid, u.spec());
    read_hdf5(folder / "u.h5", {{"u", v}});
    EXPECT_TRUE(same_storage(u, v));
  });
}

TEST(Restart, AWrongShapeTypeOrNameIsRefusedBeforeAnythingChanges) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const fs::path path = folder / "state at 12:00.h5";
    const Grid grid(world, {.cells = {6, 4}, .periodic = {false, true}});
    const FieldSpec nodes{.ghosts = 1, .staggered = true, .owned_face = Side::high};
    write_hdf5(path, {{"u", numbered(grid, {})}, {"nodes", numbered(grid, nodes)}, {"time", 0.25}});

    Field<double> u(grid);
    double time = 0;
    int step = 0;
    const auto read = [&](const Restored& second) { read_hdf5(path, {{"time", time}, {"u", u}, second}); };
    Field<double> wrong(grid, {.staggered = true});
    EXPECT_REFUSED(read({"nodes", wrong}), "12:00.h5",
                   "float64 of shape (7, 4) from index (0, 1), but is read into float64 of shape (7, 4);");
    EXPECT_REFUSED(read({"nodes", Field<float>(grid, nodes)}), "holds float64", "into float32");
    EXPECT_REFUSED(read({"nodes", Field<double>(grid, {.components = 3})}), "(7, 4)", "(6, 4, 3)");
    EXPECT_REFUSED(read({"step", step}), "no dataset \"step\"");
    EXPECT_REFUSED(read({"u", wrong}), "needs a name of its own");
    EXPECT_REFUSED(read_hdf5(path, {{"time", time}}), "no field");
    EXPECT_REFUSED(read_hdf5(folder / "none.h5", {{"u", u}}), "none.h5", "No such file");
    if (world.rank() == 0) std::ofstream(folder / "text.h5") << std::string(5000, 'x');
    EXPECT_REFUSED(read_hdf5(folder / "text.h5", {{"u", u}}), "text.h5", "signature");
    EXPECT_EQ(time + max(u), 0);

    Field<double> right(grid, nodes);
    read({"nodes", right});
    EXPECT_EQ(time, 0.25);
    EXPECT_TRUE(same_storage(u, numbered(grid, {})) && same_storage(right, numbered(grid, nodes)));
  });
}

TEST(Restart, AFailedWriteLeavesTheEarlierFileAndNothingElse) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const fs::path path = folder / "u.h5";
    const Grid grid(world, {.cells = {300, 300}});
    const Field<double> earlier = numbered(grid, {}, 1);
    Field<double> u = numbered(grid, {}, 2);
    write_hdf5(path, {{"u", earlier}});

    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit small{.rlim_cur = 100000, .rlim_max = limit.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    EXPECT_REFUSED(write_hdf5(path, {{"u", u}}), "u.h5", "File too large");
    setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_REFUSED(write_hdf5(path, {{"u", u}, {"u/inner", 1}}), "cannot create the dataset u/inner");
    EXPECT_REFUSED(write_hdf5(folder / "none" / "u.h5", {{"u", u}}), "No such file or directory");
    EXPECT_REFUSED(write_hdf5(folder, {{"u", u}}), "not a regular file");
    if (world.size() > 1) {
      EXPECT_REFUSED(write_hdf5(folder / std::to_string(world.rank()), {{"u", u}}), "the same path");
      EXPECT_REFUSED(
          write_hdf5(path, {{"u", u}, {"v", Field<int>(Grid(world.split(world.rank()), {.cells = {3}}))}}),
          "\"v\" lives on other ranks");
    }
    read_hdf5(path, {{"u", u}});
    EXPECT_TRUE(same_storage(u, earlier));
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
  });
}

TEST(Restart, ALinkAndThePermissionsOutliveAWrite) {
  in_a_folder([](const Comm& world, const fs::path& folder) {
    const Field<double> u = numbered(Grid(world, {.cells = {3, 3}}), {});
    constexpr fs::perms mine = fs::perms::owner_read | fs::perms::owner_write;
    if (world.rank() == 0) fs::create_symlink("real.h5", folder / "link.h5");
    write_hdf5(folder / "link.h5", {{"u", u}});
    if (world.rank() == 0) fs::permissions(folder / "real.h5", mine);
    write_hdf5(folder / "link.h5", {{"u", u}});
    EXPECT_TRUE(fs::is_symlink(folder / "link.h5"));
    EXPECT_EQ(fs::status(folder / "real.h5").permissions(), mine);
  });
}

// The halves of the tests in h5py_test.py, on a file in the working folder.
class Outside : public testing::Test {
 protected:
  Outside() {
    on_any_ranks([&](const Comm& comm) { world = comm; });
    grid = Grid(world, {.cells = {5, 4}});
    velocity = numbered(grid, {.ghosts = 1, .components = 2, .order = Order::column_major});
    wave = Field<std::complex<float>>(grid);
    wave.fill(
        [](const Index& at) { return std::complex(static_cast<float>(at[0]), static_cast<float>(at[1])); });
  }

  Comm world;
  Grid grid;
  Field<double> velocity;
  Field<std::complex<float>> wave;
};

TEST_F(Outside, Write) {
  EXPECT_NO_THROW(write_hdf5("state.h5", {{"flow/velocity", velocity}, {"ψ", wave}, {"step", 12}}));
}

TEST_F(Outside, DieInMidWrite) {
  const auto size = static_cast<std::size_t>(storage_size(grid, {}));
  void* const memory = mmap(nullptr, size, world.rank() == world.size() - 1 ? PROT_NONE : PROT_READ,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::signal(SIGSEGV, [](int /*signal*/) { std::raise(SIGKILL); });
  write_hdf5("state.h5",
             {{"first", wave}, {"unreadable", FieldView<char>(grid, {static_cast<char*>(memory), size})}});
  ADD_FAILURE() << "the rank is still alive";
}

TEST_F(Outside, Read) {
  Field<double> u(grid, velocity.spec());
  Field<std::complex<float>> psi(grid);
  int step = 0;
  EXPECT_REFUSED(read_hdf5("state.h5", {{"ψ", psi}, {"title", step}}), "another kind of data", "int32");
  read_hdf5("state.h5", {{"flow/velocity", u}, {"ψ", psi}, {"step", step}});
  EXPECT_TRUE(same_storage(u, velocity) && std::ranges::equal(psi.storage(), wave.storage()));
  EXPECT_EQ(step, 12);
}

}  // namespace
}  // namespace haloport::test
