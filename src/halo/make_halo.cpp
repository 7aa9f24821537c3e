// Making a plan: checking that the ranks agree, planning, and opening the edges.
#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "grid/grid_state.hpp"
#include "halo/halo_plan.hpp"
#include "halo/halo_state.hpp"

namespace haloport::detail {

namespace {

void agree_on_field(Agreement& agreement, const FieldShape& shape, const std::string& which) {
  constexpr std::string_view remedy = "give every rank the same FieldSpec";
  const FieldSpec& spec = shape.layout.spec;
  agreement.same(concat(which, "the element is"), shape.element, "give every rank the same element type");
  for (int axis = 0; axis < shape.layout.axes(); ++axis) {
    const std::int64_t low = spec.ghosts.low[axis];
    const std::int64_t high = spec.ghosts.high[axis];
    agreement.same(concat(which, "ghosts on axis ", axis, " are"),
                   low == high ? concat(low) : concat(low, " (low) and ", high, " (high)"), remedy, " wide");
  }
  agreement.same(concat(which, "components is"), spec.components, remedy);
  agreement.same(concat(which, "order is"), name_of(spec.order), remedy);
  agreement.same(concat(which, "component_order is"), name_of(spec.component_order), remedy);
}

}  // namespace

HaloState::HaloState(const HaloSpec& spec, const FieldList& fields)
    : call_(spec.name.empty() ? "Halo" : concat("Halo ", quoted(spec.name))), storages_(fields.size()) {
  if (fields.size() == 0) fail(call_, ": the list of fields is empty; give at least one field");
  const Grid grid = fields[0].field->grid();
  transport::Group& group = group_of(grid.comm());

  Agreement agreement(group, call_);
  agreement.attempt([&] {
    agreement.same("the stencil is", spec.stencil == Stencil::box ? "box" : "star",
                   "give every rank the same HaloSpec");
    agreement.same("the grid is", grid_text(grid), "give every rank a field of the same Grid");
    agreement.same("the number of fields is", fields.size(), "give every rank the same fields");
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const FieldShape& shape = Access::state(*fields[i].field);
      if (Access::state(shape.grid).fingerprint != Access::state(grid).fingerprint) {
        fail(call_, ": field ", i, " lives on ", grid_text(shape.grid), ", but field 0 on ", grid_text(grid),
             "; make a Halo for each grid");
      }
      agree_on_field(agreement, shape, fields.size() > 1 ? concat("field ", i, ": ") : "");
      shapes_.push_back(Access::pointer(*fields[i].field));
    }
  });
  agreement.settle();

  // Strides may order the axes differently on each rank; cells travel in the order of the first cell's owner.
  const Decomposition& decomposition = Access::state(grid).decomposition;
  std::vector<Nesting> wires;
  for (const auto& shape : shapes_) wires.push_back(shape->layout.nesting);
  group.broadcast(std::as_writable_bytes(std::span(wires)), grid.owner(0),
                  [&] { return agreement.waiting(); });
  std::vector<PlannedField> planned;
  for (const auto& shape : shapes_) {
    planned.push_back({shape->layout, static_cast<std::int64_t>(shape->element.size), wires[planned.size()]});
  }

  HaloPlan plan = plan_halo(decomposition, group.rank(), planned, spec.stencil);
  courier_ = Courier(group, plan.trades, call_);
  early_ = std::vector<Copy>(plan.early.begin(), plan.early.end());
  late_ = std::vector<Copy>(plan.late.begin(), plan.late.end());
  interior_ = plan.interior;
  rims_ = std::move(plan.rims);
}

void HaloState::refuse_field(std::size_t number, const FieldShape& given) const {
  const auto strides = [](const Layout& layout) {
    return concat(Index(std::span(layout.strides).first(static_cast<std::size_t>(layout.axes()))), " and ",
                  layout.stride(layout.axes()), " between components");
  };
  const auto differs = [&](std::string_view what, const auto& text) {
    if (text(given) == text(*shapes_[number])) return;
    fail(call_, ": field ", number, " has ", what, " ", text(given), ", but the plan was made for ",
         text(*shapes_[number]),
         "; give fields that are laid out like the plan's, in the same order, or make another Halo");
  };
  differs("the grid", [](const FieldShape& shape) { return grid_text(shape.grid); });
  differs("the element", [](const FieldShape& shape) { return concat(shape.element); });
  differs("low ghosts", [](const FieldShape& shape) { return concat(shape.layout.spec.ghosts.low); });
  differs("high ghosts", [](const FieldShape& shape) { return concat(shape.layout.spec.ghosts.high); });
  differs("components", [](const FieldShape& shape) { return concat(shape.layout.spec.components); });
  differs("the strides", [&](const FieldShape& shape) { return strides(shape.layout); });
  fail(call_, ": field ", number, " belongs to a grid on other ranks; make a Halo for that grid");
}

}  // namespace haloport::detail
