#include "placement/choose_ranks.hpp"

#include "support/expect_error.hpp"
#include "support/random.hpp"

#include <haloport/box.hpp>

#include <algorithm>
#include <tuple>

namespace haloport::placement {
namespace {

TEST(ChooseRanks, FollowsTheShapeOfTheDomain) {
  EXPECT_EQ(choose_ranks(16, {0, 0}, {1024, 16}, "Grid"), (Index{16, 1}));
  EXPECT_EQ(choose_ranks(72, {0, 0}, {500, 500}, "Grid"), (Index{9, 8}));
  EXPECT_EQ(choose_ranks(576, {0, 0, 0}, {}, "Grid"), (Index{9, 8, 8}));
  EXPECT_EQ(choose_ranks(12, {0, 3, 0}, {10, 10, 1000}, "Grid"), (Index{1, 3, 4}));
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
    EXPECT_EQ(to_string(choose_ranks(size, {0, 0, 0}, cells, "Grid")), to_string(best)) << to_string(cells);
  }
}

TEST(ChooseRanks, HandlesTheRankCountWithTheMostDivisors) {
  const Index ranks = choose_ranks(2095133040, Index::filled(8, 0), {}, "Grid");
  EXPECT_EQ((Box{0, ranks}.volume()), 2095133040);
  EXPECT_EQ(ranks[0], 19);  // its largest prime factor
}

TEST(ChooseRanks, RefusesAGridThatDoesNotFit) {
  EXPECT_REFUSED(choose_ranks(4, {1, 1, 2, 3}, {8, 8, 8, 8}, "Grid"), "1x1x2x3", "needs 6 ranks", "has 4");
  EXPECT_REFUSED(choose_ranks(4, {0, 3}, {8, 8}, "Grid"), "a multiple of 3", "has 4");
  EXPECT_REFUSED(choose_ranks(4, {-2, -2}, {8, 8}, "Grid"), "(-2, -2)", "positive");
  EXPECT_REFUSED(choose_ranks(4, {1LL << 32, 1LL << 32}, {8, 8}, "Grid"), "more than 2^63");
}

}  // namespace
}  // namespace haloport::placement
