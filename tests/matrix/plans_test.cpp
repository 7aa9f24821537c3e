// The plans of redistributions, products and shifts for matrices and rank counts that no test could run.
#include "exchange/edge_cache.hpp"
#include "matrix/gemm_plan.hpp"
#include "matrix/shift_plan.hpp"
#include "redistribution/transfers_by_rank.hpp"

#include <gtest/gtest.h>

namespace haloport::detail {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

// Doubles in one column-major array, as rank 0 has them.
Distribution dealt_doubles(const Index& ranks, std::int64_t rows, std::int64_t cols,
                           std::int64_t block = 64) {
  Distribution distribution{
      .element = element_type<double>,
      .axes = {{AxisDistribution(rows, block, ranks[0], 0)}, {AxisDistribution(cols, block, ranks[1], 0)}},
      .nesting = {1, 0}};
  assign_slots(distribution, RankMap(ranks, PerAxis<bool>::filled(2, false)), 0);
  distribution.axes[0].stride = 8;
  distribution.axes[1].stride = 8 * distribution.axes[0].count();
  return distribution;
}

GemmPlan product_plan(const Index& ranks, std::int64_t m, std::int64_t n, std::int64_t k) {
  return {{dealt_doubles(ranks, m, k), dealt_doubles(ranks, k, n), dealt_doubles(ranks, m, n)}, {}, 0};
}

std::size_t port_bytes(std::span<const ExchangePlan> plans) {
  EdgeSizes sizes;
  for (const ExchangePlan& plan : plans) sizes.add(plan);
  std::size_t total = 0;
  for (const auto& entry : sizes.peers) {
    for (const std::size_t lane : entry.second.shared) total += 2 * lane;
  }
  return total;
}

TEST(RedistributionPlan, ThePeersShareTheCapOnBuffers) {
  for (const std::int64_t peers : {1, 15, 511, 4095}) {
    const PeerTransfers peer{.rank = 1, .sends = {{.element = 8, .loops = {{1 << 22, 8, 8}}}}};
    const Pieces pieces(peer, {.ordering = Ordering::none, .send_ahead = 0, .most_peers = peers},
                        Link::network);
    const std::int64_t bytes =
        2 * peers * std::ssize(pieces.window) * static_cast<std::int64_t>(pieces.window.front());
    EXPECT_LE(bytes, 64 << 20);
    EXPECT_GE(bytes, std::min<std::int64_t>(peers * (4 << 20), 64 << 20) / 2);
  }
}

TEST(RedistributionPlan, DoesNotGrowWithTheData) {
  const auto transfers_for = [](std::int64_t side) {
    TransfersByRank transfers;
    add_transfers(transfers, dealt_doubles({2, 2}, side, side, 8), dealt_doubles({4, 1}, side, side, 12),
                  std::vector<Selection>{{{0, side}}, {{0, side}}, {{0, 1}}});
    std::size_t count = 0;
    for (const auto& entry : transfers) count += entry.second.sends.size() + entry.second.receives.size();
    return count;
  };
  EXPECT_GT(transfers_for(960), 0);
  EXPECT_EQ(transfers_for(960'000), transfers_for(960));
}

TEST(GemmPlan, KeepsTheOperandThatLeavesLeastToMove) {
  EXPECT_EQ(product_plan({2, 2}, 3000, 3000, 200).stays, operand_c);
  EXPECT_EQ(product_plan({2, 2}, 3000, 200, 3000).stays, operand_a);
  EXPECT_EQ(product_plan({2, 2}, 200, 3000, 3000).stays, operand_b);
  EXPECT_EQ(product_plan({1, 2}, 300, 300, 20000).stays, operand_a);
  EXPECT_EQ(product_plan({2, 1}, 300, 300, 20000).stays, operand_b);
}

TEST(GemmPlan, CopiesNoFactorThatIsAtHand) {
  EXPECT_EQ(product_plan({1, 1}, 900, 800, 700).panel_bytes, (std::array<std::int64_t, 3>{}));
  EXPECT_EQ(product_plan({1, 2}, 2000, 2000, 2000).panel_bytes[operand_b], 0);
  EXPECT_EQ(product_plan({2, 1}, 2000, 2000, 2000).panel_bytes[operand_a], 0);
}

TEST(GemmPlan, KeepsItsWorkSpaceWithinTheCap) {
  for (const Index& ranks : {Index{1, 2}, Index{3, 2}, Index{8, 8}}) {
    for (const Index& sizes : {Index{9000, 9000, 9000}, Index{300, 300, 3000000}, Index{30000, 700, 30000},
                               Index{1, 40000, 40000}, Index{5000000, 9, 9}}) {
      SCOPED_TRACE(to_string(ranks) + to_string(sizes));
      const GemmPlan plan = product_plan(ranks, sizes[0], sizes[1], sizes[2]);
      const auto [a, b, c] = plan.panel_bytes;
      EXPECT_LE(a + b + 2 * c + plan.term_bytes, 32 * mebibyte);
      EXPECT_LE(port_bytes(plan.moves), 8 * mebibyte);
    }
  }
}

TEST(ShiftPlan, KeepsItsWorkSpaceWithinTheCap) {
  for (const std::size_t axis : {0U, 1U}) {
    for (const std::int64_t distance : {1, 64, 700, 1999, 3999}) {
      const ExchangePlan plan = plan_shift(dealt_doubles({2, 2}, 4000, 4000), axis, distance);
      EXPECT_LE(plan.scratch.at(0), mebibyte);
      EXPECT_LE(port_bytes({&plan, 1}), 2 * mebibyte / 8);
    }
  }
}

}  // namespace
}  // namespace haloport::detail
