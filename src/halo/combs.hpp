// Which cells of one rank are which ghosts of another, along one axis.
#pragma once

#include "grid/decomposition.hpp"

#include <cstdint>
#include <vector>

namespace haloport::detail {

/// `teeth` runs of `length` cells, in the local indices of the source and of the target. A low and a high
/// ghost layer from one rank make one comb, so that a single loop copies both.
struct Comb {
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::int64_t length = 0;
  std::int64_t teeth = 1;
  std::int64_t from_step = 0;
  std::int64_t to_step = 0;
};

/// Cells that stay where they are.
inline Comb in_place(const Interval& cells) {
  return {.from = cells.start, .to = cells.start, .length = cells.length()};
}

struct AxisReach {
  std::int64_t low = 0;
  std::int64_t high = 0;
  std::int64_t period = 0;  ///< 0 between walls
};

/// The ghosts round `target` that hold cells of `source`, from low to high.
std::vector<Comb> ghost_combs(const Interval& source, const Interval& target, const AxisReach& reach);

/// The coordinates that own a cell within `width` of those of `coord`, which comes first.
std::vector<std::int64_t> coords_within(const AxisCuts& cuts, std::int64_t coord, std::int64_t width,
                                        bool periodic);

}  // namespace haloport::detail
