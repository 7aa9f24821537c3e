// Cutting a set of vertices across an axis, at any count.
#pragma once

#include "placement/pattern.hpp"

#include <span>

namespace haloport::placement {

/// The axes in `order`, starting from its entry `first` and going round.
Index rotated(const Index& order, int first);

/// Orders of the axes worth trying: all for up to three, else their rotations. Axes of one rank come last.
Table<Index> axis_orders(const Index& ranks);

/// Partitions `vertices` at each of the ascending `cuts`, comparing coordinates lexicographically in `order`.
/// So a cut is flat, except for one step on each further axis.
void slice(const Index& ranks, std::span<int> vertices, const Index& order, std::span<const int> cuts);

/// As `slice` across `axis`, but a cut steps up and down about every `period` vertices along another axis. So
/// the part of a layer that lies before it is spread evenly, and not all at one end.
void slice_rippled(const Index& ranks, std::span<int> vertices, int axis, int along, int period,
                   std::span<const int> cuts);

/// The axes, sorted by the estimated cost of cutting `vertices` across each.
Index cheapest_cuts(const Pattern& pattern, std::span<const int> vertices);

/// The vertices from `first` up to `stop`.
inline std::span<int> part_of(std::span<int> vertices, int first, int stop) {
  return vertices.subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(stop - first));
}

}  // namespace haloport::placement
