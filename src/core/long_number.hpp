// A fixed-point number wide enough for any sum of products of doubles.
#pragma once

#include <haloport/exact_sum.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace haloport::detail::long_number {

__extension__ using Wide = unsigned __int128;
using Words = Accumulator::Words;

/// Bit 0 is the square of the least subnormal.
inline constexpr int lowest_exponent = -2148;

/// Each digit holds 32 bits, and has room for the carries of 2^30 additions.
inline constexpr std::size_t digits = 137;
inline constexpr std::int64_t most_additions = std::int64_t{1} << 30;

/// The words after the digits are flags for special terms. A sum is -0 only if all its terms are.
enum Special : std::size_t { not_a_number = digits, plus_infinity, minus_infinity, minus_zero, other_term };
static_assert(other_term + 1 == Words().size());

/// Adds or subtracts `magnitude`, shifted left by `position` bits.
inline void add(Words& words, Wide magnitude, unsigned position, bool negative) noexcept {
  std::size_t digit = position / 32;
  const std::int64_t sign = negative ? -1 : 1;
  words[digit] += sign * (static_cast<std::uint32_t>(magnitude) << position % 32);
  for (magnitude >>= 32 - position % 32; magnitude != 0; magnitude >>= 32)
    words[++digit] += sign * static_cast<std::uint32_t>(magnitude);
}

/// Moves the carries up, and returns the digits outside which all are 0. Each of those is from 0 to 2^32 - 1,
/// but for the last, which has the sign.
std::span<std::int64_t> carry(Words& words) noexcept;

}  // namespace haloport::detail::long_number
