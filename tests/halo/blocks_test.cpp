// Halos on grids of blocks.
#include "halo/block_trial.hpp"
#include "support/expect_error.hpp"
#include "support/ranks.hpp"

#include <cmath>

namespace haloport::test {
namespace {

using Row = std::vector<double>;

TEST(BlockHalo, RandomBlocksAndContactsMatchTheDefinition) {
  on_ranks({1, 2, 3}, [](const Comm& comm) {
    for (std::uint64_t round = 0; round < (comm.size() == 1 ? 45U : 12U); ++round) {
      const std::uint64_t seed = 300 * static_cast<std::uint64_t>(comm.size()) + round;
      SCOPED_TRACE(seed);
      try_blocks(comm, random_block_case(seed, comm.size()));
    }
  });
}

// Models count from 1, and keep U, V and F on the high faces of a cell.
std::array<Row, 2> rows_at_the_fold(const Comm& comm, Pivot pivot, char point, Seam seam) {
  const int x = point == 'U' || point == 'F' ? 1 : 0;
  const int y = point == 'V' || point == 'F' ? 1 : 0;
  BlockField<double> u(BlockGrid(comm, Domain::tripolar({8, 6}, pivot), {.block = {2, 6}}),
                       {.ghosts = 1,
                        .staggered = {x, y},
                        .owned_face = Side::high,
                        .quantity = x == y ? Quantity::scalar() : Quantity::vector(y)});
  u.fill([&](int /*tile*/, const Index& at) { return 100 * (at[1] + 1 - y) + at[0] + 1 - x; });
  Halo({.seam = seam}, u).exchange(u);
  return {stored_row(u, 0, {x, 5 + y}, 8), stored_row(u, 0, {x, 6 + y}, 8)};
}

TEST(BlockHalo, TheFoldGivesTheRowsOfTheOceanModels) {
  on_ranks({1, 4}, [](const Comm& comm) {
    const auto expect = [&](Pivot pivot, char point, const Row& last, const Row& ghosts,
                            Seam seam = Seam::copy) {
      EXPECT_EQ(rows_at_the_fold(comm, pivot, point, seam), (std::array{last, ghosts})) << point;
    };
    const Row unchanged{601, 602, 603, 604, 605, 606, 607, 608};
    const Row half_negated{601, 602, 603, 604, -604, -603, -602, -601};
    const Row fifth_negated{-508, -507, -506, -505, -504, -503, -502, -501};
    expect(Pivot::t, 'T', {601, 602, 603, 604, 605, 604, 603, 602}, {501, 508, 507, 506, 505, 504, 503, 502});
    expect(Pivot::t, 'U', half_negated, fifth_negated);
    expect(Pivot::t, 'V', {-501, -508, -507, -506, -505, -504, -503, -502},
           {-401, -408, -407, -406, -405, -404, -403, -402});
    expect(Pivot::t, 'F', {508, 507, 506, 505, 504, 503, 502, 501}, {408, 407, 406, 405, 404, 403, 402, 401});
    expect(Pivot::f, 'T', unchanged, {608, 607, 606, 605, 604, 603, 602, 601});
    expect(Pivot::f, 'U', unchanged, {-607, -606, -605, -604, -603, -602, -601, -608});
    expect(Pivot::f, 'V', half_negated, fifth_negated);
    expect(Pivot::f, 'F', {601, 602, 603, 604, 603, 602, 601, 608}, {507, 506, 505, 504, 503, 502, 501, 508});
    expect(Pivot::f, 'V', {-3.5, -2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 3.5}, fifth_negated, Seam::average);
    expect(Pivot::f, 'V', unchanged, fifth_negated, Seam::leave);
  });
}

TEST(BlockHalo, TheCubeGivesTheGhostsOfFv3) {
  on_ranks({1, 5}, [](const Comm& comm) {
    const BlockGrid grid(comm, Domain::cubed_sphere({4, 4}), {.block = {3, 2}});
    const auto ghost_of_u = [&](bool c_grid, Seam seam, const Index& at) {
      std::vector<BlockField<double>> wind;
      for (const int c : {0, 1}) {
        wind.emplace_back(grid, FieldSpec{.ghosts = 1,
                                          .staggered = {c_grid == (c == 0), c_grid == (c == 1)},
                                          .quantity = Quantity::vector(c)})
            .fill([&](int tile, const Index& point) {
              return 100000 * c + 10000 * (tile + 1) + 100 * (point[1] + 1) + point[0] + 1;
            });
      }
      Halo({.seam = seam}, wind).exchange(wind);
      return stored_row(wind[0], 0, at, 1)[0];
    };
    EXPECT_EQ(ghost_of_u(true, Seam::copy, {0, 4}), -130501);
    EXPECT_EQ(ghost_of_u(true, Seam::leave, {0, 4}), -130501);
    // This face lies on the seam of the third tile and the fifth.
    EXPECT_EQ(ghost_of_u(false, Seam::leave, {-1, 4}), 150401);
    EXPECT_EQ(ghost_of_u(false, Seam::copy, {-1, 4}), -30501);
  });
}

TEST(BlockHalo, CornersOfTheCubeAreFilledForEachSweep) {
  on_ranks({1, 2}, [](const Comm& comm) {
    BlockField<double> q(BlockGrid(comm, Domain::cubed_sphere({6, 6}), {.block = {3, 6}}), {.ghosts = 2});
    q.fill([](int tile, const Index& at) { return 1000 * tile + 10 * at[1] + at[0] + 1; });
    Halo(q).exchange(q);
    for (const int sweep : {0, 1}) {
      fill_corners(q, sweep);
      for (std::size_t number = 0; const Block& block : q.block_grid().blocks()) {
        const auto at = [&, own = q[number++]](std::int64_t i, std::int64_t j) {
          return own.at(i - 1 - block.box.start[0], j - 1);
        };
        for (const auto& [i, j] : {std::pair(0, 0), {-1, 0}, {0, -1}, {-1, -1}}) {
          const bool west = block.box.start[0] == 0;
          const auto x = [&](int index) { return west ? index : 7 - index; };
          EXPECT_EQ(at(x(i), j), sweep == 0 ? at(x(j), 1 - i) : at(x(1 - j), i));
          EXPECT_EQ(at(x(i), 7 - j), sweep == 0 ? at(x(j), 6 + i) : at(x(1 - j), 7 - i));
          EXPECT_NE(at(x(i), j), 0);
        }
      }
    }
  });
}

TEST(BlockHalo, ABoxHasTheGhostsOfAGridWithAnyWalls) {
  on_ranks({1, 3}, [](const Comm& comm) {
    const Comm alone = comm.split(comm.rank());
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      Random random(seed);
      const Index cells{6, 5};
      const PerAxis<bool> periodic{random.one_in(3), random.one_in(3)};
      FieldSpec spec{.ghosts = Ghosts::low_high({2, 3}, {1, 2}),
                     .components = 2,
                     .staggered = {random.one_in(2), random.one_in(2)},
                     .owned_face = random.pick({Side::low, Side::high})};
      for (int wall = 0; wall < 4; ++wall) {
        const int axis = wall / 2;
        const Wall rule = random.pick(
            {Wall::none(), Wall::edge(), Wall::constant({wall + 0.5, -3.0}), Wall::mirror({1, -1}),
             Wall::odd(spec.staggered[axis] ? Wall::About::face : Wall::About::centre)});
        (wall % 2 == 0 ? spec.walls.low : spec.walls.high)
            .rules.push_back(periodic[axis] ? Wall::none() : rule);
      }
      const HaloSpec options{.stencil = random.pick({Stencil::box, Stencil::star})};
      const Domain domain = Domain::box(cells, periodic);
      BlockField<double> u(BlockGrid::from_owned(comm, domain,
                                                 random_blocks(random, domain, comm.size(),
                                                               false)[static_cast<std::size_t>(comm.rank())]),
                           spec);
      Field<double> whole(Grid(alone, {.cells = cells, .periodic = periodic}), spec);
      const auto value = [](const Index& at, std::int64_t component) {
        return 100 * component + 10 * at[0] + at[1] + 1;
      };
      u.fill([&](int /*tile*/, const Index& at, std::int64_t component) { return value(at, component); });
      whole.fill(value);
      Halo(options, u).exchange(u);
      Halo(whole).exchange(whole);
      for (std::size_t number = 0; const Block& block : u.block_grid().blocks()) {
        for (const LocalIndex& at : u[number].with_ghosts()) {
          const auto is_ghost = [&](int axis) {
            return at[axis] < 0 || at[axis] >= block.box.extent(axis) + (spec.staggered[axis] ? 1 : 0);
          };
          const bool filled = options.stencil == Stencil::box || !is_ghost(0) || !is_ghost(1);
          for (const int component : {0, 1})
            EXPECT_EQ(u[number](at, component),
                      filled ? whole(at[0] + block.box.start[0], at[1] + block.box.start[1], component) : 0)
                << seed << to_string(at);
        }
        ++number;
      }
    }
  });
}

TEST(BlockHalo, ARunAllocatesNothing) {
  on_ranks({1, 3}, [](const Comm& comm) {
    BlockField<double> u(BlockGrid(comm, Domain::cubed_sphere({4, 4}), {.block = {2, 2}}),
                         {.ghosts = 1, .staggered = true});
    Halo halo({.seam = Seam::average}, u);
    halo.accumulate(u);
    const long before = allocations();
    halo.exchange(u);
    halo.accumulate(u);
    EXPECT_EQ(allocations(), before);
  });
}

TEST(BlockHalo, RefusesWhatItCannotTurnOrDoesNotHave) {
  on_ranks({2}, [](const Comm& comm) {
    const BlockGrid grid(comm, Domain::cubed_sphere({4, 4}), {});
    const auto field = [&](FieldSpec spec) {
      spec.ghosts = 1;
      return BlockField<double>(grid, spec);
    };
    BlockField<double> q = field({});
    const BlockField<double> u = field({.staggered = {true, false}, .quantity = Quantity::vector(0)});
    EXPECT_REFUSED(Halo(u), "a vector along axis 0, which a contact turns into a vector along axis 1");
    EXPECT_REFUSED((Halo(u, field({.quantity = Quantity::vector(1)}))),
                   "give its partner, field 1, the turned faces");
    EXPECT_REFUSED((Halo(field({.staggered = {true, false}}))), "make it a vector or a length");
    EXPECT_REFUSED((Halo(field({.quantity = Quantity::whole_vector()}))), "lacks the component along axis 1");
    EXPECT_REFUSED((Halo(BlockField<unsigned>(
                       grid, {.ghosts = 1, .components = 2, .quantity = Quantity::whole_vector()}))),
                   "cannot be negated");
    EXPECT_REFUSED((Halo({.seam = Seam::average}, BlockField<int>(grid, {.staggered = true}))),
                   "cannot be averaged");
    EXPECT_REFUSED((Halo({.seam = Seam::average}, q).accumulate(Reduction::max, q)),
                   "the transpose of a mean");
    EXPECT_REFUSED((Halo({.seam = comm.rank() == 0 ? Seam::copy : Seam::leave}, q)),
                   "the seam is leave on rank 1");
    EXPECT_REFUSED((Halo({.seam = Seam::leave}, Field<double>(Grid(comm, {.cells = {4}})))), "seam is for");
    EXPECT_REFUSED((Halo({.axes = {0}}, q)), "axes is for fields on a Grid");
    EXPECT_REFUSED((Halo(field({.walls = Wall::even()}))), "periodic");
    EXPECT_REFUSED((field({.walls = Wall::carried()})), "for fields on a Grid");
    EXPECT_REFUSED((BlockField<int>(grid, {.missing = 0.5})), "missing is 0.5");
    EXPECT_REFUSED(Halo(q).interior(), "give interior the number of a block");
    EXPECT_REFUSED(Halo(q).rims(3), "no block 3");
    EXPECT_REFUSED(Halo(q).exchange(q[0]), "a single block");
    EXPECT_REFUSED(Halo(q[0]), "a single block");
    EXPECT_REFUSED(q.grid(), "lives on blocks");
    EXPECT_REFUSED(q.local(), "ask one of its blocks");
    EXPECT_REFUSED(AnyField(q).as<double>(), "ask one of its blocks");
    EXPECT_REFUSED(BlockFieldView<double>(grid, {}), "given 0 arrays", "3 blocks");
    EXPECT_REFUSED(BlockFieldView<double>(grid, std::vector(3, q[0].storage())), "block 0", "36 elements",
                   "needs 16");
    EXPECT_REFUSED(fill_corners(field({.staggered = true}), 0), "a scalar at the cells' centres");
  });
}

}  // namespace
}  // namespace haloport::test
