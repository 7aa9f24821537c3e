#include "grid/decomposition.hpp"

#include "support/expect_error.hpp"
#include "support/random.hpp"

namespace haloport::detail {
namespace {

TEST(AxisCuts, TheFirstRanksGetOneCellMore) {
  for (std::int64_t cells = 1; cells < 20; ++cells) {
    for (std::int64_t ranks = 1; ranks < 25; ++ranks) {
      const AxisCuts even(cells, ranks);
      const AxisCuts listed(even.list());
      std::int64_t cell = 0;
      for (std::int64_t coord = 0; coord < ranks; ++coord) {
        const Interval expected{cell, cell + cells / ranks + (coord < cells % ranks ? 1 : 0)};
        ASSERT_EQ(even.owned(coord), expected);
        for (; cell < expected.stop; ++cell)
          ASSERT_TRUE(even.owner(cell) == coord && listed.owner(cell) == coord);
      }
    }
  }
}

TEST(InferDecomposition, FindsTheCutsInAnyOrder) {
  const std::vector<std::int64_t> x{0, 1, 5, 6, 20};
  const std::vector<std::int64_t> y{0, 7, 9, 10};
  std::vector<Box> boxes{{{3, 3}, {3, 9}}};
  for (std::size_t i = 0; i < 12; ++i) boxes.push_back({{x[i / 3], y[i % 3]}, {x[i / 3 + 1], y[i % 3 + 1]}});
  test::Random(7).shuffle(boxes);

  const Decomposition found = infer_decomposition(boxes, {true, false});
  EXPECT_EQ(found.along(0).list(), x);
  EXPECT_EQ(found.along(1).list(), y);
  for (int rank = 0; rank < 13; ++rank) {
    EXPECT_EQ(found.owned(rank), boxes[static_cast<std::size_t>(rank)]);
    for (const Index& cell : boxes[static_cast<std::size_t>(rank)]) EXPECT_EQ(found.owner(cell), rank);
  }
}

TEST(InferDecomposition, RefusesGapsOverlapsAndBricks) {
  const auto infer = [](const std::vector<Box>& boxes) {
    return infer_decomposition(boxes, PerAxis<bool>::filled(boxes[0].axes(), false));
  };
  EXPECT_REFUSED(infer({{{0}, {3}}, {{4}, {8}}}), "no rank owns [3, 4)");
  EXPECT_REFUSED(infer({{{1}, {5}}, {{5}, {9}}}), "no rank owns [0, 1)", "from 0");
  EXPECT_REFUSED(infer({{{0}, {5}}, {{4}, {8}}}), "rank 0 owns [0, 5)", "rank 1 owns [4, 8)", "overlap");
  EXPECT_REFUSED(infer({{{0}, {8}}, {{0}, {8}}}), "overlap");
  EXPECT_REFUSED(infer({{{0, 0}, {2, 2}}, {{2, 2}, {4, 4}}}), "no rank owns [0, 2) x [2, 4)");
  EXPECT_REFUSED(infer({{{0, 0}, {2, 4}}, {{2, 0}, {4, 1}}, {{2, 1}, {4, 4}}}), "cuts axis 1 at 1", "rank 0",
                 "whole grid");
  EXPECT_REFUSED(infer({{{0}, {0}}, {{2}, {2}}}), "empty");
}

}  // namespace
}  // namespace haloport::detail
