#include "support/expect_error.hpp"
#include "support/ghost_reference.hpp"
#include "support/random.hpp"
#include "support/ranks.hpp"

#include <complex>
#include <numeric>
#include <thread>

namespace haloport::test {
namespace {

using Filled = TestArray::Filled;

// A case set up on real ranks.
struct Stage {
  Stage(const Grid& grid, HaloCase given) : problem(std::move(given)) {
    arrays.reserve(problem.fields.size());
    for (std::size_t f = 0; f < problem.fields.size(); ++f) {
      TestArray& array = arrays.emplace_back(problem, f, grid.owned(),
                                             static_cast<std::size_t>(grid.comm().rank()) * 10 + f);
      fields.emplace_back(grid, ElementType{.size = array.element}, array.bytes.data(),
                          array.bytes.size() / array.element, array.spec);
    }
    halo = Halo({.stencil = problem.stencil}, fields);
  }

  void reset(int round) {
    for (TestArray& array : arrays) {
      const std::vector<std::byte> fresh = array.image(round);
      std::copy(fresh.begin(), fresh.end(), array.bytes.begin());
    }
  }

  void expect(int owned_round, Filled ghosts, int ghost_round) const {
    for (const TestArray& array : arrays) EXPECT_TRUE(array.holds(owned_round, ghosts, ghost_round));
  }

  HaloCase problem;
  std::vector<TestArray> arrays;
  std::vector<AnyField> fields;
  Halo halo;
};

void exchange_in_every_way(const Grid& grid, const HaloCase& problem) {
  SCOPED_TRACE(describe(problem));
  Stage stage(grid, problem);
  for (const HaloPeer& peer : stage.halo.peers())
    EXPECT_EQ(peer.route, expected_route(grid.comm().rank(), peer.rank));
  stage.halo.exchange(stage.fields);
  stage.expect(0, Filled::all, 0);

  stage.reset(1);
  PendingExchange pending = stage.halo.start(stage.fields);
  stage.expect(1, Filled::from_own_cells, 1);
  EXPECT_TRUE(splits_rightly(problem, grid.owned(), pending.interior(), pending.rims()));
  for (TestArray& array : stage.arrays) array.write_owned(2);
  pending.finish();
  stage.expect(2, Filled::all, 1);

  stage.reset(3);
  pending = stage.halo.start(stage.fields);
  while (!pending.test()) {
  }
  stage.expect(3, Filled::all, 3);
}

TEST(Halo, FillsEveryGhostOfRandomGrids) {
  on_any_ranks([](const Comm& comm) {
    for (int round = 0; round < 30; ++round) {
      const HaloCase problem = random_halo_case(static_cast<std::uint64_t>(100L * comm.size() + round),
                                                comm.size(), round < 27 ? 400 : 30000);
      exchange_in_every_way(Grid(comm, problem.grid), problem);
    }
  });
}

TEST(Halo, FillsEveryGhostOfGridsMadeFromShuffledBoxes) {
  on_ranks({1, 3, 4, 6, 8}, [](const Comm& comm) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      const HaloCase problem = random_halo_case(5000 + seed, comm.size(), 400);
      std::vector<int> order(static_cast<std::size_t>(comm.size()));
      std::iota(order.begin(), order.end(), 0);
      Random(seed).shuffle(order);
      const Box mine = Grid(comm, problem.grid).owned(order[static_cast<std::size_t>(comm.rank())]);
      const Grid grid = Grid::from_owned(comm, mine, problem.grid.periodic);
      EXPECT_EQ(grid.owned(), mine);
      exchange_in_every_way(grid, problem);
    }
  });
}

