// Every option of fields and plans, in random combinations and in small cases written out.
#include "halo/options_trial.hpp"
#include "support/expect_error.hpp"
#include "support/random.hpp"
#include "support/ranks.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

namespace haloport::test {
namespace {

// Each repetition of --gtest_repeat draws new cases.
TEST(HaloOptions, AnyCombinationMatchesTheReference) {
  static std::uint64_t repetitions = 0;
  const std::uint64_t first = 1000 * repetitions++;
  on_any_ranks([&](const Comm& comm) {
    for (std::uint64_t round = 0; round < 40; ++round) {
      const std::uint64_t seed = first + 100 * static_cast<std::uint64_t>(comm.size()) + round;
      SCOPED_TRACE(seed);
      try_options(comm, random_options_case(seed, comm.size(), round < 39 ? 200 : 8000));
    }
  });
}

// <exchange(u), v> over all storage = <u, accumulate(v)> over the owned points, if u starts without ghosts.
TEST(Accumulate, IsTheAdjointOfExchange) {
  on_ranks({1, 2, 4, 6}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {7, 4, 6}, .periodic = {true, false, true}});
    const FieldSpec spec{.ghosts = Ghosts::low_high({3, 2, 7}, {1, 4, 2}),
                         .components = 2,
                         .staggered = {true, true, false},
                         .walls = Walls::low_high(Wall::mirror({1, -1}), Wall::edge()),
                         .factors = {-1, 1, 1}};
    for (const Corners corners : {Corners::direct, Corners::axis_by_axis}) {
      Field<std::int64_t> u(grid, spec);
      Field<std::int64_t> v(grid, spec);
      Random random(static_cast<std::uint64_t>(comm.rank()));
      u.fill([&](const Index& /*point*/) { return random.between(-1000, 1000); });
      for (std::int64_t& value : v.storage()) value = random.between(-1000, 1000);
      Halo halo({.corners = corners}, u);
      halo.exchange(u);
      std::int64_t forward = 0;
      for (std::size_t i = 0; i < u.storage().size(); ++i) forward += u.storage()[i] * v.storage()[i];
      halo.accumulate(v);
      EXPECT_EQ(comm.sum(forward), dot(u, v));
      EXPECT_NE(dot(u, v), 0);
    }
  });
}

TEST(PartialExchange, APlanForEachAxisInTurnDoesWhatOneWholePlanDoes) {
  on_ranks({1, 4, 6, 8}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {6, 5, 4}, .periodic = {true, false, true}});
    const FieldSpec spec{.ghosts = {2, 1, 3},
                         .staggered = {true, false, false},
                         .walls = Walls::low_high(Wall::odd(), Wall::edge()),
                         .factors = {-1, 1, 1}};
    for (const Parity parity : {Parity::both, Parity::odd}) {
      for (const bool sums : {false, true}) {
        Field<std::int64_t> whole(grid, spec);
        Random random(static_cast<std::uint64_t>(comm.rank()));
        if (sums) std::ranges::generate(whole.storage(), [&] { return random.between(-1000, 1000); });
        whole.fill([](const Index& at) { return 100 * at[0] + 10 * at[1] + at[2] + 1; });
        Field<std::int64_t> in_turn = whole;
        const auto run = [&](const Index& axes, Field<std::int64_t>& u) {
          Halo halo({.axes = axes, .parity = parity}, u);
          sums ? halo.accumulate(u) : halo.exchange(u);
        };
        run({}, whole);
        for (const int axis : {1, 2, 0}) run({axis}, in_turn);
        for (const LocalIndex& at : sums ? whole.local() : whole.with_ghosts())
          ASSERT_EQ(in_turn(at), whole(at)) << to_string(at);
      }
    }
  });
}

TEST(PartialExchange, CarriesWhatTheCallerWroteBeyondAWallUnlessItsLayersAreZero) {
  on_ranks({2}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {4, 2}, .ranks = {2, 1}, .periodic = {true, false}});
    const auto corner_after = [&](const HaloSpec& spec) {
      Field<int> u(grid, {.ghosts = 1});
      u(1, -1) = 7 + comm.rank();
      Halo(spec, u).exchange(u);
      return u(-1, -1);
    };
    EXPECT_EQ(corner_after({.axes = {0}}), 8 - comm.rank());
    EXPECT_EQ(corner_after({.axes = {0}, .layers = {1, 0}}), 0);
    EXPECT_EQ(corner_after({.stencil = Stencil::star, .axes = {0}}), 0);
  });
}

