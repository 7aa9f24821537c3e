// All else that takes a field or a pointer in GPU memory.
#include "device/gpu.hpp"
#include "support/expect_error.hpp"
#include "support/ranks.hpp"

#include <unistd.h>

#include <filesystem>

namespace haloport::test {
namespace {

template <class T>
Field<T> numbered_field(const Grid& grid, const FieldSpec& spec) {
  Field<T> u(grid, spec);
  u.fill([](const Index& at, std::int64_t component) {
    return static_cast<T>(1 + component + 3 * (at[0] + 41 * (at[1] + 37 * at[2])));
  });
  return u;
}

template <class T>
void expect_moves(const Comm& comm, std::int64_t components, void* stream) {
  const Grid slabs(comm, {.cells = {70, 3, 37}, .ranks = {0, 1, 1}});
  const Grid others(comm, {.cells = {70, 3, 37}, .ranks = {1, 1, 0}});
  const Field<T> expected =
      numbered_field<T>(others, {.ghosts = 1, .components = components, .order = Order::column_major});
  for (int where = 0; where < 4; ++where) {
    SCOPED_TRACE(where);
    // The last case differs between the ranks.
    const Memory from = where == 1 || (where == 3 && comm.rank() % 2 == 1) ? Memory::host : Memory::device;
    FieldSpec spec = expected.spec();
    spec.memory = where == 2 || (where == 3 && comm.rank() == 1) ? Memory::host : Memory::device;
    const Field<T> u = numbered_field<T>(slabs, {.components = components, .memory = from});
    Field<T> v(others, spec);
    Field<T> w = v;
    redistribute(u, v);
    Redistribution plan(u, w);
    plan.set_stream(stream);
    plan.run(u, w);
    EXPECT_TRUE(std::ranges::equal(storage_of(v), expected.storage()));
    EXPECT_TRUE(std::ranges::equal(storage_of(w), expected.storage()));
  }
}

TEST_F(Device, ARedistributionChangesTheOrderAndTheMemory) {
  const auto stream = new_stream();
  on_ranks({1, 2, 3}, [&](const Comm& comm) {
    expect_moves<std::uint8_t>(comm, 1, stream.get());
    expect_moves<std::int16_t>(comm, 1, stream.get());
    expect_moves<float>(comm, 1, stream.get());
    expect_moves<double>(comm, 1, stream.get());
    expect_moves<double>(comm, 2, stream.get());
    expect_moves<float>(comm, 3, stream.get());
  });
}

TEST_F(Device, SeveralFieldsArePaddedAndComeBack) {
  on_ranks({1, 2}, [](const Comm& comm) {
    const Grid narrow(comm, {.cells = {4, 5, 3}, .ranks = {0, 1, 1}});
    const Grid wide(comm, {.cells = {6, 5, 4}, .ranks = {1, 0, 1}});
    const RedistributionSpec spec{.resize = {Resize::middle, Resize::none, Resize::end}};
    Field<double> host = numbered_field<double>(narrow, {});
    Field<double> expected(wide);
    redistribute(host, expected, spec);
    for (const Memory memory : {Memory::device, Memory::host}) {
      std::vector sources(2, numbered_field<double>(narrow, on_device()));
      std::vector targets{numbered_field<double>(wide, on_device()),
                          numbered_field<double>(wide, {.memory = memory})};
      Redistribution plan(sources, targets, spec);
      plan.run(sources, targets);
      for (const Field<double>& target : targets) EXPECT_EQ(storage_of(target), storage_of(expected));
      sources[1].fill(0.0);
      plan.reversed().run(targets, sources);
      EXPECT_EQ(storage_of(sources[1]), storage_of(host));
    }
  });
}

TEST_F(Device, GathersScattersAndFilesGoThroughTheHost) {
  on_ranks({1, 3}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {7, 5, 4}});
    const Field<double> host = numbered_field<double>(grid, {.ghosts = 1});
    const Field<double> u = numbered_field<double>(grid, on_device({.ghosts = 1}));
    const std::vector<double> whole = gather(host);
    EXPECT_EQ(gather(u), whole);
    const auto whole_on_device = device_array<double>(whole.size());
    gather(u, std::span(whole_on_device.get(), whole.size()));
    Field<double> v(grid, u.spec());
    scatter(std::span(whole_on_device.get(), whole.size()), v);
    EXPECT_EQ(storage_of(v), storage_of(host));
    if (TEST_HDF5 == 0) return;

    const std::string path = "device_" + std::to_string(comm.sum(getpid())) + ".h5";
    Field<double> read(grid, u.spec());
    write_hdf5(path, {{"u", u}});
    read_hdf5(path, {{"u", read}});
    EXPECT_EQ(storage_of(read), storage_of(host));
    if (comm.rank() == 0) std::filesystem::remove(path);
  });
}

