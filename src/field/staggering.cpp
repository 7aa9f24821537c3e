#include "field/staggering.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace haloport::detail {

Stagger::Stagger(const Decomposition& grid, const FieldSpec& spec, int axis)
    : cells(grid.along(axis).cells()),
      extra(spec.staggered[axis] ? 1 : 0),
      periodic(grid.map->periodic()[axis]),
      owns_high(spec.owned_face == Side::high) {}

bool is_staggered(const FieldSpec& spec) { return std::ranges::max(spec.staggered); }

bool staggered_alike(const FieldSpec& a, const FieldSpec& b) {
  return a.staggered == b.staggered && (a.owned_face == b.owned_face || !is_staggered(a));
}

std::string staggering_text(const FieldSpec& spec) {
  Index axes;
  for (int axis = 0; axis < spec.staggered.size(); ++axis) {
    if (spec.staggered[axis]) axes.push_back(axis);
  }
  if (axes.empty()) return "cell centres";
  return concat("the ", spec.owned_face == Side::low ? "low" : "high", " faces on axes ", axes);
}

Box owned_points(const Decomposition& grid, const FieldSpec& spec, const Box& cells) {
  Box points = cells;
  for (int axis = 0; axis < grid.axes() && !cells.empty(); ++axis) {
    const Stagger stagger(grid, spec, axis);
    points.start[axis] = stagger.cut(cells.start[axis]);
    points.stop[axis] = stagger.cut(cells.stop[axis]);
  }
  return points;
}

Index first_points(const Decomposition& grid, const FieldSpec& spec) {
  return owned_points(grid, spec, {Index::filled(grid.axes(), 0), grid.cells()}).start;
}

Decomposition decomposition_of_points(const Decomposition& grid, const FieldSpec& spec) {
  Decomposition points = grid;
  for (int axis = 0; axis < grid.axes(); ++axis) {
    if (!spec.staggered[axis]) continue;
    const Stagger stagger(grid, spec, axis);
    std::vector<std::int64_t> cuts = grid.along(axis).list();
    for (std::int64_t& cut : cuts) cut = stagger.cut(cut) - stagger.cut(0);
    points.cuts[static_cast<std::size_t>(axis)] = AxisCuts(std::move(cuts));
  }
  return points;
}

}  // namespace haloport::detail