Field<double> full_of(double value, const Grid& grid, const FieldSpec& spec) {
  Field<double> u(grid, spec);
  std::ranges::fill(u.storage(), value);
  return u;
}

TEST(Accumulate, LosesNothingWhereAMirrorMeetsAPeriodicAxis) {
  on_ranks({2}, [](const Comm& comm) {
    Field<double> u = full_of(1, Grid(comm, {.cells = {4, 4}, .ranks = {2, 1}, .periodic = {true, false}}),
                              {.ghosts = 1, .walls = Wall::even()});
    Halo(u).accumulate(u);
    EXPECT_EQ(sum(u), 48);
  });
}

TEST(Accumulate, AddsGhostsThatAreWiderThanTheNeighbour) {
  on_ranks({2}, [](const Comm& comm) {
    Field<double> u = full_of(1, Grid(comm, {.cells = {4}, .periodic = true}), {.ghosts = 3});
    Halo(u).accumulate(u);
    EXPECT_EQ(std::vector(u.storage().begin(), u.storage().end()),
              (std::vector<double>{1, 1, 1, 4, 4, 1, 1, 1}));
  });
}

TEST(Accumulate, GivesTheSameBitsWhicheverSenderIsLate) {
  on_ranks({3}, [](const Comm& comm) {
    Field<double> u(Grid(comm, {.cells = {3}, .periodic = true}), {.ghosts = 1});
    Halo halo(u);
    for (const int late : {no_rank, 0, 2}) {
      u(0) = 1e16;
      u(1) = 1;
      u(-1) = -1e16;
      if (comm.rank() == late) std::this_thread::sleep_for(std::chrono::milliseconds(30));
      halo.accumulate(u);
      // Rank 0's term comes first, and is lost in the rounding.
      if (comm.rank() == 1) {
        EXPECT_EQ(u(0), 0);
      }
    }
  });
}

TEST(Accumulate, RefusesElementsThatCannotBeCombinedAndRanksThatDisagree) {
  on_ranks({1, 2}, [](const Comm& comm) {
    const Grid grid = Grid(comm, {.cells = {8}, .periodic = true});
    Field<std::array<double, 3>> vectors(grid, {.ghosts = 1});
    Field<Exact> wave(grid, {.ghosts = 1});
    EXPECT_REFUSED(Halo({.name = "J"}, wave, vectors).accumulate(wave, vectors),
                   "Halo \"J\": field 1 holds a 24-byte type", "cannot be added");
    EXPECT_REFUSED(Halo(wave, wave).accumulate(wave, wave), "given twice");
    if (comm.size() == 2) {
      Field<int> u(grid, {.ghosts = 1});
      EXPECT_REFUSED(Halo(u).accumulate(comm.rank() == 0 ? Reduction::sum : Reduction::max, u),
                     "max on rank 1 but sum");
      Halo mixed(u);
      for (int round = 0; round < 2; ++round)
        EXPECT_REFUSED(comm.rank() == 0 ? mixed.exchange(u) : mixed.accumulate(u),
                       "sum on rank 1 but exchange");
    }
    Halo halo(wave);
    for (int round = 0; round < 2; ++round) {
      EXPECT_REFUSED(halo.accumulate(Reduction::max, wave), "complex128", "cannot be compared");
      halo.accumulate(wave);
    }
    const long before = allocations();
    halo.accumulate(wave);
    EXPECT_EQ(allocations(), before);
  });
}

TEST(Walls, CornersBesideAPeriodicAxisComeFromTheOtherRank) {
  on_ranks({2}, [](const Comm& comm) {
    Field<double> u = full_of(NAN, Grid(comm, {.cells = {4, 4}, .ranks = {2, 1}, .periodic = {true, false}}),
                              {.ghosts = 1, .walls = Wall::edge()});
    u.fill([](const Index& at) { return 10 * at[0] + at[1]; });
    Halo(u).exchange(u);
    EXPECT_EQ(u(-1, -1), comm.rank() == 0 ? 30 : 10);
    EXPECT_EQ(u(-1, 4), comm.rank() == 0 ? 33 : 13);
    EXPECT_TRUE(std::ranges::none_of(u.storage(), [](double value) { return std::isnan(value); }));
  });
}