TEST(Halo, SeveralPlansInFlightFinishInAnyOrder) {
  on_ranks({1, 2, 4, 6}, [](const Comm& comm) {
    std::vector<std::unique_ptr<Stage>> stages;
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      const HaloCase problem = random_halo_case(9000 + seed, comm.size(), 5000);
      stages.push_back(std::make_unique<Stage>(Grid(comm, problem.grid), problem));
    }
    Random random(static_cast<std::uint64_t>(comm.rank()));
    random.shuffle(stages);
    std::vector<PendingExchange> pending;
    pending.reserve(stages.size());
    for (const auto& stage : stages) pending.push_back(stage->halo.start(stage->fields));
    random.shuffle(pending);
    for (PendingExchange& exchange : pending) exchange.finish();
    for (const auto& stage : stages) stage->expect(0, Filled::all, 0);
  });
}

const HaloCase slab{.grid = {.cells = {24, 50, 60}, .ranks = {0, 1, 1}, .periodic = {true, true, true}},
                    .fields = {{.spec = {.ghosts = {2, 1, 1}}}}};

TEST(Halo, ACancelledExchangeLeavesTheFieldAloneAndThePlanUsable) {
  on_ranks({1, 2, 3}, [](const Comm& comm) {
    Stage stage(Grid(comm, slab.grid), slab);
    if (comm.rank() == 0) {
      stage.halo.start(stage.fields).cancel();
    } else {
      stage.halo.exchange(stage.fields);
      stage.expect(0, Filled::all, 0);
    }
    stage.reset(1);
    PendingExchange pending = stage.halo.start(stage.fields);
    stage.expect(1, Filled::from_own_cells, 1);
    pending.finish();
    stage.expect(1, Filled::all, 1);
  });
}

TEST(Halo, AnExchangeThatWasNeverFinishedIsRefusedAtTheNextUse) {
  on_ranks({1, 2, 3}, [](const Comm& comm) {
    Stage stage(Grid(comm, slab.grid), slab);
    Field<double> u(Grid(comm, slab.grid), {.ghosts = 1});
    Halo sums({.name = "rho"}, u);
    static_cast<void>(stage.halo.start(stage.fields));
    EXPECT_REFUSED(stage.halo.start(stage.fields), "never finished", "call finish", "cancel");
    PendingExchange pending = stage.halo.start(stage.fields);
    pending = sums.start_accumulate(u);
    EXPECT_REFUSED(stage.halo.exchange(stage.fields), "never finished");
    pending = {};
    EXPECT_REFUSED(sums.accumulate(u), "Halo \"rho\"", "never finished");
    stage.reset(1);
    stage.halo.exchange(stage.fields);
    stage.expect(1, Filled::all, 1);
  });
}

TEST(Halo, AnExceptionDropsAnExchangeWithoutBlame) {
  on_ranks({1, 3}, [](const Comm& comm) {
    Stage stage(Grid(comm, slab.grid), slab);
    const auto diverge = [&] {
      const PendingExchange pending = stage.halo.start(stage.fields);
      throw std::range_error("the solver diverged");
    };
    EXPECT_THROW(diverge(), std::range_error);
    stage.reset(1);
    PendingExchange pending = stage.halo.start(stage.fields);
    pending.finish();
    pending.cancel();
    stage.expect(1, Filled::all, 1);
  });
}

TEST(Halo, PlansThatAreMadeInDifferentOrdersAreRefusedByName) {
  on_ranks({2, 5}, [](const Comm& comm) {
    Field<double> u(Grid(comm, {.cells = {20}}), {.ghosts = 1});
    Field<double> v = u;
    const bool last = comm.rank() == comm.size() - 1;
    const std::string difference = "the name is \"v\" on rank " + std::to_string(comm.size() - 1);
    EXPECT_REFUSED(Halo({.name = last ? "v" : "u"}, u), difference, "\"u\" on rank 0", "same order");
    EXPECT_REFUSED(Halo({.name = last ? "v" : ""}, u), difference);
    EXPECT_REFUSED(Redistribution(u, v, {.name = last ? "v" : "u"}), difference);
    EXPECT_REFUSED(redistribute(u, v, {.name = last ? "v" : "u"}), difference);
  });
}

