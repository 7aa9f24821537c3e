#include "pack/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>

namespace haloport::detail {

namespace {

// Whether some steps of the levels, the longest stride first, add up to `wanted`. `reach` is the sum of all.
bool reaches(std::span<const Level> levels, std::int64_t wanted, std::int64_t reach, int& budget) noexcept {
  if (wanted < 0 || wanted > reach) return false;
  if (levels.empty() || --budget < 0) return true;
  const auto [stride, count] = levels.front();
  const std::int64_t rest = reach - stride * (count - 1);
  for (std::int64_t step = std::min(count - 1, wanted / stride); step >= 0 && wanted - step * stride <= rest;
       --step) {
    if (reaches(levels.subspan(1), wanted - step * stride, rest, budget)) return true;
  }
  return false;
}

}  // namespace

// A shared byte is a solution of: the steps in `a` - the steps in `b` = `distance`. Counting the steps of
// negative terms backwards makes all terms positive, and equal strides then merge.
bool may_overlap(std::span<const Level> a, std::span<const Level> b, std::int64_t distance) noexcept {
  std::array<Level, 32> levels;
  Level* end = levels.data();
  std::int64_t reach = 0;
  for (const auto& [block, sign] : {std::pair(a, 1), std::pair(b, -1)}) {
    for (const auto& [stride, count] : block) {
      if (stride == 0 || count < 2) continue;
      if (sign * stride < 0) distance += std::abs(stride) * (count - 1);
      reach += std::abs(stride) * (count - 1);
      Level* const same = std::ranges::find(levels.data(), end, std::abs(stride), &Level::stride);
      if (same == end) *end++ = {std::abs(stride), 1};
      same->count += count - 1;
    }
  }
  if (distance < 0 || distance > reach) return false;
  std::ranges::sort(levels.data(), end, std::greater(), &Level::stride);
  int budget = 10'000;
  return reaches({levels.data(), end}, distance, reach, budget);
}

}  // namespace haloport::detail
