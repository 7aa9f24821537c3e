// Halos on fields in GPU memory.
#include "device/gpu.hpp"
#include "halo/options_trial.hpp"
#include "support/expect_error.hpp"
#include "support/random.hpp"
#include "support/ranks.hpp"

#include <cmath>
#include <cstring>

namespace haloport::test {
namespace {

OptionsCase case_without_callbacks(std::uint64_t seed, int ranks, std::int64_t cells) {
  OptionsCase problem = random_options_case(seed, ranks, cells);
  for (FieldCase& field : problem.base.fields) {
    for (Walls::OneSide* side : {&field.spec.walls.low, &field.spec.walls.high})
      std::ranges::replace(side->rules, Wall::Kind::callback, Wall::none(), &Wall::kind);
  }
  return problem;
}

TEST_F(Device, AnyCombinationOfOptionsMatchesTheReference) {
  const auto stream = new_stream();
  on_ranks({1, 2, 3, 4}, [&](const Comm& comm) {
    for (std::uint64_t round = 0; round < 24; ++round) {
      const std::uint64_t seed = 5000 + 100 * static_cast<std::uint64_t>(comm.size()) + round;
      SCOPED_TRACE(seed);
      // In every fourth case some ranks' fields, or some of a rank's, stay on the host.
      const auto allocate = [&](std::size_t field, std::size_t bytes) {
        return round % 4 == 3 && (field + static_cast<std::size_t>(comm.rank())) % 2 == 1
                   ? nullptr
                   : device_array(bytes);
      };
      try_options(comm, case_without_callbacks(seed, comm.size(), round < 23 ? 200 : 4000),
                  {allocate, copy_now, round % 3 != 0 ? stream.get() : nullptr});
    }
  });
}

template <class T>
void expect_the_hosts_bits(const Grid& grid, const FieldSpec& spec,
                           std::initializer_list<Reduction> reductions) {
  // A field of bytes comes first, so that the numbers lie unaligned in the messages.
  Field<std::int8_t> odd(grid, {.ghosts = 1});
  Field<std::int8_t> device_odd(grid, on_device({.ghosts = 1}));
  Field<T> u(grid, spec);
  Field<T> v(grid, on_device(spec));
  Halo on_host(odd, u);
  Halo on_gpu(device_odd, v);
  Random random(static_cast<std::uint64_t>(grid.comm().rank()));
  const auto expect_alike = [&](const auto& run) {
    using Real = decltype(std::abs(T{}));
    const auto any = [&] {
      const std::array<Real, 4> scales{1, Real{1e16F}, std::numeric_limits<Real>::denorm_min(), 0};
      return static_cast<Real>(random.between(-999, 999)) / 7 *
             scales[static_cast<std::size_t>(random.between(0, 3))];
    };
    std::ranges::generate_n(reinterpret_cast<Real*>(u.data()),
                            std::ssize(std::as_bytes(u.storage())) / std::int64_t{sizeof(Real)}, any);
    copy_now(v.data(), u.data(), u.storage().size_bytes());
    run(on_host, odd, u);
    run(on_gpu, device_odd, v);
    EXPECT_EQ(std::memcmp(storage_of(v).data(), u.data(), u.storage().size_bytes()), 0);
  };
  expect_alike([](Halo& halo, auto& a, auto& b) { halo.exchange(a, b); });
  for (const Reduction how : reductions)
    expect_alike([&](Halo& halo, auto& a, auto& b) { halo.accumulate(how, a, b); });
}

TEST_F(Device, GhostsAndSumsHaveTheHostsBits) {
  on_ranks({1, 2, 4}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {5, 3, 3}, .periodic = {true, true, false}});
    const FieldSpec real{.ghosts = {3, 4, 2}, .walls = Wall::edge(), .factors = {0.3, -1, 1}};
    const FieldSpec twisted{.ghosts = {3, 4, 2},
                            .walls = Wall::odd(),
                            .factors = {std::polar(1.0, 0.7), std::polar(1.0, -2.0), 1}};
    const FieldSpec plain{.ghosts = 2, .walls = Wall::even()};
    expect_the_hosts_bits<double>(grid, real, {Reduction::sum});
    expect_the_hosts_bits<float>(grid, real, {Reduction::sum});
    expect_the_hosts_bits<double>(grid, plain, {Reduction::sum, Reduction::min, Reduction::max});
    expect_the_hosts_bits<float>(grid, plain, {Reduction::min, Reduction::max});
    expect_the_hosts_bits<std::complex<double>>(grid, twisted, {Reduction::sum});
    expect_the_hosts_bits<std::complex<float>>(grid, twisted, {Reduction::sum});
  });
}