TEST(Halo, PeersFinishWhenARankDropsItsPlanInMidExchange) {
  on_ranks({2, 3}, [](const Comm& comm) {
    Stage stage(Grid(comm, slab.grid), slab);
    PendingExchange pending = stage.halo.start(stage.fields);
    stage.halo = {};
    if (comm.rank() == 0) pending = {};
    pending.finish();
    stage.expect(0, comm.rank() == 0 ? Filled::from_own_cells : Filled::all, 0);
    exchange_in_every_way(Grid(comm, slab.grid), slab);
  });
}

TEST(Halo, PlansAreDestroyedInAnotherOrderOnEachRank) {
  on_ranks({2, 3, 6}, [](const Comm& comm) {
    std::vector<std::unique_ptr<Stage>> stages;
    Random random(static_cast<std::uint64_t>(comm.rank()));
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
      const HaloCase problem = random_halo_case(7000 + seed, comm.size(), 400);
      Stage& stage = *stages.emplace_back(std::make_unique<Stage>(Grid(comm, problem.grid), problem));
      stage.halo.exchange(stage.fields);
      stage.expect(0, Filled::all, 0);
      random.shuffle(stages);
      if (random.one_in(3)) stages.resize(stages.size() / 2);
    }
  });
}

TEST(Halo, TestIsFalseUntilThePeerHasStarted) {
  on_ranks({2}, [](const Comm& comm) {
    HaloCase wide = slab;
    wide.grid.cells = {2, 1024, 1024};  // faces of 8 MiB
    wide.fields[0].spec.ghosts = {1, 0, 0};
    Stage stage(Grid(comm, wide.grid), wide);
    Ports<char> signal = fan<char>(comm, 0);
    PendingExchange pending;
    if (comm.rank() == 0) {
      pending = stage.halo.start(stage.fields);
      for (int i = 0; i < 100; ++i) EXPECT_FALSE(pending.test());
    }
    signal[0].send(0);
    signal[0].receive();
    if (comm.rank() == 1) pending = stage.halo.start(stage.fields);
    pending.finish();
    EXPECT_TRUE(pending.test());
    stage.expect(0, Filled::all, 0);
  });
}

TEST(Halo, AnExchangeAllocatesNothing) {
  on_ranks({1, 2, 4}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {60, 60, 60}, .periodic = true});
    Field<double> u(grid, {.ghosts = 2});
    std::vector<Field<double>> list{u};
    Halo halo(u);
    // The others then wait long enough to look at the clock.
    if (comm.rank() == 0) std::this_thread::sleep_for(std::chrono::milliseconds(150));
    const long before = allocations();
    halo.exchange(u);
    halo.start(list).finish();
    EXPECT_EQ(allocations(), before);
  });
}

TEST(Halo, TypedFieldsOfDifferentWidthsTravelTogether) {
  struct Particle {
    float mass;
    short id;
  };
  on_ranks({1, 2, 5}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {11}, .periodic = true});
    Field<std::complex<double>> wave(grid, {.ghosts = 3});
    Field<Particle> particles(grid, {.ghosts = 1, .components = 2});
    const auto global = [&](const LocalIndex& cell) { return (grid.to_global(cell)[0] + 11) % 11; };
    for (const LocalIndex& cell : grid.local()) {
      wave(cell) = {1.0, static_cast<double>(global(cell))};
      particles(cell, 1) = {2.0F, static_cast<short>(global(cell))};
    }
    Halo(wave, particles).exchange(wave.view(), particles);
    for (const LocalIndex& cell : wave.with_ghosts()) EXPECT_EQ(wave(cell).imag(), global(cell));
    for (const LocalIndex& cell : particles.with_ghosts()) EXPECT_EQ(particles(cell, 1).id, global(cell));
  });
}

TEST(Halo, ReportsWhatItTradesWithEachPeer) {
  on_ranks({3}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {30, 5}, .ranks = {3, 1}});
    const Field<float> u(grid, {.ghosts = Ghosts::low_high({2, 0}, {1, 0})});
    const std::vector<HaloPeer> peers = Halo(u).peers();
    ASSERT_EQ(peers.size(), comm.rank() == 1 ? 2U : 1U);
    for (const HaloPeer& peer : peers) {
      EXPECT_EQ(peer.bytes_sent, (peer.rank > comm.rank() ? 2 : 1) * 5 * 4);
      EXPECT_EQ(peer.bytes_received, (peer.rank > comm.rank() ? 1 : 2) * 5 * 4);
    }
  });
}

