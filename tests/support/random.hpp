#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

namespace haloport::test {

/// Scrambles every bit of `value` into every other.
constexpr std::uint64_t mix(std::uint64_t value) {
  for (int round = 0; round < 3; ++round) value = (value ^ (value >> 31)) * 6364136223846793005U + 1;
  return value ^ (value >> 29);
}

/// The same numbers from a seed with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

  std::uint64_t bits() { return mix(++state_); }
  /// Both ends included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(std::int64_t n) { return between(1, n) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[bits() % choices.size()];
  }

  template <class List>
  void shuffle(List& list) {
    for (auto left = list.size(); left > 1; --left) std::swap(list[left - 1], list[bits() % left]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace haloport::test
