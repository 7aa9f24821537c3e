// Ranks may start, test and finish operations in any order, with any of Haloport's waits in between.
#include "exchange/operations.hpp"
#include "support/expect_error.hpp"
#include "support/random.hpp"
#include "support/ranks.hpp"

#include <algorithm>
#include <functional>

namespace haloport::test {
namespace {

void finish_crosswise(const Comm& comm, Operation& a, Operation& b) {
  a.start(1);
  b.start(2);
  (comm.rank() % 2 == 0 ? a : b).finish();
  (comm.rank() % 2 == 0 ? b : a).finish();
}

Grid torus_of(const Comm& comm, const Index& cells, const Index& ranks = {}) {
  return Grid(comm, {.cells = cells, .ranks = ranks, .periodic = true});
}

// A call of each kind of wait. The long sum and the split block inside MPI once all ranks have come.
std::vector<std::function<void()>> waits_on(const Comm& comm) {
  const int size = comm.size();
  const auto sum = [=](std::size_t count) {
    std::vector values(count, comm.rank() + 1.0);
    comm.sum(values, values);
    EXPECT_EQ(values.back(), size * (size + 1) / 2);
  };
  const auto broadcast = [=](std::size_t count) {
    std::vector values(count, comm.rank());
    comm.broadcast(std::span(values), size - 1);
    EXPECT_EQ(values.back(), size - 1);
  };
  return {[=] { sum(1); },
          [=] { sum(40000); },
          [=] { broadcast(1); },
          [=] { broadcast(100000); },
          [=] { comm.barrier(); },
          [=] { comm.sleeping_barrier(); },
          [=] { EXPECT_EQ(comm.all_gather(comm.rank()).back(), size - 1); },
          [=] { EXPECT_EQ(comm.exclusive_scan(1), comm.rank()); },
          [=] { EXPECT_EQ(comm.split(0, -comm.rank()).rank(), size - 1 - comm.rank()); },
          [=] { redistribution_of(comm, 40)->run(0); },
          [=] {
            const double one = 1;
            double total = 0;
            comm.start_sum(one, total).finish();
            EXPECT_EQ(total, size);
          }};
}

TEST(AnyOrder, TwoRedistributionsFinishInDifferentOrders) {
  on_ranks({2, 3}, [](const Comm& comm) {
    for (const std::int64_t side : {160, 256, 700})
      finish_crosswise(comm, *redistribution_of(comm, side),
                       *redistribution_of(comm, side, Order::column_major));
  });
}

TEST(AnyOrder, ARedistributionFinishesBeforeAWaitOnOneRankAndAfterItOnOthers) {
  on_ranks({2, 4}, [](const Comm& comm) {
    const OperationPointer move = redistribution_of(comm, 640);
    int round = 0;
    for (const auto& wait : waits_on(comm)) {
      move->start(++round);
      if (comm.rank() == round % comm.size()) move->finish();
      wait();
      move->finish();
    }
  });
}

TEST(AnyOrder, ExchangesAxisByAxisFinishInDifferentOrders) {
  on_ranks({4, 8}, [](const Comm& comm) {
    const Grid grid = torus_of(comm, {6, 6, 6});
    finish_crosswise(comm, *exchange_on(grid, 1, Corners::axis_by_axis),
                     *exchange_on(grid, 2, Corners::axis_by_axis));
    finish_crosswise(comm, *accumulation_on(grid, 1, Corners::axis_by_axis),
                     *exchange_on(grid, 2, Corners::axis_by_axis));
  });
}

TEST(AnyOrder, AFirstAccumulationStartsBeforeACallThatThePeerMakesFirst) {
  on_ranks({2, 3}, [](const Comm& comm) {
    const OperationPointer sum = accumulation_on(torus_of(comm, {12, 5}), 2, Corners::automatic);
    if (comm.rank() == 0) sum->start(1);
    comm.barrier();
    if (comm.rank() != 0) sum->start(1);
    sum->finish();
  });
}

// The ghosts beside the two short axes make the accumulation's messages 25 times as long as the exchange's.
TEST(AnyOrder, AnAccumulationThatOutgrowsTheEdgesStillReadsAllAtItsStart) {
  on_ranks({2, 3}, [](const Comm& comm) {
    const Grid grid = torus_of(comm, {2 * comm.size(), 1, 1, 300}, {0, 1, 1, 1});
    finish_crosswise(comm, *accumulation_on(grid, 2, Corners::automatic),
                     *accumulation_on(grid, 2, Corners::direct));
  });
}

TEST(AnyOrder, ACancelledRedistributionMakesThePeerThrowInItsOwnFinish) {
  on_ranks({2}, [](const Comm& comm) {
    const Field<double> from(Grid(comm, {.cells = {2048, 1024}, .ranks = {2, 1}}));
    Field<double> to(Grid(comm, {.cells = {2048, 1024}, .ranks = {1, 2}}));
    Redistribution plan(from, to);
    PendingMove pending = plan.start(from, to);
    if (comm.rank() == 0) pending.cancel();
    for (int round = 0; round < 20; ++round) comm.barrier();
    if (comm.rank() == 1) {
      EXPECT_REFUSED(pending.finish(), "rank 0 has given up");
    }
    EXPECT_REFUSED(plan.run(from, to), "make a new plan");
    comm.barrier();
  });
}

// `common` draws what all ranks agree on, and `own` this rank's order.
void play_in_random_order(const Comm& comm, const std::vector<OperationPointer>& operations,
                          std::uint64_t seed) {
  Random common(seed);
  Random own(mix(seed) + static_cast<std::uint64_t>(comm.rank()));
  auto waits = waits_on(comm);
  for (int round = 0; round < 3; ++round) {
    std::vector<Operation*> order;
    order.reserve(operations.size());
    for (const OperationPointer& operation : operations) order.push_back(operation.get());
    // Some ranks make one of the calls a blocking one, after they have started all others.
    common.shuffle(order);
    Operation* const blocking = own.one_in(2) ? order.back() : nullptr;
    if (blocking != nullptr) order.pop_back();
    own.shuffle(order);
    for (std::size_t started = 0; started < order.size(); ++started) {
      order[started]->start(round);
      if (own.one_in(2)) order[own.bits() % (started + 1)]->test();
    }
    if (blocking != nullptr) blocking->run(round);

    common.shuffle(waits);
    own.shuffle(order);
    for (auto wait = waits.begin(); wait != waits.begin() + 3 || !order.empty();) {
      if (wait != waits.begin() + 3 && (order.empty() || own.one_in(3))) {
        (*wait++)();
        continue;
      }
      for (const bool polls = own.one_in(3); polls && !order.back()->test();) {
      }
      order.back()->finish();
      order.pop_back();
    }
  }
}

// Each repetition of --gtest_repeat draws new cases.
TEST(AnyOrder, EachRankStartsTestsAndFinishesInItsOwnRandomOrder) {
  static std::uint64_t repetitions = 0;
  const std::uint64_t first = 1000 * repetitions++;
  on_ranks({2, 3, 4, 6, 8}, [&](const Comm& comm) {
    for (std::uint64_t round = 0; round < 3; ++round) {
      const std::uint64_t seed = first + 10 * static_cast<std::uint64_t>(comm.size()) + round;
      SCOPED_TRACE(seed);
      Random random(seed);
      std::vector<OperationPointer> operations;
      for (auto left = random.between(3, 6); left > 0; --left) {
        const std::int64_t side = random.pick({30, 260, 600});
        const Grid grid = torus_of(comm, {random.between(4, 9), random.between(4, 9), random.pick({4, 300})});
        const Corners corners =
            random.pick({Corners::automatic, Corners::axis_by_axis, Corners::axis_by_axis});
        switch (random.between(0, 3)) {
          case 0:
            operations.push_back(
                redistribution_of(comm, side, random.pick({Order::row_major, Order::column_major})));
            break;
          case 1: operations.push_back(shift_of(comm, side, random.between(-side, side))); break;
          case 2: operations.push_back(exchange_on(grid, random.between(1, 3), corners)); break;
          default: operations.push_back(accumulation_on(grid, random.between(1, 3), corners));
        }
      }
      play_in_random_order(comm, operations, seed);
    }
  });
}

TEST(AnyOrder, AdvancingInOtherWaitsAllocatesNothing) {
  on_ranks({4}, [](const Comm& comm) {
    const Field<double> from(Grid(comm, {.cells = {600, 600}, .ranks = {4, 1}}));
    Field<double> to(Grid(comm, {.cells = {600, 600}, .ranks = {1, 4}}));
    Field<double> u(torus_of(comm, {8, 8}), {.ghosts = 1});
    Redistribution move(from, to);
    Halo halo({.corners = Corners::axis_by_axis}, u);
    halo.accumulate(u);
    const long before = allocations();
    PendingMove moving = move.start(from, to);
    halo.start(u).finish();
    halo.accumulate(Reduction::max, u);
    moving.finish();
    EXPECT_EQ(allocations(), before);
  });
}

// It takes 25 ranks before a plan goes axis by axis of its own accord.
TEST(ManyNeighbours, RanksMixBlockingAndStartedCallsInAnyOrder) {
  on_ranks({25}, [](const Comm& comm) {
    const Grid grid = torus_of(comm, {5, 5}, {5, 5});
    std::vector<OperationPointer> operations;
    operations.push_back(exchange_on(grid, 2, Corners::automatic));
    comm.rank() % 3 == 0 ? operations[0]->run(7) : (operations[0]->start(7), operations[0]->finish());
    operations.push_back(exchange_on(grid, 2, Corners::automatic));
    operations.push_back(accumulation_on(grid, 2, Corners::automatic));
    operations.push_back(accumulation_on(grid, 7, Corners::automatic));
    play_in_random_order(comm, operations, 5);
  });
}

}  // namespace
}  // namespace haloport::test
