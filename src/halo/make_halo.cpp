// Making a plan: checking that the ranks agree, planning, and opening the edges.
#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/settings.hpp"
#include "field/rules.hpp"
#include "grid/grid_state.hpp"
#include "halo/cartesian/halo_plan.hpp"
#include "halo/halo_spec.hpp"
#include "halo/halo_state.hpp"

#include <algorithm>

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
  if (shape.blocks.grid) agreement.same(concat(which, "the quantity is"), quantity_text(spec), remedy);
}

void check_no_callback(const FieldSpec& spec, const std::string& call, std::size_t number) {
  for (const Walls::OneSide* side : {&spec.walls.low, &spec.walls.high}) {
    if (std::ranges::count(side->rules, Wall::Kind::callback, &Wall::kind) > 0)
      fail(call, ": field ", number,
           " lies on a GPU, where a wall cannot have a callback; give it Wall::none(), and fill those ghosts "
           "with a kernel after the exchange");
  }
}

void check_combinable(const FieldShape& field, const HaloSpec& spec, Reduction how, const std::string& call,
                      std::size_t number) {
  const ElementType& element = field.element;
  // Stages would negate a minimum, which gives the maximum of the negated values.
  if (how != Reduction::sum && spec.corners == Corners::axis_by_axis && changes_sign(field.layout.spec))
    fail(call, ": field ", number,
         " changes sign at a wall or on wrapping, so its min and max cannot go axis by axis; use "
         "Corners::direct");
  if (how != Reduction::sum && spec.seam == Seam::average)
    fail(call, ": the transpose of a mean is a sum; for min and max, use Seam::copy or Seam::leave");
  try {
    static_cast<void>(reducer_for({element}, how));
  } catch (const Error&) {
    fail(call, ": field ", number, " holds ", element, ", which cannot be ",
         how == Reduction::sum ? "added" : "compared", "; use ", how == Reduction::sum ? "" : "real ",
         "numbers, with a component for each number in a cell");
  }
}

}  // namespace

HaloState::HaloState(const HaloSpec& spec, const FieldList& fields)
    : call_(spec.name.empty() ? "Halo" : concat("Halo ", quoted(spec.name))) {
  if (fields.size() == 0) fail(call_, ": the list of fields is empty; give at least one field");
  const FieldShape& first = Access::state(*fields[0].field);
  combines_ = first.map && Access::state(first.map).kind == IndexMapState::Kind::shared;
  arrays_a_field_ = array_count(first);
  storages_.resize(fields.size() * arrays_a_field_);
  take_fields(spec, fields, first);
  prepare_exchanges(group_of(first.comm()));
}

void HaloState::prepare_exchanges(transport::Group& group) {
  std::vector<Residence> of_arrays;
  for (const Residence& residence : residences_)
    of_arrays.insert(of_arrays.end(), arrays_a_field_, residence);
  executor_ = std::make_shared<Executor>(group, agree_on_memory(group, of_arrays, call_));
  std::vector<ExchangePlan> exchanges;
  ExchangePlan sums;  // only its sizes are needed now
  Agreement agreement(group, call_);
  agreement.attempt([&] {
    for (std::size_t i = 0; combines_ && i < shapes_.size(); ++i)
      check_combinable(*shapes_[i], spec_, Reduction::sum, call_, i);
    HaloPlan planned = plan(Flow::to_ghosts);
    exchanges.push_back(std::move(planned.exchange));
    if (planned.started) exchanges.push_back(std::move(*planned.started));
    exchanges.back().poisons = settings().poison && !combines_;
    exchange_overlap_ = std::move(planned.overlap);
    calls_ = std::move(planned.calls);
    if (!calls_.empty()) given_.resize(shapes_.size());
    distinct_.resize(storages_.size());
    const auto holds_numbers = [](const auto& shape) {
      return shape->element.kind != ElementType::Kind::opaque;
    };
    // Elsewhere than on a grid, an accumulation has the exchange's messages.
    if (shapes_[0]->grid && std::ranges::all_of(shapes_, holds_numbers))
      sums = plan(Flow::to_owners).exchange;
  });
  const std::vector<Executor::PlanPointer> compiled = executor_->prepare(exchanges, agreement, sums);
  blocking_ = compiled.front();
  started_ = compiled.back();
  if (combines_) sums_ = blocking_;
}

