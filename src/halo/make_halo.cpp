// Making a plan: checking that the ranks agree, planning, and opening the edges.
#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "field/rules.hpp"
#include "grid/grid_state.hpp"
#include "halo/cartesian/halo_plan.hpp"
#include "halo/halo_spec.hpp"
#include "halo/halo_state.hpp"

#include <atomic>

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
  agreement.same(concat(which, "the values lie at"), staggering_text(spec), remedy);
  agreement.same(concat(which, "the walls and factors are"), rules_text(spec), remedy);
}

std::vector<PlannedField> planned_fields(Shapes shapes, std::span<const Nesting> wires) {
  std::vector<PlannedField> planned;
  for (const auto& shape : shapes) planned.push_back({shape->layout, shape->element, wires[planned.size()]});
  return planned;
}

void check_combinable(const FieldShape& field, const HaloSpec& spec, Reduction how, const std::string& who) {
  const ElementType& element = field.element;
  // The least of the negated is not the negated least.
  if (how != Reduction::sum && spec.corners == Corners::axis_by_axis && changes_sign(field.layout.spec))
    fail(who,
         " changes sign at a wall or on wrapping, so its min and max cannot go axis by axis; use "
         "Corners::direct");
  try {
    static_cast<void>(reducer_for({element}, how));
  } catch (const Error&) {
    fail(who, " holds ", element, ", which cannot be ", how == Reduction::sum ? "added" : "compared",
         "; use ", how == Reduction::sum ? "" : "real ",
         "numbers, with a component for each number in a cell");
  }
}

}  // namespace

HaloState::HaloState(const HaloSpec& spec, const FieldList& fields)
    : call_(spec.name.empty() ? "Halo" : concat("Halo ", quoted(spec.name))), storages_(fields.size()) {
  if (fields.size() == 0) fail(call_, ": the list of fields is empty; give at least one field");
  const Grid grid = fields[0].field->grid();
  transport::Group& group = group_of(grid.comm());
  take_fields(spec, fields, grid);
  despite_lack_of_memory(group, call_, [&] { prepare_exchanges(group, grid); });
}

void HaloState::prepare_exchanges(transport::Group& group, const Grid& grid) {
  counters_ = diagnosis::ProfileCounters::of(call_);
  const HaloPlan split = plan(spec_, Flow::to_ghosts);
  split_.emplace(group, split, Flow::to_ghosts, call_);
  for (const auto& [transfer, cell] : split.constants) constants_.push_back({Copy(transfer), cell});
  calls_ = split.calls;
  if (!calls_.empty()) given_.resize(shapes_.size());

  if (spec_.corners == Corners::automatic &&
      axis_by_axis_is_cheaper(Access::state(grid).decomposition, planned_fields(shapes_, wires_), spec_)) {
    HaloSpec in_stages = spec_;
    in_stages.corners = Corners::axis_by_axis;
    staged_.emplace(group, plan(in_stages, Flow::to_ghosts), Flow::to_ghosts, call_);
  }
}

void HaloState::take_fields(const HaloSpec& spec, const FieldList& fields, const Grid& grid) {
  transport::Group& group = group_of(grid.comm());
  Agreement agreement(group, call_);
  agreement.same_name(spec.name);
  agreement.attempt([&] {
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
    spec_ = checked_halo_spec(spec, shapes_, call_);
    agree_on_halo_spec(agreement, spec_);
  });
  agreement.settle();

  // Strides may order the axes differently on each rank; cells travel in the order of the first cell's owner.
  const auto from_first_owner = [&](auto values) {
    group.broadcast(std::as_writable_bytes(values), grid.owner(0), [&] { return agreement.waiting(); });
  };
  for (const auto& shape : shapes_) wires_.push_back(shape->layout.nesting);
  from_first_owner(std::span(wires_));
  static std::atomic<std::int64_t> plans = 0;
  number_ = ++plans;
  from_first_owner(std::span(&number_, 1));
}

HaloPlan HaloState::plan(const HaloSpec& spec, Flow flow) const {
  const Grid& grid = shapes_[0]->grid;
  return plan_halo(Access::state(grid).decomposition, grid.comm().rank(), planned_fields(shapes_, wires_),
                   spec, flow);
}

// Most plans never accumulate, so they open no edges for it.
void HaloState::prepare_sums(Reduction how) {
  const auto check = [&] {
    for (std::size_t i = 0; i < shapes_.size(); ++i)
      check_combinable(*shapes_[i], spec_, how, concat(call_, ": field ", i));
  };
  if (sums_) {
    check();
  } else {
    transport::Group& group = group_of(shapes_[0]->grid.comm());
    Agreement agreement(group, concat("Halo::accumulate", call_.substr(std::size("Halo") - 1)));
    agreement.attempt(check);
    agreement.same("the plan is number", number_,
                   "accumulate with new plans in the same order on every rank");
    agreement.same("the reduction is",
                   how == Reduction::sum   ? "sum"
                   : how == Reduction::min ? "min"
                                           : "max",
                   "give every rank the same");
    agreement.settle();
    std::optional<Schedule> sums;
    despite_lack_of_memory(
        group, call_, [&] { sums.emplace(group, plan(spec_, Flow::to_owners), Flow::to_owners, call_); });
    sums_ = std::move(sums);
  }
  sums_->combine_by(how_ = how);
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
  differs("values at", [](const FieldShape& shape) { return staggering_text(shape.layout.spec); });
  differs("the walls and factors", [](const FieldShape& shape) { return rules_text(shape.layout.spec); });
  differs("constants with the hash",
          [](const FieldShape& shape) { return concat(hash_of_rules(shape.layout.spec)); });
  differs("the strides", [&](const FieldShape& shape) { return strides(shape.layout); });
  fail(call_, ": field ", number, " belongs to a grid on other ranks; make a Halo for that grid");
}

}  // namespace haloport::detail
