#include "pack/slicer.hpp"

#include "pack/copy.hpp"
#include "support/random.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace haloport::detail {
namespace {

// The offsets of the elements' sources, in the order of the loops.
std::vector<std::int64_t> sources_of(const Transfer& transfer) {
  std::vector<std::int64_t> offsets{transfer.from};
  for (const Loop& loop : transfer.loops) {
    std::vector<std::int64_t> longer;
    for (const std::int64_t offset : offsets) {
      for (std::int64_t step = 0; step < loop.count; ++step) longer.push_back(offset + step * loop.from);
    }
    offsets = longer;
  }
  return offsets;
}

TEST(Slicer, SlicesKeepTheLimitAndPackEveryElementInOrder) {
  test::Random random(2);
  std::vector<std::byte> source(20000);
  std::ranges::generate(source, [&] { return static_cast<std::byte>(random.bits()); });
  for (int round = 0; round < 3000; ++round) {
    Transfer transfer{.element = random.pick({1, 3, 8}), .from = 10000};
    for (auto left = random.between(0, 4); left > 0; --left)
      transfer.loops.push_back({random.between(1, 7), random.between(-40, 40) * transfer.element, 0});
    std::vector<std::byte> expected;
    for (const std::int64_t offset : sources_of(transfer))
      expected.insert(expected.end(), source.begin() + offset, source.begin() + offset + transfer.element);

    const std::int64_t limit = random.between(1, 1 + transfer.bytes());
    const SlicedCopy<Copy> slices(packed(transfer), Slicer(packed(transfer), limit));
    std::vector<std::byte> dense(expected.size());
    std::int64_t next = 0;
    for (std::int64_t index = 0; index < slices.count(); ++index) {
      const Slice slice = slices[index];
      ASSERT_EQ(slice.to, next);
      ASSERT_LE(slice.bytes, std::max(limit, transfer.element));
      slices.copy_of(slice)(source.data() + slice.from, dense.data() + slice.to);
      next += slice.bytes;
    }
    ASSERT_EQ(next, transfer.bytes());
    ASSERT_EQ(dense, expected) << "round " << round;
  }
}

}  // namespace
}  // namespace haloport::detail
