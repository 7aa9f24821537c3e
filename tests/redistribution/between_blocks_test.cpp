// Redistributions of fields on blocks.
#include "halo/block_reference.hpp"
#include "support/expect_error.hpp"
#include "support/ranks.hpp"

namespace haloport::test {
namespace {

double number_in_tile(int tile, const Index& at, std::int64_t component) {
  return static_cast<double>(10000 * component + 1000 * tile + 20 * at[0] + at[1] + 1);
}

TEST(BetweenBlocks, AFieldGoesToOtherBlocksAndToAGridAndBack) {
  on_ranks({1, 3}, [](const Comm& comm) {
    for (std::uint64_t seed = 0; seed < 16; ++seed) {
      Random random(seed);
      const bool cube = seed % 2 == 0;
      const Domain domain = cube ? Domain::cubed_sphere({4, 4}) : Domain::tripolar({6, 5}, Pivot::t);
      FieldSpec spec{.ghosts = 1,
                     .components = 2,
                     .staggered = {random.one_in(2), random.one_in(2)},
                     .owned_face = random.pick({Side::low, Side::high})};
      const auto on_new_blocks = [&] {
        spec.order = random.pick({Order::row_major, Order::column_major});
        return BlockField<double>(
            BlockGrid::from_owned(
                comm, domain,
                random_blocks(random, domain, comm.size(), false)[static_cast<std::size_t>(comm.rank())]),
            spec);
      };
      BlockField<double> u = on_new_blocks();
      BlockField<double> v = on_new_blocks();
      u.fill(number_in_tile);
      redistribute(u, v);
      EXPECT_EQ(exact_dot(u, u), exact_dot(v, v)) << seed;

      Field<double> plain(
          Grid(comm, {.cells = cube ? Index{6, 4, 4} : Index{6, 5},
                      .periodic = cube ? PerAxis<bool>(false) : PerAxis<bool>{true, false}}),
          {.components = 2,
           .staggered = cube ? PerAxis<bool>{false, spec.staggered[0], spec.staggered[1]} : spec.staggered,
           .owned_face = spec.owned_face});
      Field<double> wanted = plain;
      wanted.fill([&](const Index& at, std::int64_t component) {
        return cube ? number_in_tile(static_cast<int>(at[0]), {at[1], at[2]}, component)
                    : number_in_tile(0, at, component);
      });
      Redistribution plan(v, plain);
      plan.run(v, plain);
      EXPECT_TRUE(std::ranges::equal(plain.storage(), wanted.storage())) << seed;
      v.fill(0);
      plan.reversed().run(plain, v);
      EXPECT_EQ(gather(v), gather(wanted)) << seed;
    }
  });
}

TEST(BetweenBlocks, PointsWithoutABlockGetTheMissingValue) {
  on_ranks({1, 2}, [](const Comm& comm) {
    const Domain ring = Domain::box({6}, true);
    // The first block is left out, so its faces at 0 and 2 belong to its neighbours.
    const BlockGrid sea(comm, ring,
                        {.block = {2}, .needed = [](const Block& block) { return block.box.start[0] > 0; }});
    BlockField<double> u(sea, {.staggered = true, .missing = -9});
    u.fill([](int /*tile*/, const Index& at) { return at[0]; });
    EXPECT_EQ(sum(u), 20);
    const std::vector<double> whole = gather(u);
    EXPECT_TRUE(comm.rank() != 0 || whole == (std::vector<double>{6, -9, 2, 3, 4, 5}));
    const BlockField<double> copy = u;
    scatter(std::vector<double>{10, 11, 12, 13, 14, 15}, u);
    EXPECT_EQ(sum(u), 64);
    EXPECT_EQ(min(copy), 2);

    BlockField<double> all(BlockGrid(comm, ring, {}), {.staggered = true});
    all.fill(1);
    redistribute(u, all);
    EXPECT_EQ(sum(all), 65);
    EXPECT_REFUSED(redistribute(u, u), "overlap");
    EXPECT_REFUSED((redistribute(u, BlockField<double>(sea, {.staggered = true, .owned_face = Side::high}))),
                   "the target is [1, 7)");
    EXPECT_REFUSED(redistribute(u, Field<double>(IndexMap(comm, {}))),
                   "only with one on blocks or on a Grid");
  });
}

}  // namespace
}  // namespace haloport::test