void HaloState::take_fields(const HaloSpec& spec, const FieldList& fields, const FieldShape& first) {
  Agreement agreement(group_of(first.comm()), call_);
  agreement.same_name(spec.name);
  agreement.attempt([&] {
    agreement.same("the grid is", first.domain_text(),
                   first.map ? "give every rank a field of the same IndexMap"
                             : "give every rank a field of the same Grid");
    agreement.same("the number of fields is", fields.size(), "give every rank the same fields");
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const FieldShape& shape = Access::state(*fields[i].field);
      if (shape.domain_fingerprint() != first.domain_fingerprint()) {
        fail(
            call_, ": field ", i, " lives on ", shape.domain_text(), ", but field 0 on ", first.domain_text(),
            !shape.grid || !first.grid ? "; make a Halo for each"
            : shape.grid.axes() == first.grid.axes()
                ? "; make a Halo for each grid"
                : "; to exchange columns with a plane, make them fields of the plane's grid whose components "
                  "are the levels");
      }
      agree_on_field(agreement, shape, fields.size() > 1 ? concat("field ", i, ": ") : "");
      residences_.push_back(fields[i].field->residence());
      if (residences_.back().memory == Memory::device) check_no_callback(shape.layout.spec, call_, i);
      shapes_.push_back(Access::pointer(*fields[i].field));
    }
    spec_ = checked_halo_spec(spec, shapes_, call_);
    agree_on_halo_spec(agreement, spec_);
  });
  agreement.settle();
  if (first.blocks.grid) {
    traffic_ = find_traffic(shapes_, spec_, agreement);
  } else {
    agree_on_wires(agreement);
  }
}

// Strides may order the axes differently on each rank. Cells travel in the order of the first cell's owner,
// and entries component by component, unless all ranks keep those together.
void HaloState::agree_on_wires(Agreement& agreement) {
  const auto waiting = [&] { return agreement.waiting(); };
  if (shapes_[0]->map) {
    for (const auto& shape : shapes_) together_.push_back(has_components_together(*shape) ? 1 : 0);
    return agreement.group().all_reduce_words(together_, Reduction::min, waiting);
  }
  for (const auto& shape : shapes_) wires_.push_back(shape->layout.nesting);
  agreement.group().broadcast(std::as_writable_bytes(std::span(wires_)), shapes_[0]->grid.owner(0), waiting);
}

std::int64_t HaloState::rings() const {
  return spec_.layers.low.empty() ? Access::state(shapes_[0]->map).rings : spec_.layers.low[0];
}

ExchangePlan HaloState::plan_on_map(Flow flow) const {
  const IndexMapState& map = Access::state(shapes_[0]->map);
  std::vector<ListedField> fields;
  for (std::size_t i = 0; i < shapes_.size(); ++i)
    fields.push_back({storage_of(*shapes_[i], i), {*shapes_[i], spec_.components, together_[i] != 0}});
  if (combines_) return plan_combination(map, map.comm.rank(), fields);
  ExchangePlan plan = plan_ghosts(map.lists, map.comm.rank(), fields, rings());
  plan.lends_arrays = !executor_->memory().has_devices();
  return flow == Flow::to_ghosts ? plan : reversed(std::move(plan));
}

HaloPlan HaloState::plan(Flow flow) const {
  if (shapes_[0]->map) return {plan_on_map(flow)};
  if (shapes_[0]->blocks.grid) return {plan_blocks(traffic_, shapes_, flow)};
  std::vector<PlannedField> fields;
  for (const auto& shape : shapes_) fields.push_back({shape->layout, shape->element, wires_[fields.size()]});
  const Grid& grid = shapes_[0]->grid;
  return plan_halo(Access::state(grid).decomposition, grid.comm().rank(), fields, spec_, flow,
                   executor_->memory().has_devices() ? Copies::independent : Copies::chained);
}

// Most plans never accumulate, so they compile nothing for it until they do.
void HaloState::prepare_sums(Reduction how) {
  for (std::size_t i = 0; i < shapes_.size(); ++i) check_combinable(*shapes_[i], spec_, how, call_, i);
  if (!sums_) {
    HaloPlan planned = plan(Flow::to_owners);
    sum_overlap_ = std::move(planned.overlap);
    sums_ = executor_->compile(planned.exchange, call_);
  }
  how_ = how;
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
  if (given.map && given.domain_fingerprint() != shapes_[number]->domain_fingerprint())
    fail(call_, ": field ", number, " lives on ", given.domain_text(), ", but the plan was made for ",
         shapes_[number]->domain_text(), "; make a Halo for each index map, also after a repartition");
  differs("the grid", [](const FieldShape& shape) { return shape.domain_text(); });
  differs("the element", [](const FieldShape& shape) { return concat(shape.element); });
  differs("low ghosts", [](const FieldShape& shape) { return concat(shape.layout.spec.ghosts.low); });
  differs("high ghosts", [](const FieldShape& shape) { return concat(shape.layout.spec.ghosts.high); });
  differs("components", [](const FieldShape& shape) { return concat(shape.layout.spec.components); });
  differs("values at", [](const FieldShape& shape) { return staggering_text(shape.layout.spec); });
  differs("the walls and factors", [](const FieldShape& shape) { return rules_text(shape.layout.spec); });
  differs("constants with the hash",
          [](const FieldShape& shape) { return concat(hash_of_rules(shape.layout.spec)); });
  differs("the quantity",
          [](const FieldShape& shape) { return shape.blocks.grid ? quantity_text(shape.layout.spec) : ""; });
  if (given.blocks.grid)
    fail(call_, ": the blocks of field ", number,
         " have other strides than the plan was made for; make another Halo");
  differs("the strides", [&](const FieldShape& shape) { return strides(shape.layout); });
  fail(call_, ": field ", number, " belongs to a grid on other ranks; make a Halo for that grid");
}

}  // namespace haloport::detail
