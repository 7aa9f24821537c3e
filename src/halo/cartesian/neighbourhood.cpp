#include "halo/cartesian/neighbourhood.hpp"

#include "core/reversed.hpp"
#include "field/rules.hpp"

#include <algorithm>

namespace haloport::detail {

// The shared faces of a staggered field have corners under any stencil.
Neighbourhood::Neighbourhood(const Decomposition& decomposition, const Index& coords,
                             std::span<const FieldMap> fields, Stencil stencil)
    : grid(decomposition), here(coords), corners_(stencil == Stencil::box) {
  for (const FieldMap& field : fields) corners_ |= is_staggered(field.field().layout.spec);
  for (const std::int64_t number : fastest_first(fields.front().field().wire, grid.axes())) {
    const auto axis = static_cast<int>(number);
    std::int64_t reach = 0;
    for (const FieldMap& field : fields)
      reach = std::max({reach, field.along(axis).reach(Side::low), field.along(axis).reach(Side::high)});
    if (reach > 0) reaching.push_back(axis);
    near_(axis) = coords_within(grid.along(axis), here[axis], reach, grid.map->periodic()[axis]);
  }
}

std::vector<Index> Neighbourhood::peers(const Index& axes) const {
  std::vector<Index> all{here};
  for (const std::int64_t number : axes) {
    const auto axis = static_cast<int>(number);
    const std::size_t bases = corners_ ? all.size() : 1;
    for (std::size_t base = 0; base < bases; ++base) {
      for (const std::int64_t coord : along(axis).subspan(1)) {
        Index peer = all[base];
        peer[axis] = coord;
        all.push_back(peer);
      }
    }
  }
  all.erase(all.begin());
  std::ranges::sort(all, std::ranges::lexicographical_compare);
  return all;
}

std::string Neighbourhood::label_of(const Index& peer) const {
  std::string text;
  for (int axis = 0; axis < grid.axes(); ++axis) {
    const std::int64_t step = peer[axis] - here[axis];
    if (step == 0) continue;
    const std::int64_t past_half =
        grid.map->periodic()[axis] ? 2 * std::abs(step) - grid.map->ranks()[axis] : -1;
    const char* const side = past_half == 0                  ? "both sides"
                             : (step > 0) == (past_half < 0) ? "high side"
                                                             : "low side";
    text.append(text.empty() ? "" : " and ").append(side).append(" of axis ").append(std::to_string(axis));
  }
  return text;
}

Index fastest_first(const Nesting& nesting, int axes) {
  Index order;
  for (const int axis : reversed(std::span(nesting).first(static_cast<std::size_t>(axes) + 1))) {
    if (axis < axes) order.push_back(axis);
  }
  return order;
}

}  // namespace haloport::detail
