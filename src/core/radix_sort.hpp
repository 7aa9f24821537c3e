// Sorting in place and in linear time, so that a set-up for ten times the entries costs ten times as much.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

namespace haloport::detail {

/// Sorts by `key(record)`, a `std::uint64_t`. Records with equal keys come in any order, unless all were
/// sorted.
template <class Record, class Key>
void radix_sort(std::span<Record> records, const Key& key) {
  constexpr std::size_t few = 64;
  if (std::ranges::is_sorted(records, {}, key)) return;
  if (records.size() <= few) return static_cast<void>(std::ranges::sort(records, {}, key));
  std::uint64_t differing = 0;
  for (const Record& record : records) differing |= key(record) ^ key(records[0]);
  const int shift = std::max(static_cast<int>(std::bit_width(differing)) - 8, 0);
  const auto digit_of = [&](const Record& record) { return key(record) >> shift & 255; };

  std::array<std::size_t, 256> next{};
  std::array<std::size_t, 256> ends{};
  for (const Record& record : records) ++ends[digit_of(record)];
  for (std::size_t digit = 1; digit < ends.size(); ++digit) ends[digit] += next[digit] = ends[digit - 1];
  for (std::size_t digit = 0, first = 0; digit < ends.size(); first = ends[digit++]) {
    // The swaps of one sweep do not depend on each other, so their cache misses overlap.
    while (next[digit] < ends[digit]) {
      for (std::size_t at = next[digit]; at < ends[digit]; ++at)
        std::swap(records[at], records[next[digit_of(records[at])]++]);
    }
    if (shift > 0) radix_sort(records.subspan(first, ends[digit] - first), key);
  }
}

}  // namespace haloport::detail