// What an exchange of these numbers leaves in a field of zeros.
std::vector<double> exchanged(const Grid& grid, const FieldSpec& spec, double first) {
  Field<double> u(grid, spec);
  u.fill(numbers_from(first));
  Halo(u).exchange(u);
  return {u.storage().begin(), u.storage().end()};
}

TEST_F(Device, AnExchangeComesAfterWhatIsQueuedAndBeforeWhatIsQueuedNext) {
  const auto stream = new_stream();
  on_ranks({1, 2, 4}, [&](const Comm& comm) {
    const Grid grid(comm, {.cells = {8, 6}, .periodic = true});
    for (const bool has_stream : {true, false}) {
      Field<double> u(grid, on_device({.ghosts = 1}));
      std::vector<Field<double>> steps(3, u);
      std::vector<Field<double>> before = steps;
      std::vector<Field<double>> after = steps;
      for (std::size_t step = 0; step < steps.size(); ++step)
        steps[step].fill(numbers_from(1e5 * static_cast<double>(step)));
      Halo halo(u);
      if (has_stream) halo.set_stream(stream.get());
      for (std::size_t step = 0; step < steps.size(); ++step) {
        queue_copy(u, steps[step], stream.get());
        PendingExchange pending = halo.start(u);
        queue_copy(before[step], u, stream.get());
        pending.finish();
        queue_copy(after[step], u, stream.get());
      }
      for (std::size_t step = 0; step < steps.size(); ++step) {
        EXPECT_EQ(storage_of(after[step]), exchanged(grid, {.ghosts = 1}, 1e5 * static_cast<double>(step)));
        // A ghost from another rank had not yet come.
        const double corner = storage_of(before[step]).front();
        EXPECT_TRUE(comm.size() == 1 || corner == 0 || std::isnan(corner)) << corner;
      }
    }
  });
}

TEST_F(Device, PooledAndManagedMemoryAreADevicesAndACancelledPlanGoesOn) {
  on_ranks({1, 2}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {8, 6}, .periodic = true});
    const auto size = static_cast<std::size_t>(storage_size(grid, {.ghosts = 2}));
    for (const auto& array : {device_array<double>(size, "cuMemAllocAsync", nullptr),
                              device_array<double>(size, "cuMemAllocManaged", 1U)}) {
      const FieldView<double> u(grid, {array.get(), size}, {.ghosts = 2});
      EXPECT_EQ(u.memory(), Memory::device);
      Halo halo(u);
      u.fill(numbers_from(1));
      halo.start(u).cancel();
      u.fill(numbers_from(2));
      halo.exchange(u);
      EXPECT_EQ(storage_of(u), exchanged(grid, {.ghosts = 2}, 2));
    }
  });
}

TEST_F(Device, ADescriptionNamesTheWayToEachPeer) {
  on_ranks({2}, [](const Comm& comm) {
    const Field<double> u(Grid(comm, {.cells = {8}}), on_device({.ghosts = 1}));
    const std::string text = Halo(u).describe();
    if (comm.rank() == 0) std::fputs(text.c_str(), stdout);
    const char* const expected = std::getenv("TEST_MEDIUM");
    EXPECT_NE(text.find(expected != nullptr ? expected : ", with "), std::string::npos);
  });
}

