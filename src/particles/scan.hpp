// Finding the particles that lie outside a box. This reads every position, and so is most of a migration's
// work.
#pragma once

#include "core/function_ref.hpp"
#include "particles/entries.hpp"

#include <array>

namespace haloport::detail {

/// From `low` up to, but without, `high`.
struct Range {
  double low = 0;
  double high = 0;
};
using Ranges = std::array<Range, max_axes>;

struct Outside {
  EntryIndex particle;
  std::uint32_t axes;  ///< a bit for each along which it lies outside
};

/// Gives `use` the particles that do not lie within the ranges, in ascending order. It gets some at a time,
/// while their positions are in the cache.
void for_each_outside(ParticleArrays positions, std::size_t count, std::span<const Range> ranges,
                      FunctionRef<void(std::span<const Outside>)> use);

}  // namespace haloport::detail