TEST(Walls, AMirrorAboutTheCentreDoesNotRepeatTheLastCell) {
  on_ranks({1, 2, 5}, [](const Comm& comm) {
    constexpr Wall::About centre = Wall::About::centre;
    const Grid grid(comm, {.cells = {5}});
    Field<int> u(grid, {.ghosts = 4, .walls = Walls::low_high(Wall::even(centre), Wall::odd(centre))});
    u.fill([](const Index& at) { return 10 + at[0]; });
    Halo(u).exchange(u);
    const std::array line{14, 13, 12, 11, 10, 11, 12, 13, 14, -13, -12, -11, -10};
    EXPECT_TRUE(std::ranges::equal(
        u.storage(),
        std::span(line).subspan(static_cast<std::size_t>(grid.owned().start[0]), u.storage().size())));

    EXPECT_REFUSED(Halo(Field<int>(grid, {.ghosts = 5, .walls = Wall::even(centre)})), "last cell's centre",
                   "only 5 cells");
    EXPECT_REFUSED(Halo(Field<int>(grid, {.ghosts = 1, .staggered = true, .walls = Wall::even(centre)})),
                   "staggered");
  });
}

TEST(Components, APlaneAndColumnsOfEitherOrderTravelInOnePlan) {
  on_ranks({1, 4, 6}, [](const Comm& comm) {
    const Grid plane(comm, {.cells = {6, 4}, .periodic = true});
    const auto value = [](const Index& at, std::int64_t k) {
      return 100 * ((at[0] + 6) % 6) + 10 * ((at[1] + 4) % 4) + k;
    };
    const std::int64_t ni = plane.owned().extent(0) + 2;
    const std::int64_t nj = plane.owned().extent(1) + 2;
    std::vector<Field<std::int64_t>> fields;
    for (const auto& [levels, order] : {std::pair(1, ComponentOrder::innermost),
                                        {3, ComponentOrder::outermost},
                                        {3, ComponentOrder::middle}}) {
      fields
          .emplace_back(
              plane,
              FieldSpec{
                  .ghosts = 1, .components = levels, .order = Order::column_major, .component_order = order})
          .fill(value);
    }
    Halo(fields).exchange(fields);
    for (const Index& at : Box{{0, 0, 0}, {ni, nj, 3}}) {
      const Index cell = plane.to_global(LocalIndex{at[0] - 1, at[1] - 1});
      EXPECT_EQ(fields[0].data()[at[0] + ni * at[1]], value(cell, 0));
      EXPECT_EQ(fields[1].data()[at[0] + ni * (at[1] + nj * at[2])], value(cell, at[2]));
      EXPECT_EQ(fields[2].data()[at[0] + ni * (at[2] + 3 * at[1])], value(cell, at[2]));
    }
    const Field<double> box(Grid(comm, {.cells = {6, 4, 3}, .ranks = {0, 0, 1}}));
    EXPECT_REFUSED(Halo(fields[0], box), "components are the levels");
  });
}

TEST(Walls, ReachEveryFaceOfAStaggeredField) {
  on_ranks({1}, [](const Comm& comm) {
    Field<double> u(Grid(comm, {.cells = {2, 2}}),
                    {.ghosts = 1, .staggered = {true, false}, .walls = {Wall::none(), Wall::edge()}});
    u.fill(1);
    Halo(u).exchange(u);
    for (const LocalIndex& at : u.with_ghosts()) EXPECT_EQ(u(at), at[0] >= 0 && at[0] <= 2 ? 1 : 0);
  });
}

TEST(Walls, ACallbackIsThatOfTheFieldGivenAndMayThrow) {
  on_ranks({1, 2}, [](const Comm& comm) {
    const Grid grid = Grid(comm, {.cells = {2, 6}, .ranks = {1, 0}, .periodic = {false, true}});
    const auto scaled_by = [&](double scale) {
      const auto rule = [scale](const FieldView<double>& u, const LocalBox& box) {
        if (scale == 0) throw Error("no inflow");
        for (const LocalIndex& at : box) u(at) = scale * u(0, at[1]);
      };
      Field<double> u(grid,
                      {.ghosts = 1, .walls = Walls::low_high(Wall::callback<double>(rule), Wall::none())});
      u.fill([](const Index& at) { return at[1]; });
      return u;
    };
    Halo halo(scaled_by(2));
    Field<double> u = scaled_by(0);
    EXPECT_REFUSED(halo.start(u).finish(), "no inflow");
    u = scaled_by(3);
    halo.exchange(u);
    EXPECT_EQ(u(-1, -1), 3 * ((grid.owned().start[1] + 5) % 6));
  });
}

