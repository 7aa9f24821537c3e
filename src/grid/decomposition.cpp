#include "grid/decomposition.hpp"

#include "core/checks.hpp"

#include <haloport/route.hpp>

#include <algorithm>

namespace haloport::detail {

std::int64_t AxisCuts::start(std::int64_t coord) const {
  if (!cuts_.empty()) return cuts_[static_cast<std::size_t>(coord)];
  return coord * (cells_ / ranks_) + std::min(coord, cells_ % ranks_);
}

std::int64_t AxisCuts::owner(std::int64_t cell) const {
  if (!cuts_.empty()) return std::ranges::upper_bound(cuts_, cell) - cuts_.begin() - 1;
  const std::int64_t small = cells_ / ranks_;
  const std::int64_t large_ranks = cells_ % ranks_;
  return cell < large_ranks * (small + 1) ? cell / (small + 1) : (cell - large_ranks) / small;
}

std::vector<std::int64_t> AxisCuts::list() const {
  std::vector<std::int64_t> all;
  for (std::int64_t coord = 0; coord <= ranks_; ++coord) all.push_back(start(coord));
  return all;
}

Index Decomposition::cells() const {
  Index all;
  for (const AxisCuts& axis : cuts) all.push_back(axis.cells());
  return all;
}

Box Decomposition::box_at(const Index& coords) const {
  Box box;
  for (int axis = 0; axis < coords.size(); ++axis) {
    const Interval interval = along(axis).owned(coords[axis]);
    box.start.push_back(interval.start);
    box.stop.push_back(interval.stop);
  }
  return box;
}

Box Decomposition::owned(int rank) const {
  if (const Index coords = map->coords(rank); !coords.empty()) return box_at(coords);
  const auto own = idle.find(rank);
  return own != idle.end() ? own->second : Box{Index::filled(axes(), 0), Index::filled(axes(), 0)};
}

int Decomposition::owner(const Index& cell) const {
  Index coords;
  for (int axis = 0; axis < axes(); ++axis) {
    const std::int64_t at = wrapped(cell[axis], along(axis).cells());
    if (at != cell[axis] && !map->periodic()[axis]) return no_rank;
    coords.push_back(along(axis).owner(at));
  }
  return map->rank_at(coords);
}

void check_cells(const Index& cells, std::string_view call) {
  if (std::ranges::min(cells) < 1) fail(call, ": cells is ", cells, "; give every axis at least 1 cell");
  if (checked_product(cells).value_or(most_cells + 1) > most_cells) {
    fail(call, ": ", shape_text(cells), " cells are more than 2^60; give a smaller grid");
  }
}

}  // namespace haloport::detail
