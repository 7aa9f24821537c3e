#include "halo/cartesian/field_map.hpp"

#include "field/rules.hpp"

#include <algorithm>
#include <span>

namespace haloport::detail {

std::vector<RunBox> boxes_from(const ByAxis<std::vector<AxisRuns>>& run_lists, int axes, Stencil stencil) {
  std::vector<RunBox> boxes;
  RunBox box{};
  const auto extend = [&](const auto& self, int axis, bool moves, bool outside) -> void {
    if (axis == axes) {
      if (moves) boxes.push_back(box);
      return;
    }
    for (const AxisRuns& runs : run_lists(axis)) {
      if (stencil == Stencil::star && outside && runs.outside) continue;
      box(axis) = runs;
      self(self, axis + 1, moves || runs.moves, outside || runs.outside);
    }
  };
  extend(extend, 0, false, false);
  return boxes;
}

FieldMap::FieldMap(const Decomposition& grid, const PlannedField& field, std::size_t number,
                   const HaloSpec& halo, bool carry)
    : field_(&field), number_(number), parity_(halo.parity) {
  for (int axis = 0; axis < grid.axes(); ++axis)
    axes_.emplace_back(grid, field.layout.spec, halo, axis, carry);
  if (halo.components.empty()) components_.push_back({0, field.layout.spec.components});
  for (const std::int64_t component : halo.components) {
    if (components_.empty() || components_.back().stop != component)
      components_.push_back({component, component});
    ++components_.back().stop;
  }
}

void FieldMap::add_transfers(const RunBox& box, const Nesting& nesting,
                             std::vector<Transfer>& transfers) const {
  if (parity_ == Parity::both) return add_components(box, nesting, transfers);
  add_parity(box, 0, parity_ == Parity::odd ? 1 : 0, nesting, transfers);
}

// A box splits into boxes that take every other point along each axis. Half of those have one parity.
void FieldMap::add_parity(RunBox box, int axis, std::int64_t sum, const Nesting& nesting,
                          std::vector<Transfer>& transfers) const {
  if (axis == std::ssize(axes_)) {
    if (sum % 2 == 0) add_components(box, nesting, transfers);
    return;
  }
  const AxisRuns whole = box(axis);
  const std::int64_t step = whole.alternates ? 2 : 1;
  for (std::int64_t first = 0; first < std::min(step, whole.length); ++first) {
    AxisRuns& part = box(axis) = whole;
    part.from += first * whole.from_pitch;
    part.to += first;
    part.length = (whole.length - first + step - 1) / step;
    part.from_pitch *= step;
    part.to_pitch *= step;
    add_parity(box, axis + 1, sum + (whole.point & 1) + first, nesting, transfers);
  }
}

void FieldMap::add_components(const RunBox& box, const Nesting& nesting,
                              std::vector<Transfer>& transfers) const {
  const std::span<const AxisRuns> run_lists = std::span(box).first(axes_.size());
  std::complex<double> factor = 1;
  bool signs_differ = false;
  for (const AxisRuns& runs : run_lists) {
    if (runs.factor != 1.0) factor *= runs.factor;
    signs_differ |= runs.mirror != nullptr && runs.mirror->signs.size() > 1;
  }
  const auto sign = [&](std::int64_t component) {
    int product = 1;
    for (const AxisRuns& runs : run_lists)
      product *= runs.mirror != nullptr ? sign_of(*runs.mirror, component) : 1;
    return product;
  };
  for (const Interval& chosen : components_) {
    for (Interval run{chosen.start, chosen.start}; run.stop < chosen.stop; run.start = run.stop) {
      if (!signs_differ) run.stop = chosen.stop;
      while (run.stop < chosen.stop && sign(run.stop) == sign(run.start)) ++run.stop;
      transfers.push_back(transfer(box, run, nesting));
      transfers.back().effect = {.number = field_->element, .factor = sign(run.start) < 0 ? -factor : factor};
    }
  }
}

Transfer FieldMap::transfer(const RunBox& box, const Interval& components, const Nesting& nesting) const {
  const Layout& layout = field_->layout;
  const auto element = static_cast<std::int64_t>(field_->element.size);
  Transfer result{.from_array = number_,
                  .to_array = number_,
                  .element = element,
                  .from = layout.zero * element,
                  .to = layout.zero * element};
  const AxisRuns within_cell{.from = components.start, .to = components.start, .length = components.length()};
  for (const int axis : std::span(nesting).first(axes_.size() + 1)) {
    const std::int64_t stride = layout.stride(axis) * element;
    const AxisRuns& runs = axis < layout.axes() ? box(axis) : within_cell;
    result.from += runs.from * stride;
    result.to += runs.to * stride;
    if (runs.repeats > 1)
      result.loops.push_back({runs.repeats, runs.from_step * stride, runs.to_step * stride});
    if (runs.length > 1)
      result.loops.push_back({runs.length, runs.from_pitch * stride, runs.to_pitch * stride});
  }
  return result;
}

bool factors_commute(const FieldSpec& spec) {
  return std::ranges::count_if(spec.factors, [](std::complex<double> f) { return f != 1.0 && f != -1.0; }) <=
         1;
}

}  // namespace haloport::detail
