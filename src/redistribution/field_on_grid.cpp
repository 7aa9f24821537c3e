#include "redistribution/field_on_grid.hpp"

#include "comm/comm_state.hpp"
#include "field/block_points.hpp"
#include "field/staggering.hpp"
#include "redistribution/id_order.hpp"

namespace haloport::detail {

namespace {

// In slabs across the longest axis. It sets the spec's staggering to match.
Grid grid_of_tiles(const FieldShape& field, FieldSpec& spec) {
  const DomainState& domain = Access::state(field.blocks.grid.domain());
  const bool tiled = domain.tiles.size() > 1;
  if (domain.axes() == max_axes && tiled)
    fail("Field: several tiles of ", max_axes, " axes leave no axis for the tiles of a whole array");
  Index cells = tiled ? Index{domain.tiles.size()} : Index{};
  PerAxis<bool> periodic = spec.staggered = tiled ? PerAxis<bool>{false} : PerAxis<bool>{};
  for (int axis = 0; axis < domain.axes(); ++axis) {
    cells.push_back(domain.most_cells[axis]);
    periodic.push_back(domain.all_periodic[axis]);
    spec.staggered.push_back(field.layout.spec.staggered[axis]);
  }
  const auto longest = static_cast<int>(std::ranges::max_element(cells) - cells.begin());
  const Interval own = AxisCuts(cells[longest], field.comm().size()).owned(field.comm().rank());
  Box slab{Index::filled(cells.size(), 0), cells};
  slab.start[longest] = own.start;
  slab.stop[longest] = own.stop;
  return Grid::from_owned(field.comm(), slab, periodic);
}

}  // namespace

FieldOnGrid::FieldOnGrid(const ArrayRef& array, const FieldShape& shape, std::string call)
    : array_(array), shape_(&shape), call_(std::move(call)) {
  const FieldSpec& given = shape.layout.spec;
  FieldSpec spec{.components = given.components, .owned_face = given.owned_face, .missing = given.missing};
  Agreement agreement(group_of(shape.comm()), call_);
  agreement.same("the field lives on", shape.domain_text(), "give every rank the same field");
  agreement.same("the element is", shape.element, "give every rank the same element type");
  agreement.same("components is", spec.components, "give every rank the same FieldSpec");
  agreement.same("the values lie at", staggering_text(given), "give every rank the same FieldSpec");
  agreement.settle();
  const Grid grid = shape.map ? line_of_ids(shape, agreement) : grid_of_tiles(shape, spec);
  agreement.attempt([&] {
    const std::int64_t count = storage_size(grid, spec);
    elements_.reset(allocate_elements(shape.element, count));
    copy_ = AnyField(grid, shape.element, elements_.get(), static_cast<std::size_t>(count), spec);
  });
  agreement.settle();
}

void FieldOnGrid::move(bool loading) const {
  if (shape_->map) return move_by_id(array_, *shape_, copy_, loading, call_);
  redistribute_once(loading ? array_ : cells(), loading ? cells() : array_, {}, call_.c_str());
}

}  // namespace haloport::detail
