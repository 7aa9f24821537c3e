// That the stand-in catches what it should, and what Haloport does when the driver fails.
#include "device/driver.hpp"
#include "device/gpu.hpp"
#include "support/expect_error.hpp"
#include "support/ranks.hpp"

namespace haloport::test {
namespace {

TEST_F(StandIn, CatchesAMissingWait) {
  on_ranks({1}, [](const Comm& comm) {
    const auto mine = new_stream();
    const auto another = new_stream();
    Field<double> u(Grid(comm, {.cells = {4}, .periodic = true}), on_device({.ghosts = 1}));
    Field<double> twos = u;
    u.fill(1.0);
    twos.fill(2.0);
    Halo halo(u);
    halo.set_stream(another.get());
    queue_copy(u, twos, mine.get());
    halo.exchange(u);
    cu("cuStreamSynchronize", another.get());
    double ghost = 0;
    cu("cuMemcpy", &ghost, u.data(), sizeof ghost);
    EXPECT_EQ(ghost, 1);
    cu("cuCtxSynchronize");
  });
}

TEST_F(StandIn, AViewFollowsWhatTheDriverSaysOfItsMemory) {
  on_ranks({1}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {4}});
    double* pinned = nullptr;
    cu("cuMemHostAlloc", &pinned, 4 * sizeof(double), 3U);
    EXPECT_EQ(FieldView<double>(grid, {pinned, 4}, on_device()).memory(), Memory::device);
    driver_call<bool>("stand_in_map_elsewhere", true);
    EXPECT_REFUSED(FieldView<double>(grid, {pinned, 4}, on_device()), "give its address on the device");
    driver_call<bool>("stand_in_map_elsewhere", false);
    cu("cuMemFreeHost", pinned);

    const auto pooled = device_array<double>(4, "cuMemAllocAsync", nullptr);
    int own_context = 0;
    cu("cuCtxSetCurrent", &own_context);
    EXPECT_EQ(FieldView<double>(grid, {pooled.get(), 4}).residence().context, &own_context);
    cu("cuCtxSetCurrent", nullptr);
    std::vector<double> array(4);
    EXPECT_EQ(FieldView<double>(grid, array).memory(), Memory::host);
    start_gpu();
  });
}

TEST_F(StandIn, AThreadsOwnStreamServesAnyThread) {
  on_ranks({1}, [](const Comm& comm) {
    Field<double> u(Grid(comm, {.cells = {4}, .periodic = true}), on_device({.ghosts = 1}));
    u.fill(numbers_from(1));
    Halo halo(u);
    halo.set_stream(device::pointer_to(device::per_thread_stream));  // the stand-in would crash on it
    halo.exchange(u);
    EXPECT_EQ(storage_of(u), (std::vector<double>{4, 1, 2, 3, 4, 1}));
  });
}

// These end the process, so each runs in a job of its own.
TEST_F(StandIn, DISABLED_CatchesAHostRead) {
  const auto array = device_array<double>(1);
  EXPECT_EQ(*static_cast<volatile double*>(array.get()), 0);
}

TEST_F(StandIn, DISABLED_CatchesAnOverrun) {
  on_ranks({1}, [](const Comm& comm) {
    const auto array = device_array<double>(5);
    driver_call<bool>("stand_in_hide_ranges");
    const FieldView<double> u(Grid(comm, {.cells = {4}, .periodic = true}), {array.get(), 6}, {.ghosts = 1});
    Halo(u).exchange(u);
  });
}

TEST(DISABLED_Stub, MeansThatThereIsNoGpu) {
  ASSERT_EQ(driver_call("cuInit", 0U), 34);
  on_ranks({1}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {4}, .periodic = true});
    std::vector<double> array{0, 1, 2, 3, 4, 0};
    const FieldView<double> u(grid, array, {.ghosts = 1});
    Halo(u).exchange(u);
    EXPECT_EQ(array, (std::vector<double>{4, 1, 2, 3, 4, 1}));
    EXPECT_EQ(use_own_device(comm), -1);
    EXPECT_REFUSED(Field<double>(grid, on_device()), "finds no GPU");
  });
}

// Uses every function of the driver's, step by step, until one throws on some rank. Returns that message.
std::string use_the_driver(const Comm& comm, const Grid& grid, const std::vector<double>& expected,
                           void* stream) {
  const FieldSpec spec{.ghosts = 1, .walls = {Wall::none(), Wall::constant(7.0)}};
  Field<double> u;
  Halo halo;
  std::vector<double> whole;
  const auto check = [&] {
    Field<double> result(grid, spec);
    detail::copy_with_device(result.data(), u.data(), u.storage().size_bytes(), u.residence());
    EXPECT_TRUE(std::ranges::equal(result.storage(), expected));
  };
  const std::vector<std::function<void()>> steps{
      [&] { use_own_device(comm); },
      [&] { u = Field<double>(grid, on_device(spec)); },
      [&] { u.fill(numbers_from(1)); },
      [&] { halo = Halo(u); },
      [&] { halo.exchange(u); },
      check,
      [&] { halo.set_stream(stream); },
      [&] { halo.start(u).finish(); },
      check,
      [&] { whole = gather(u); },
      [&] { EXPECT_TRUE(comm.rank() > 0 || whole.back() == 1 + 100 * 5 + 2); },
      [&] {
        whole.resize(expected.size());
        try {
          FieldView<double>(grid, whole, on_device(spec));
        } catch (const Error& error) {
          if (error.cause().find("lies in host memory") == std::string::npos) throw;
        }
      }};
  for (const auto& step : steps) {
    std::string message;
    try {
      step();
    } catch (const Error& error) {
      message = error.what();
    }
    if (comm.any(!message.empty())) return message;
  }
  return "";
}

TEST_F(StandIn, EachCallThatFailsGivesAnErrorThatNamesItOrAFallback) {
  const auto stream = new_stream();
#define NAME_OF(member, symbol, parameters) #symbol,
  const std::vector<std::string> names{HALOPORT_DRIVER_CALLS(NAME_OF)};
#undef NAME_OF
  on_ranks({1, 2}, [&](const Comm& comm) {
    const Grid grid(comm, {.cells = {6, 3}, .ranks = {0, 1}, .periodic = {true, false}});
    Field<double> host(grid, {.ghosts = 1, .walls = {Wall::none(), Wall::constant(7.0)}});
    host.fill(numbers_from(1));
    Halo(host).exchange(host);
    const std::vector expected(host.storage().begin(), host.storage().end());
    const bool is_last = comm.rank() + 1 == comm.size();
    for (const std::string& name : names) {
      for (long skipped = 0; true; ++skipped) {
        SCOPED_TRACE(testing::Message() << name << " after " << skipped);
        if (is_last) driver_call<bool>("stand_in_fail", name.c_str(), skipped);
        const std::string message = use_the_driver(comm, grid, expected, stream.get());
        const bool has_failed = is_last && driver_call<bool>("stand_in_fail", "", -1L);
        if (has_failed && !message.empty()) {
          EXPECT_NE(message.find(name + " has failed with CUDA_ERROR_UNKNOWN (999)"), std::string::npos)
              << message;
        }
        if (comm.any(has_failed)) continue;
        EXPECT_EQ(message, "");
        break;
      }
    }
  });
}

}  // namespace
}  // namespace haloport::test