TEST(Halo, RefusesOtherFieldsAndASecondStartWithoutChangingData) {
  on_ranks({1, 2}, [](const Comm& comm) {
    const Grid grid(comm, slab.grid);
    Stage stage(grid, slab);
    Field<double> u(grid, {.ghosts = {2, 1, 1}});
    Halo halo({.name = "heat"}, u);
    EXPECT_REFUSED(halo.exchange(u, u), "Halo \"heat\"", "2 fields", "made for 1");
    EXPECT_REFUSED(halo.exchange(stage.fields), "8-byte type", "float64");
    EXPECT_REFUSED(halo.exchange(Field<double>(grid, {.ghosts = 1})), "(1, 1, 1)", "(2, 1, 1)");
    EXPECT_REFUSED(halo.exchange(Field<double>(grid, {.ghosts = {2, 1, 1}, .order = Order::column_major})),
                   "strides");
    EXPECT_REFUSED(
        halo.exchange(Field<double>(Grid(comm, {.cells = {24, 50, 60}, .ranks = {0, 1, 1}}), u.spec())),
        "periodic (false");
    EXPECT_REFUSED(halo.exchange(Field<double>()), "Field is empty");
    EXPECT_REFUSED(Halo().exchange(u), "Halo is empty");
    EXPECT_REFUSED(Halo(std::vector<AnyField>()), "list of fields is empty");
    EXPECT_REFUSED(Halo(u, Field<int>(Grid(comm, {.cells = {9}}))), "field 1 lives on 9");
    stage.expect(0, Filled::none, 0);

    PendingExchange pending = stage.halo.start(stage.fields);
    EXPECT_REFUSED(stage.halo.start(stage.fields), "still in flight");
    EXPECT_REFUSED(stage.halo.exchange(stage.fields), "still in flight");
    pending.finish();
    stage.expect(0, Filled::all, 0);
  });
}

TEST(Halo, RanksThatDisagreeAllGetTheSameError) {
  on_ranks({4}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {8, 8}});
    const bool odd = comm.rank() == 3;
    const Field<double> u(grid, {.ghosts = 1});
    EXPECT_REFUSED(Halo({.name = "pressure"}, Field<double>(grid, {.ghosts = {1, odd ? 2 : 1}})),
                   "haloport: Halo \"pressure\": ghosts on axis 1 are 2 wide on rank 3 but 1 on rank 0; give "
                   "every rank the same FieldSpec");
    EXPECT_REFUSED(Halo({.stencil = odd ? Stencil::star : Stencil::box}, u),
                   "star on rank 3 but box on rank 0");
    EXPECT_REFUSED(odd ? Halo(u, u) : Halo(u), "number of fields is 2 on rank 3 but 1");
    EXPECT_REFUSED(odd ? Halo(Field<std::int64_t>(grid, {.ghosts = 1})) : Halo(u),
                   "int64 on rank 3 but float64");
    EXPECT_REFUSED(Halo(u, Field<int>(grid, {.components = odd ? 3 : 1})),
                   "field 1: components is 3 on rank 3");
    EXPECT_REFUSED(odd ? static_cast<bool>(Grid(comm, {.cells = {8}})) : static_cast<bool>(Halo(u)),
                   "the call is Grid on rank 3 but Halo on rank 0");
  });
}

static_assert(std::is_nothrow_move_constructible_v<Halo> && std::is_nothrow_swappable_v<Halo> &&
              !std::is_copy_constructible_v<Halo>);
static_assert(std::is_nothrow_move_assignable_v<PendingExchange> &&
              !std::is_copy_constructible_v<PendingExchange>);

}  // namespace
}  // namespace haloport::test