TEST(Walls, AConstantMayBeOfAnyType) {
  on_ranks({1}, [](const Comm& comm) {
    struct Tag {
      char letter;
    };
    const Grid grid(comm, {.cells = {2}});
    Field<Tag> tags(grid, {.ghosts = 1, .walls = Wall::constant(Tag{'w'})});
    Field<float> speeds(grid, {.ghosts = 1, .components = 2, .walls = Wall::constant({0.1, 7.0})});
    Halo(tags, speeds).exchange(tags, speeds);
    EXPECT_EQ(tags(2).letter, 'w');
    EXPECT_EQ(speeds(-1, 0), 0.1F);
    EXPECT_EQ(speeds(2, 1), 7);
  });
}

TEST(Walls, AnArrayIsTheConstantOfAnElementThatIsOne) {
  on_ranks({1}, [](const Comm& comm) {
    const std::array velocity{1.0, 2.0, 3.0};
    Field<std::array<double, 3>> u(Grid(comm, {.cells = {4}}),
                                   {.ghosts = 1, .walls = Wall::constant(velocity)});
    Halo(u).exchange(u);
    EXPECT_EQ(u(-1), velocity);
  });
}

TEST(Factors, ATwistIsThePhaseOfAPlaneWave) {
  on_ranks({1, 2, 3}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {5, 3}, .periodic = true});
    const auto wave = [](const Index& at) {
      return std::polar(1.0, 0.3 * static_cast<double>(at[0]) - 1.1 * static_cast<double>(at[1]));
    };
    Field<Exact> u(grid, {.ghosts = 4, .factors = {wave({5, 0}), wave({0, 3})}});
    u.fill(wave);
    Halo(u).exchange(u);
    for (const LocalIndex& at : u.with_ghosts()) EXPECT_LT(std::abs(u(at) - wave(grid.to_global(at))), 1e-14);
  });
}

TEST(Staggering, ASumCountsEachFaceOnce) {
  on_any_ranks([](const Comm& comm) {
    const Grid grid(comm, {.cells = {5, 4}, .periodic = {false, true}});
    for (const Side side : {Side::low, Side::high}) {
      Field<double> u = full_of(1e9, grid, {.ghosts = 1, .staggered = true, .owned_face = side});
      u.fill([](const Index& at) { return 10 * at[0] + at[1] % 4; });
      Halo(u).exchange(u);
      EXPECT_EQ(sum(u), 4 * 10 * (0 + 1 + 2 + 3 + 4 + 5) + 6 * (0 + 1 + 2 + 3));
      EXPECT_EQ(exact_sum(u), sum(u));
      EXPECT_EQ(max(u), 53);
      EXPECT_REFUSED(dot(u, Field<double>(grid)), "faces on axes (0, 1)", "cell centres");
    }
  });
}

TEST(Components, AViewOfOneKeepsItsWallAndLeavesTheOthersAlone) {
  on_ranks({1, 3}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {6}});
    for (const ComponentOrder order : {ComponentOrder::innermost, ComponentOrder::outermost}) {
      Field<int> u(
          grid, {.ghosts = 1, .components = 3, .component_order = order, .walls = Wall::mirror({1, -1, 1})});
      u.fill([](const Index& at, std::int64_t component) { return 100 * component + at[0]; });
      Halo(u.component(1)).exchange(u.component(1));
      const std::int64_t first = grid.owned().start[0];
      EXPECT_EQ(u(-1, 1), first == 0 ? -100 : 99 + first);
      EXPECT_EQ(u(-1, 0) + u(-1, 2), 0);
      EXPECT_EQ(std::as_const(u).component(2)(1), 201 + first);
      EXPECT_REFUSED(u.component(3), "no component 3");
    }
  });
}

TEST(AxisByAxis, PeersAreToldWhenARankCancelsItsExchangeAndThePlanStaysUsable) {
  on_ranks({4}, [](const Comm& comm) {
    const Grid grid = Grid(comm, {.cells = {4, 4}, .ranks = {2, 2}, .periodic = true});
    Field<std::int64_t> u(grid, {.ghosts = 1});
    Halo halo({.corners = Corners::axis_by_axis}, u);
    EXPECT_EQ(halo.peers().size(), 2U);
    if (comm.rank() == 0) {
      halo.start(u).cancel();
    } else if (comm.rank() == 2) {
      EXPECT_REFUSED(halo.exchange(u), "rank 0 has given up");
    } else {
      halo.exchange(u);
    }
    u.fill([](const Index& at) { return 10 * at[0] + at[1]; });
    halo.exchange(u);
    for (const LocalIndex& at : u.with_ghosts())
      EXPECT_EQ(u(at), 10 * ((grid.to_global(at)[0] + 4) % 4) + (grid.to_global(at)[1] + 4) % 4);
  });
}

