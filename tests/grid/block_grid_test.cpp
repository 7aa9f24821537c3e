// Domains, and dealing their blocks.
#include "support/expect_error.hpp"
#include "support/ranks.hpp"

namespace haloport::test {
namespace {

TEST(Domain, RefusesContactsThatDoNotFit) {
  const std::vector<Index> tiles{{4, 3}, {2, 3}};
  const Contact good{.tile = 0, .face = {{4, 0}, {4, 3}}, .other_tile = 1, .shift = {-4, 0}};
  const auto with = [&](auto Contact::*member, const std::remove_cvref_t<decltype(good.*member)>& value) {
    Contact contact = good;
    contact.*member = value;
    return Domain(tiles, {contact});
  };
  EXPECT_EQ(Domain(tiles, {good, good}).cells(1), (Index{2, 3}));
  EXPECT_REFUSED(with(&Contact::other_tile, 2), "contact 0: there is no tile 2");
  EXPECT_REFUSED(with(&Contact::face, {{3, 0}, {3, 3}}), "no part of a face of tile 0");
  EXPECT_REFUSED(with(&Contact::face, {{4, 0}, {4, 4}}), "no part of a face");
  EXPECT_REFUSED(with(&Contact::shift, {-4, 1}), "leads to the nodes from (0, 1) to (0, 4)");
  EXPECT_REFUSED(with(&Contact::shift, {-2, 0}), "not on the low side of axis 0 of its (2, 3) cells");
  EXPECT_REFUSED(with(&Contact::axes, {0, 0}), "list each axis once");
  EXPECT_REFUSED(with(&Contact::signs, {1, 0}), "only 1 and -1");
  EXPECT_REFUSED((Domain(tiles, {good, {.face = {{4, 1}, {4, 2}}, .shift = {-4, 0}}})), "contact 1",
                 "another contact already");
  EXPECT_REFUSED((Domain({{4, 3}, {2}}, {})), "tile 1");
  EXPECT_REFUSED((Domain::tripolar({7, 4}, Pivot::f)), "an even number");
  EXPECT_REFUSED((Domain::cubed_sphere({4, 5})), "twice");
}

TEST(BlockGrid, DealsNeighboursAlongACurveInEvenShares) {
  for (const Index& cells : {Index{16, 16}, Index{8, 8, 8}}) {
    const std::vector<Block> curve =
        deal_blocks(Domain::box(cells), 1, {.block = Index::filled(cells.size(), 1)})[0];
    for (std::size_t i = 1; i < curve.size(); ++i) {
      std::int64_t distance = 0;
      for (int axis = 0; axis < cells.size(); ++axis)
        distance += std::abs(curve[i].box.start[axis] - curve[i - 1].box.start[axis]);
      ASSERT_EQ(distance, 1) << i;
    }
  }
  const auto weight = [](const Block& block) { return block.tile == 0 ? 5.0 : 1.0; };
  const auto dealt = deal_blocks(Domain::cubed_sphere({10, 10, 7}), 2, {.block = {5, 6}, .weight = weight});
  EXPECT_EQ(dealt[0].size(), 4U);
  EXPECT_EQ(dealt[1].size(), 20U);
  EXPECT_EQ(std::ranges::count(dealt[1], Block{5, {{5, 6, 0}, {10, 10, 7}}}), 1);
}

TEST(BlockGrid, KeepsTheBlocksNearTheSeaAlsoAcrossTheFold) {
  const Domain ocean = Domain::tripolar({8, 6}, Pivot::f);
  const auto kept = [&](const Index& pond, std::int64_t rim, Order order = Order::row_major) {
    std::vector<int> sea(48);
    sea[static_cast<std::size_t>(order == Order::row_major ? 6 * pond[0] + pond[1] : pond[0] + 8 * pond[1])] =
        1;
    std::vector<std::int64_t> corners;
    for (const auto& blocks :
         deal_blocks(ocean, 1, {.block = {2, 3}, .needed = near_sea(ocean, sea, rim, order)})) {
      for (const Block& block : blocks) corners.push_back(10 * block.box.start[0] + block.box.start[1]);
    }
    std::ranges::sort(corners);
    return corners;
  };
  using Corners = std::vector<std::int64_t>;
  EXPECT_EQ(kept({2, 5}, 0), Corners{23});
  EXPECT_EQ(kept({2, 5}, 1), (Corners{3, 23, 43, 63}));
  EXPECT_EQ(kept({2, 4}, 1, Order::column_major), (Corners{3, 23}));
  EXPECT_EQ(kept({0, 0}, 1), (Corners{0, 60}));
  EXPECT_EQ(
      deal_blocks(ocean, 1, {.block = {2, 3}, .needed = near_sea(ocean, std::vector(48, true), 1)})[0].size(),
      8U);
  EXPECT_REFUSED((deal_blocks(ocean, 1, {.needed = near_sea(ocean, std::vector(48, false), 1)})), "no sea");
  const Domain deep = Domain::box({3, 2, 5});
  EXPECT_EQ(
      deal_blocks(deep, 1, {.block = {1}, .needed = near_sea(deep, std::vector{0, 0, 0, 0, 0, 1}, 0)})[0],
      (std::vector<Block>{{0, {{2, 0, 0}, {3, 2, 5}}}}));
  EXPECT_REFUSED(near_sea(ocean, std::vector(47, true), 1), "47 flags for 48 cells");
}

TEST(BlockGrid, ABlockIsNearTheSeaIfAnyCellWithinTheRimIsSea) {
  const Domain domain = Domain::box({11, 7});
  const Box all{{0, 0}, {11, 7}};
  const auto is_sea = [](const Index& cell) { return (7 * cell[0] + cell[1]) % 34 < 3 - cell[0] / 4; };
  for (const Order order : {Order::row_major, Order::column_major}) {
    std::vector<int> sea(77);
    for (const Index& cell : all)
      sea[static_cast<std::size_t>(
          order == Order::row_major ? 7 * cell[0] + cell[1] : cell[0] + 11 * cell[1])] = is_sea(cell) ? 1 : 0;
    for (const std::int64_t rim : {0, 1, 2, 1000}) {
      const auto needed = near_sea(domain, sea, rim, order);
      for (const Index& cell : all) {
        const bool expected = std::any_of(all.begin(), all.end(), [&](const Index& other) {
          return is_sea(other) && std::abs(other[0] - cell[0]) <= rim && std::abs(other[1] - cell[1]) <= rim;
        });
        EXPECT_EQ(needed({0, {cell, {cell[0] + 1, cell[1] + 1}}}), expected)
            << to_string(cell) << ", rim " << rim;
      }
    }
  }
}

TEST(BlockGrid, RefusesOverlapsAndDisagreementOnAllRanks) {
  on_ranks({2, 3}, [](const Comm& comm) {
    const Domain domain = Domain::box({9, 4});
    const int rank = comm.rank();
    EXPECT_REFUSED(
        (BlockGrid::from_owned(comm, domain, {{0, {{3 * rank, 0}, {3 * rank + (rank == 0 ? 4 : 3), 4}}}})),
        "block 0 of rank 0, [0, 4) x [0, 4), and block 0 of rank 1, [3, 6) x [0, 4), overlap");
    EXPECT_REFUSED((BlockGrid::from_owned(comm, domain, {{0, {{rank, 0}, {rank + 1, 4 + rank % 2}}}})),
                   "its tile has 9x4 cells", "on rank 1");
    EXPECT_REFUSED(BlockGrid::from_owned(comm, domain, {}), "no rank has a block");
    EXPECT_REFUSED((BlockGrid(comm, Domain::box({9, 4}, rank == 1), {})), "the domain is");
    EXPECT_REFUSED(
        (BlockGrid(
            comm, domain,
            {.block = {3}, .needed = [&](const Block& block) { return block.box.start[0] != 3 * rank; }})),
        "needed and weight give");
    EXPECT_REFUSED((BlockGrid(comm, domain, {.block = {0}})), "block is (0)");
    EXPECT_REFUSED((BlockGrid(comm, domain, {.weight = [](const Block&) { return -1.0; }})), "the weight");

    const BlockGrid grid(comm, domain,
                         {.block = {3}, .needed = [](const Block& block) { return block.box.start[0] < 6; }});
    EXPECT_EQ((std::array{grid.owner(0, {2, 3}), grid.owner(0, {3, 0}), grid.owner(0, {6, 0})}),
              (std::array{0, comm.size() - 1, no_rank}));
    EXPECT_TRUE(grid.describe().starts_with("2 blocks on"));
  });
}

}  // namespace
}  // namespace haloport::test
