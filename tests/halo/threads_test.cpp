// Compiled with OpenMP, and launched once for each of MPI's thread levels.
#include "exchange/operations.hpp"
#include "halo/options_trial.hpp"

#include <omp.h>

#include <atomic>
#include <thread>

namespace haloport::test {
namespace {

ThreadLevel level = ThreadLevel::funneled;
const Session* session = nullptr;
std::atomic<int> team_runs = 0;

OptionsCase large_case(std::int64_t components) {
  const FieldSpec spec{.ghosts = {2, 2, 1},
                       .components = components,
                       .staggered = {false, false, false},
                       .walls = {Wall::none(), Wall::none(), Wall::none()},
                       .factors = {-1, 1, 1}};
  return {.base = {.grid = {.cells = {24, 24, 24}, .ranks = {0, 1, 1}, .periodic = {true, true, true}},
                   .fields = {{.spec = spec}}},
          .elements = {element_type<double>},
          .halo = {.layers = spec.ghosts}};
}

TEST(Threads, LargeCopiesUseTheTeamAndSmallOnesDoNot) {
  static constexpr detail::ThreadTeam counting{.size = detail::openmp_team.size,
                                               .run = [](detail::TeamWork work, const void* job) {
                                                 ++team_runs;
                                                 detail::openmp_team.run(work, job);
                                               }};
  detail::lend_team(&counting);
  omp_set_num_threads(level == ThreadLevel::single ? 1 : 3);
  try_options(session->world(), large_case(1));
  EXPECT_EQ(team_runs, 0);
  try_options(session->world(), large_case(20));
  const bool has_team = level != ThreadLevel::single &&
                        session->world().size() <= static_cast<int>(std::thread::hardware_concurrency());
  EXPECT_EQ(team_runs > 0, has_team);
}

TEST(Threads, TheMainThreadExchangesInsideAParallelRegion) {
  if (level < ThreadLevel::funneled) GTEST_SKIP();
#pragma omp parallel num_threads(2) default(shared)
  if (omp_get_thread_num() == 0) try_options(session->world(), large_case(20));
}

TEST(Threads, OneThreadFinishesWhatAnotherHasStarted) {
  if (level < ThreadLevel::serialized) GTEST_SKIP();
  const Grid grid(session->world(), {.cells = {12}, .periodic = true});
  Field<std::int64_t> u(grid, {.ghosts = 1});
  u.fill([](const Index& at) { return at[0]; });
  Halo halo(u);
  PendingExchange pending;
  std::thread([&] { pending = halo.start(u); }).join();
  std::thread([&] { pending.finish(); }).join();
  EXPECT_EQ(u(-1), (grid.owned().start[0] + 11) % 12);
}

TEST(Threads, EachThreadWorksOnItsOwnCommunicatorAtOnce) {
  if (level < ThreadLevel::multiple) GTEST_SKIP();
  const auto work = [](const Comm& comm, std::uint64_t first) {
    for (std::uint64_t seed = first; seed < first + 20; ++seed)
      try_options(comm, random_options_case(seed, comm.size(), 200));
  };
  const Comm mine = session->world().split(0);
  std::thread other(work, session->world().split(0), 100);
  work(mine, 200);
  other.join();
}

// A thread's waits advance the other thread's operations too, while their owner tests and finishes them.
TEST(Threads, AdvanceEachOthersOperations) {
  if (level < ThreadLevel::multiple) GTEST_SKIP();
  const auto work = [](const Comm& comm) {
    const std::array moves{redistribution_of(comm, 400), redistribution_of(comm, 300, Order::column_major)};
    for (int round = 0; round < 20; ++round) {
      for (const OperationPointer& move : moves) move->start(round);
      moves[0]->test();
      if (round % 2 == 0) comm.barrier();
      moves[comm.rank() == 0 ? 0 : 1]->finish();
      moves[comm.rank() == 0 ? 1 : 0]->finish();
    }
  };
  const Comm mine = session->world().split(0);
  const std::jthread other(work, session->world().split(0));
  work(mine);
}

TEST(Threads, OpenLinesOfTheSameRanksAtOnce) {
  if (level < ThreadLevel::multiple) GTEST_SKIP();
  const Comm world = session->world();
  for (int round = 0; round < 40; ++round) {
    const ProcessGrid first(world, {.ranks = {0, 1}});
    const ProcessGrid second(world, {.ranks = {0, 1}});
    const std::array lines{first.column(), first.along({0, 1}), second.column()};
    std::vector<std::jthread> threads;
    threads.reserve(lines.size());
    for (int term = round; const Comm& line : lines) {
      threads.emplace_back([&line, term] { EXPECT_EQ(line.sum(term), term * line.size()); });
      term += 100;
    }
  }
}

}  // namespace
}  // namespace haloport::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  haloport::test::level = static_cast<haloport::ThreadLevel>(argv[1][0] - '0');
  const haloport::Session session({.threads = haloport::test::level});
  haloport::test::session = &session;
  const int status = RUN_ALL_TESTS();
  haloport::test::session = nullptr;
  return status;
}
