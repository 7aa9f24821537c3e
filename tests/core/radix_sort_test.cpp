#include "core/radix_sort.hpp"

#include "support/random.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace haloport::test {
namespace {

TEST(RadixSort, AgreesWithTheStandardSortWhicheverBitsDiffer) {
  Random random(1);
  for (const std::uint64_t mask : {~std::uint64_t{0}, std::uint64_t{3}, std::uint64_t{0xC00000000003F001}}) {
    for (const std::size_t size : {0U, 64U, 65U, 30'000U}) {
      std::vector<std::uint64_t> numbers(size);
      for (std::uint64_t& number : numbers) number = random.bits() & mask;
      std::vector<std::uint64_t> wanted = numbers;
      std::ranges::sort(wanted);
      detail::radix_sort(std::span(numbers), std::identity());
      EXPECT_TRUE(numbers == wanted) << mask << ", " << size;
    }
  }
}

}  // namespace
}  // namespace haloport::test