TEST_F(Device, WhatAPlanCannotDoIsRefusedByName) {
  const auto stream = new_stream();
  on_ranks({1, 2}, [&](const Comm& comm) {
    const Grid ring(comm, {.cells = {8}, .periodic = true});
    Field<double> u(ring, on_device({.ghosts = 1}));
    Field<double> host(ring, {.ghosts = 1});
    Halo halo(u);
    EXPECT_REFUSED(halo.exchange(host), "field 0 lies in host memory");
    EXPECT_REFUSED(Halo(host).exchange(u), "field 0 lies on a GPU");
    Field<long double> wide(ring, on_device({.ghosts = 1, .factors = -1}));
    EXPECT_REFUSED(Halo(wide), "Halo: a GPU cannot compute with");
    const Wall callback = Wall::callback<double>([](const auto& /*view*/, const LocalBox& /*box*/) {});
    EXPECT_REFUSED(
        Halo(Field<double>(Grid(comm, {.cells = {8}}), on_device({.ghosts = 1, .walls = callback}))),
        "cannot have a callback");

    halo.set_stream(stream.get());
    cu("cuStreamBeginCapture_v2", stream.get(), 2);
    EXPECT_REFUSED(halo.exchange(u), "captured into a graph");
    void* graph = nullptr;
    cu("cuStreamEndCapture", stream.get(), &graph);
    u.fill(numbers_from(3));
    halo.exchange(u);
    EXPECT_EQ(storage_of(u), exchanged(ring, {.ghosts = 1}, 3));
  });
}

TEST_F(StandIn, ABoxHaloOfManyFieldsTakesTwoLaunchesAndNeitherAllocatesNorWaitsForTheDevice) {
  const auto stream = new_stream();
  on_ranks({1, 2, 4}, [&](const Comm& comm) {
    const Grid grid(comm, {.cells = {8, 8, 6}, .periodic = true});
    for (const std::size_t count : {1U, 12U}) {
      std::vector<Field<double>> fields(count, Field<double>(grid, on_device({.ghosts = 2})));
      Halo halo(fields);
      halo.set_stream(stream.get());
      const std::array names{"cuLaunchKernel", "cuStreamSynchronize", "cuCtxSynchronize",
                             "cuMemAlloc_v2",  "cuMemHostAlloc",      "cuMemcpyHtoDAsync_v2"};
      for (int round = 0; round < 4; ++round) {
        std::array<long, names.size()> calls{};
        for (std::size_t i = 0; i < names.size(); ++i) calls[i] -= calls_of(names[i]);
        round % 2 == 0 ? halo.exchange(fields) : halo.start(fields).finish();
        for (std::size_t i = 0; i < names.size(); ++i) calls[i] += calls_of(names[i]);
        const long peers = comm.size() > 1 ? 1 : 0;
        // Once the buffers have had both owners, every table is on the GPU.
        if (round < 2) calls.back() = 0;
        EXPECT_EQ(calls, (std::array<long, names.size()>{1 + peers, peers, 0, 0, 0, 0}));
      }
    }
  });
}

TEST_F(StandIn, TheKernelAndTheTablesOfManyFieldsStayOnTheDevice) {
  on_ranks({1, 2}, [&](const Comm& comm) {
    const Grid grid(comm, {.cells = {4, 4, 4}, .periodic = true});
    std::vector<Field<double>> fields(21, Field<double>(grid, on_device({.ghosts = 1})));
    EXPECT_EQ(gather(fields[0]).size(), comm.rank() == 0 ? 64U : 0U);
    const long loads = calls_of("cuModuleLoadData");
    Halo halo(fields[0]);
    long uploads = 0;
    for (int round = 0; round < 3; ++round) {
      uploads = calls_of("cuMemcpyHtoDAsync_v2");
      for (Field<double>& u : fields) halo.exchange(u);
    }
    EXPECT_EQ(calls_of("cuMemcpyHtoDAsync_v2"), uploads);
    EXPECT_EQ(calls_of("cuModuleLoadData"), loads);
  });
}

TEST_F(StandIn, PlansGiveTheirMemoryBack) {
  on_ranks({1, 4}, [&](const Comm& comm) {
    Field<double> u(Grid(comm, {.cells = {8, 8}, .periodic = true}), on_device({.ghosts = 1}));
    const auto alive_after_a_plan = [&] {
      Halo(u).exchange(u);
      comm.barrier();
      return driver_call<std::size_t>("stand_in_allocations");
    };
    // What a peer had open at the time waits for the next plan.
    const std::size_t first = alive_after_a_plan();
    for (int plan = 0; plan < 10; ++plan) EXPECT_LE(alive_after_a_plan(), first + 8);
  });
}

}  // namespace
}  // namespace haloport::test
