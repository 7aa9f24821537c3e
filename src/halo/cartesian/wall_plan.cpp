// Constants and callbacks. Where two walls meet, the corner goes to the first of: a wall without a rule, a
// callback, a constant, a rule that copies. Between two callbacks or two constants, the later axis gets it.
#include "field/rules.hpp"
#include "halo/cartesian/halo_plan.hpp"

namespace haloport::detail {

namespace {

// Where on `other` a constant or a callback of `axis` writes.
Interval wall_extent(const FieldMap& field, const Index& here, Stencil stencil, Wall::Kind kind, int axis,
                     int other) {
  const AxisMap& map = field.along(other);
  if (stencil == Stencil::star) return map.frame(here[other]);
  const auto yields = [&](Side side) {
    const Wall::Kind theirs = map.wall(side).kind;
    return theirs == kind ? other < axis : theirs == Wall::Kind::constant;
  };
  const Interval mapped = map.mapped(here[other]);
  const Interval wanted = map.wanted(here[other]);
  return {yields(Side::low) ? wanted.start : mapped.start, yields(Side::high) ? wanted.stop : mapped.stop};
}

void add_constant(const FieldMap& field, const Wall& wall, const RunBox& box, HaloPlan& plan) {
  const Layout& layout = field.field().layout;
  const ElementType& element = field.field().element;
  for (const Interval& components : field.components()) {
    Transfer transfer = field.transfer(box, components, layout.nesting);
    // The source is a single cell. Strides never overlap, so the components' loop is the one with their
    // stride.
    transfer.from = components.start * transfer.element;
    for (Loop& loop : transfer.loops) {
      const bool within_cell =
          components.length() > 1 && loop.to == layout.stride(layout.axes()) * transfer.element;
      loop.from = within_cell ? transfer.element : 0;
    }
    plan.exchange.fills.push_back(
        {std::move(transfer), constant_cell(wall, element, layout.spec.components, "")});
  }
}

}  // namespace

void plan_walls(const FieldMap& field, const Index& here, Stencil stencil, HaloPlan& plan) {
  for (int axis = 0; axis < here.size(); ++axis) {
    for (const Side side : both_sides) {
      const Wall& wall = field.along(axis).wall(side);
      if (wall.kind != Wall::Kind::constant && wall.kind != Wall::Kind::callback) continue;
      RunBox runs{};
      LocalBox box;
      for (int other = 0; other < here.size(); ++other) {
        const Interval points = other == axis ? field.along(axis).beyond(here[axis], side)
                                              : wall_extent(field, here, stencil, wall.kind, axis, other);
        runs(other) = field.along(other).in_place(here[other], points);
        box.start.push_back(runs(other).to);
        box.stop.push_back(runs(other).to + points.length());
      }
      if (box.empty()) continue;
      if (wall.kind == Wall::Kind::constant) {
        add_constant(field, wall, runs, plan);
      } else {
        plan.calls.push_back({field.number(), axis, side, box});
      }
    }
  }
}

}  // namespace haloport::detail
