// Finding the particles that lie outside a box. This reads every position, and so is most of a migration's
// work.
#pragma once

#include "particles/entries.hpp"

#include <array>

namespace haloport::detail {

/// From `low` up to, but without, `high`.
struct Range {
  double low = 0;
  double high = 0;
};
using Ranges = std::array<Range, max_axes>;

/// Lists the particles that do not lie within the ranges, in ascending order, and returns their number.
/// `found` has room for all `count`.
std::size_t find_outside(ParticleArrays positions, std::size_t count, std::span<const Range> ranges,
                         EntryIndex* found);

}  // namespace haloport::detail