TEST(HaloOptions, WhatMakesNoSenseIsRefusedWhenThePlanIsMade) {
  on_ranks({1, 2}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {5, 2}, .periodic = {true, false}});
    const auto plan = [&]<class T = double>(const FieldSpec& field, const HaloSpec& spec = {},
                                            T /*element*/ = {}) {
      return Halo(spec, Field<T>(grid, field));
    };
    EXPECT_REFUSED(plan({.walls = {Wall::odd(), Wall::none()}}), "axis 0 has an odd mirror", "periodic");
    EXPECT_REFUSED(plan({.walls = {Wall::odd()}}), "1 entry for 2 axes");
    EXPECT_REFUSED(plan({.ghosts = 3, .walls = Wall::even()}), "3 ghost layers", "only 2 cells");
    EXPECT_REFUSED(plan({.components = 3, .walls = Wall::mirror({1, -1})}), "2 entries for 3 components");
    EXPECT_REFUSED(plan({.walls = Wall::mirror({2})}), "only 1 and -1");
    EXPECT_REFUSED(plan({.walls = Wall::odd()}, {}, 0U), "uint32 cannot be negated");
    EXPECT_REFUSED(plan({.walls = Wall::constant(0.5)}, {}, 0), "constant 0.5", "int32 cannot hold");
    EXPECT_REFUSED(plan({.walls = Wall::callback<float>([](const auto&, const auto&) {})}), "float32",
                   "float64");
    EXPECT_REFUSED(plan({.factors = {1, -1}}), "axis 1 has the factor -1", "not periodic");
    EXPECT_REFUSED(plan({.factors = {Exact(0, 1), 1}}), "0+1i", "float64 cannot be multiplied");
    EXPECT_REFUSED(plan({.factors = {2, 1}}, {}, 0), "int32 cannot be multiplied");
    EXPECT_REFUSED(plan({.factors = {-1, 1}}, {}, false), "cannot be multiplied");
    EXPECT_REFUSED(plan({.factors = {0, 1}}), "other than 0");
    EXPECT_REFUSED(plan({.factors = {1e-60, 1}}, {}, 0.0F), "beyond the range of float32");
    EXPECT_REFUSED(plan({.factors = -1}), "axis 1 has the factor -1");
    const auto huge = [](std::int64_t last) {
      return FieldSpec{.walls = Wall::constant((std::int64_t{1} << 60) + last)};
    };
    EXPECT_REFUSED(plan(huge(0), {}, std::int64_t{}).exchange(Field<std::int64_t>(grid, huge(1))),
                   "1152921504606846977", "1152921504606846976");
    EXPECT_REFUSED(plan({}, {.axes = 1}), "give a list, such as {1}");
    EXPECT_REFUSED(plan({}, {.axes = {2}}), "axis 2");
    EXPECT_REFUSED(plan({}, {.axes = {1, 1}}), "axis 1 is chosen twice");
    EXPECT_REFUSED(plan({.ghosts = 1}, {.layers = 2}), "layers is 2", "store 1");
    EXPECT_REFUSED(plan({.ghosts = {2, 1}}, {.layers = {2, 2}}), "of axis 1");
    EXPECT_REFUSED(plan({.components = 2}, {.components = {2}}), "no component 2");
    EXPECT_REFUSED(plan({.ghosts = 1}, {.parity = Parity::odd}), "periodic axis 0 has 5 cells");
    EXPECT_REFUSED(plan({.walls = Wall::odd()}).exchange(Field<double>(grid, {.walls = Wall::even()})),
                   "an even mirror", "an odd mirror");
    EXPECT_REFUSED(plan({.staggered = true}).exchange(Field<double>(grid)), "cell centres", "low faces");
    if (comm.size() == 1) return;
    const bool last = grid.comm().rank() == 1;
    EXPECT_REFUSED(plan({.walls = last ? Wall::odd() : Wall::even()}), "an odd mirror) on rank 1");
    EXPECT_REFUSED(plan({.staggered = last}), "on rank 1 but cell centres");
    EXPECT_REFUSED(plan({}, {.sides = last ? Sides::low : Sides::both}), "sides are low on rank 1 but both");
  });
}

}  // namespace
}  // namespace haloport::test
