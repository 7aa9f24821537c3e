#include "pack/copy.hpp"

#include "support/random.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace haloport::detail {
namespace {

TEST(TransposeCopy, TransposesIntoRowsOfAnyAlignmentAndLeavesTheGapsAlone) {
  test::Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::int64_t cell = random.pick({1, 4, 8, 8, 12, 16});
    const std::int64_t rows = random.between(1, 40);
    const std::int64_t columns = random.between(1, 9);
    const std::int64_t pitch = (rows + random.between(0, 3)) * cell;
    const std::int64_t start = random.between(0, 16) * random.pick({std::int64_t{1}, cell});
    std::vector<std::byte> source(static_cast<std::size_t>(rows * columns * cell));
    std::ranges::generate(source, [&] { return static_cast<std::byte>(random.bits()); });
    std::vector target(static_cast<std::size_t>(start + columns * pitch + 64), std::byte{7});
    std::vector expected = target;
    for (std::int64_t at = 0; at < rows * columns; ++at)
      std::copy_n(source.begin() + at * cell, cell,
                  expected.begin() + start + at % columns * pitch + at / columns * cell);

    Transfer transfer{.element = cell};
    transfer.traversal = round % 2 == 0 ? Traversal::transposing_past_cache : Traversal::transposing;
    transfer.loops = {{rows, columns * cell, cell}, {columns, cell, pitch}};
    const Copy copy(transfer);
    copy(source.data(), target.data() + start);
    ASSERT_EQ(target, expected) << "round " << round;
  }
}

}  // namespace
}  // namespace haloport::detail
