#include "placement/choose_ranks.hpp"

#include "support/expect_error.hpp"
#include "support/random.hpp"

#include <haloport/box.hpp>

#include <algorithm>
#include <tuple>

namespace haloport::placement {
namespace {

Index best_shape(int size, const Index& ranks, const Index& cells) {
  check_fit(size, ranks, "Grid", "the communicator");
  return best_shapes(size, ranks, cells, false, 1)[0];
}

TEST(ChooseRanks, FollowsTheShapeOfTheDomain) {
  EXPECT_EQ(best_shape(16, {0, 0}, {1024, 16}), (Index{16, 1}));
  EXPECT_EQ(best_shape(72, {0, 0}, {500, 500}), (Index{9, 8}));
  EXPECT_EQ(best_shape(576, {0, 0, 0}, {}), (Index{9, 8, 8}));
  EXPECT_EQ(best_shape(12, {0, 3, 0}, {10, 10, 1000}), (Index{1, 3, 4}));
}

TEST(ChooseRanks, EqualsAnExhaustiveSearch) {
  test::Random random(1);
  for (int round = 0; round < 200; ++round) {
    const auto size = static_cast<int>(random.between(1, 36));
    const Index cells{random.between(1, 40), random.between(1, 40), random.between(1, 8)};
    // Most ranks with a cell, then fewest cells on cuts, then most ranks on the earliest axes.
    const auto merit = [&](const Index& p) {
      const std::int64_t cut = (p[0] - 1) * cells[1] * cells[2] + (p[1] - 1) * cells[0] * cells[2] +
                               (p[2] - 1) * cells[0] * cells[1];
      return std::tuple(std::min(p[0], cells[0]) * std::min(p[1], cells[1]) * std::min(p[2], cells[2]), -cut,
                        p[0], p[1]);
    };
    Index best{size, 1, 1};
    for (const Index& p : Box{{1, 1, 1}, {size + 1, size + 1, size + 1}}) {
      if (p[0] * p[1] * p[2] == size && merit(p) > merit(best)) best = p;
    }
    EXPECT_EQ(to_string(best_shape(size, {0, 0, 0}, cells)), to_string(best)) << to_string(cells);
  }
}

TEST(ChooseRanks, HandlesTheRankCountWithTheMostDivisors) {
  const Index ranks = best_shape(2095133040, Index::filled(8, 0), {});
  EXPECT_EQ((Box{0, ranks}.volume()), 2095133040);
  EXPECT_EQ(ranks[0], 19);  // its largest prime factor
}

TEST(ChooseRanks, RefusesAGridThatDoesNotFit) {
  EXPECT_REFUSED(best_shape(4, {1, 1, 2, 3}, {8, 8, 8, 8}), "1x1x2x3", "needs 6 ranks", "has 4");
  EXPECT_REFUSED(best_shape(4, {0, 3}, {8, 8}), "a multiple of 3", "has 4");
  EXPECT_REFUSED(best_shape(4, {-2, -2}, {8, 8}), "(-2, -2)", "positive");
  EXPECT_REFUSED(best_shape(4, {1LL << 32, 1LL << 32}, {8, 8}), "more than 2^63");
}

}  // namespace
}  // namespace haloport::placement
