#include "support/expect_error.hpp"

#include <haloport/box.hpp>
#include <haloport/per_axis.hpp>

#include <array>
#include <list>
#include <vector>

namespace haloport {
namespace {

TEST(PerAxis, ComesFromBracesAndFromRangesOfAnyIntegerType) {
  const Index expected{3, 200, 5};
  EXPECT_EQ(Index(std::vector<unsigned char>{3, 200, 5}), expected);
  EXPECT_EQ(Index(std::list<std::size_t>{3, 200, 5}), expected);
  EXPECT_EQ(Index(std::array<int, 3>{3, 200, 5}), expected);
  EXPECT_EQ(to_string(expected), "(3, 200, 5)");
  EXPECT_EQ(to_string(PerAxis<bool>(std::vector<bool>{true, false})), "(true, false)");
}

TEST(PerAxis, ABareValueStandsForEveryAxis) {
  const Index bare = 7;
  EXPECT_TRUE(bare.bare());
  EXPECT_EQ(bare[0], 7);
  EXPECT_EQ(bare[max_axes - 1], 7);
  EXPECT_FALSE(Index{7}.bare());
}

TEST(PerAxis, RefusesNineEntriesAndWrappedUnsignedValues) {
  EXPECT_REFUSED(Index(std::vector<int>(9, 1)), "more than 8");
  EXPECT_REFUSED((Index{std::size_t{3} - 4}), "18446744073709551615", "unsigned");
}

static_assert(!std::is_convertible_v<Index, LocalIndex> && !std::is_convertible_v<LocalIndex, Index>);
static_assert(!std::is_convertible_v<Box, LocalBox> && !std::is_convertible_v<LocalBox, Box>);

TEST(Box, VisitsItsCellsWithTheLastAxisFastest) {
  const Box box{{-1, 4}, {1, 7}};
  const std::vector<Index> expected{{-1, 4}, {-1, 5}, {-1, 6}, {0, 4}, {0, 5}, {0, 6}};
  EXPECT_EQ(std::vector<Index>(box.begin(), box.end()), expected);
  EXPECT_EQ(to_string(box), "[-1, 1) x [4, 7)");
  EXPECT_TRUE(box.contains({0, 6}));
  EXPECT_FALSE(box.contains({1, 6}));
}

TEST(Box, IsEmptyIfAnyAxisIs) {
  for (const Box& box : {Box{{0, 3}, {5, 3}}, Box{{0, 4}, {5, 3}}, Box{}}) {
    EXPECT_TRUE(box.empty());
    EXPECT_EQ(box.begin(), box.end());
  }
}

}  // namespace
}  // namespace haloport
