#include "core/long_number.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>

namespace haloport::detail {

namespace long_number {

std::span<std::int64_t> carry(Words& words) noexcept {
  const auto is_used = [](std::int64_t digit) { return digit != 0; };
  const std::span all = std::span(words).first<digits>();
  auto first = std::ranges::find_if(all, is_used);
  if (first == all.end()) return all.first(0);
  auto last = std::find_if(all.rbegin(), all.rend(), is_used).base() - 1;
  std::int64_t carried = 0;
  auto digit = first;
  for (; digit + 1 < all.end() && (digit < last || std::abs(*digit + carried) > 0xffffffff); ++digit) {
    carried += *digit;
    *digit = carried & 0xffffffff;
    carried >>= 32;
  }
  *digit += carried;
  return {first, digit + 1};
}

namespace {

// The 64 bits from `position` up. The carries must have been propagated.
std::uint64_t bits_from(const Words& words, int position) {
  Wide window = 0;
  const auto first = static_cast<std::size_t>(position / 32);
  for (std::size_t i = std::min(first + 3, digits); i > first; --i)
    window = window << 32 | static_cast<std::uint64_t>(words[i - 1]);
  return static_cast<std::uint64_t>(window >> position % 32);
}

bool any_bit_below(const Words& words, int position) {
  const auto* const digit = words.data() + position / 32;
  return (*digit & ((std::int64_t{1} << position % 32) - 1)) != 0 ||
         std::any_of(words.data(), digit, [](std::int64_t d) { return d != 0; });
}

// Builds the bits as integers, so that no rounding mode or flushing of subnormals can touch them.
template <class T, class Bits>
T rounded(Words words) {
  using Limits = std::numeric_limits<T>;
  if (words[not_a_number] != 0 || (words[plus_infinity] != 0 && words[minus_infinity] != 0))
    return Limits::quiet_NaN();
  if (words[plus_infinity] != 0 || words[minus_infinity] != 0)
    return words[plus_infinity] != 0 ? Limits::infinity() : -Limits::infinity();

  std::span<std::int64_t> in_use = carry(words);
  const bool negative = !in_use.empty() && in_use.back() < 0;
  if (negative) {
    for (std::int64_t& digit : in_use) digit = -digit;
    in_use = carry(words);
  }
  std::size_t used = static_cast<std::size_t>(in_use.data() - words.data()) + in_use.size();
  while (used > 0 && words[used - 1] == 0) --used;
  if (used == 0) return words[minus_zero] != 0 && words[other_term] == 0 ? -T{0} : T{0};

  const int width =
      32 * static_cast<int>(used - 1) + 64 - std::countl_zero(static_cast<std::uint64_t>(words[used - 1]));
  constexpr int subnormal_unit = Limits::min_exponent - Limits::digits - lowest_exponent;
  const int unit = std::max(width - Limits::digits, subnormal_unit);
  std::uint64_t mantissa = bits_from(words, unit);
  if ((bits_from(words, unit - 1) & 1) != 0 && ((mantissa & 1) != 0 || any_bit_below(words, unit - 1)))
    ++mantissa;

  // The mantissa's leading bit, and a carry out of it, add to the exponent.
  const Wide magnitude = (static_cast<Wide>(unit - subnormal_unit) << (Limits::digits - 1)) + mantissa;
  const T result =
      std::bit_cast<T>(static_cast<Bits>(std::min<Wide>(magnitude, std::bit_cast<Bits>(Limits::infinity()))));
  return negative ? -result : result;
}

}  // namespace
}  // namespace long_number

void Accumulator::round(const Words& words, double& result) {
  result = long_number::rounded<double, std::uint64_t>(words);
}

void Accumulator::round(const Words& words, float& result) {
  result = long_number::rounded<float, std::uint32_t>(words);
}

}  // namespace haloport::detail
