#include "core/hash.hpp"

#include <gtest/gtest.h>

namespace haloport::detail {
namespace {

// One step of the SplitMix64 generator, from the state before `seed`.
constexpr std::uint64_t split_mix(std::uint64_t seed) {
  for (const auto& [shift, factor] : {std::pair(30, 0xbf58476d1ce4e5b9), std::pair(27, 0x94d049bb133111eb)})
    seed = (seed ^ seed >> shift) * factor;
  return seed ^ seed >> 31;
}

// The inner numbers are FNV-1a's published ones. Only a hash that depends on nothing but its bytes is a
// constant.
TEST(Hash, IsFixedByItsDefinition) {
  static_assert(split_mix(0x9e3779b97f4a7c15) == 0xe220a8397b1dcdaf);
  constexpr std::uint64_t of_a_word = hash_of("foobar");
  EXPECT_EQ(of_a_word, split_mix(0x85944171f73967e8));
  EXPECT_EQ(hash_of("a"), split_mix(0xaf63dc4c8601ec8c));
  EXPECT_EQ(hash_of(""), split_mix(0xcbf29ce484222325));
}

}  // namespace
}  // namespace haloport::detail