TEST_F(Device, SumsCopiesAndComponentsAreTheHosts) {
  on_ranks({1, 2}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {7, 5, 4}});
    const Field<double> host = numbered_field<double>(grid, {.ghosts = 1, .components = 2});
    Field<double> u(grid, host.spec());
    u = numbered_field<double>(grid, on_device(host.spec()));
    const Field<double> copy = u;
    EXPECT_EQ(std::pair(host.memory(), copy.component(1).memory()), std::pair(Memory::host, Memory::device));
    EXPECT_NE(copy.data(), u.data());
    const FieldView<double> view = u.view();
    u.fill(0.0);
    u = copy;
    EXPECT_EQ(view.data(), u.data());
    EXPECT_EQ(storage_of(copy), storage_of(host));
    EXPECT_EQ(std::tuple(sum(u), min(u), max(u.component(0)), dot(u, host)),
              std::tuple(sum(host), 1.0, max(host) - 1, dot(host, host)));
    EXPECT_EQ(std::tuple(exact_sum(u), exact_dot(host, u), exact_sum(u, {1})),
              std::tuple(exact_sum(host), exact_dot(host, host), exact_sum(host, {1})));
    EXPECT_EQ(
        use_own_device(comm), on_stand_in() ? 0 : comm.rank() % [] {
          int count = 0;
          cu("cuDeviceGetCount", &count);
          return count;
        }());
  });
}

TEST_F(Device, WhatReadsOnTheHostRefusesADevicePointerByName) {
  on_ranks({1, 2}, [](const Comm& comm) {
    const auto array = device_array<double>(8);
    const std::span data(array.get(), 4);
    std::vector<double> host(4);
    const ProcessGrid ring(comm, {.ranks = {0, 1}, .periodic = true});
    const Grid grid(comm, {.cells = {4L * comm.size()}});
    EXPECT_REFUSED(comm.sum(data), "Comm::sum: the data lies in GPU memory");
    EXPECT_REFUSED(comm.max(host, data), "Comm::max: the data lies in GPU memory");
    EXPECT_REFUSED(comm.exclusive_scan(data), "GPU memory");
    EXPECT_REFUSED(comm.start_sum(data), "GPU memory");
    EXPECT_REFUSED(comm.broadcast(data), "Comm::broadcast: the data lies in GPU memory");
    EXPECT_REFUSED(comm.all_gather(data), "GPU memory");
    EXPECT_REFUSED(comm.gather(data), "GPU memory");
    EXPECT_REFUSED(comm.scatter(host, data), "GPU memory");
    EXPECT_REFUSED(comm.transfer(0, comm.size() - 1, data), "GPU memory");
    EXPECT_REFUSED(comm.exact_sum(data), "exact_sum: the data lies in GPU memory");
    EXPECT_REFUSED(comm.exact_dot(host, data), "exact_dot: the data lies in GPU memory");
    EXPECT_REFUSED(ring.shift(0, 1, data), "GPU memory");
    EXPECT_REFUSED(send_channel(ring, 0, Side::low, data), "send_channel: the data lies in GPU memory");
    EXPECT_REFUSED(MatrixView<double>(ring, data, {.rows = 2L * comm.size(), .cols = 2, .block_rows = 2}),
                   "MatrixView: the data lies in GPU memory");
    EXPECT_REFUSED(FieldView<double>(grid, data).at(0), "Field::at: the field lies on a GPU");
    EXPECT_REFUSED(FieldView<double>(grid, data, {.memory = Memory::host}), "lies on a GPU");
    EXPECT_REFUSED(FieldView<double>(grid, {array.get() + 6, 4}),
                   "needs 32 bytes, but its allocation on the GPU ends after 16");
    // Some real GPUs reach all of the host's memory.
    if (on_stand_in()) {
      EXPECT_REFUSED(FieldView<double>(grid, host, on_device()), "lies in host memory");
    }
    const auto managed = device_array<double>(4, "cuMemAllocManaged", 1U);
    const FieldView<double> u(grid, {managed.get(), 4}, {.memory = Memory::host});
    u.fill(1.0);
    comm.sum(u.storage());
    EXPECT_EQ(u.at(3), comm.size());
  });
}

TEST_F(Device, ParticlesAreRefusedByName) {
  on_ranks({1, 2}, [](const Comm& comm) {
    Particles particles(Grid(comm, {.cells = {4}}));
    const auto x = device_array<double>(4);
    const std::span on_gpu(x.get(), 4);
    EXPECT_REFUSED(particles.balanced_cuts(on_gpu), "Particles::balanced_cuts", "GPU");
  });
}

}  // namespace
}  // namespace haloport::test
