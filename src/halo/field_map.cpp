#include "halo/field_map.hpp"

#include "halo/rules.hpp"

#include <algorithm>
#include <span>

namespace haloport::detail {

std::vector<Block> blocks_from(const ByAxis<std::vector<Comb>>& combs, int axes, Stencil stencil) {
  std::vector<Block> blocks;
  Block block{};
  const auto extend = [&](const auto& self, int axis, bool moves, bool outside) -> void {
    if (axis == axes) {
      if (moves) blocks.push_back(block);
      return;
    }
    for (const Comb& comb : combs(axis)) {
      if (stencil == Stencil::star && outside && comb.outside) continue;
      block(axis) = comb;
      self(self, axis + 1, moves || comb.moves, outside || comb.outside);
    }
  };
  extend(extend, 0, false, false);
  return blocks;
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

void FieldMap::add_transfers(const Block& block, const Nesting& nesting,
                             std::vector<Transfer>& transfers) const {
  if (parity_ == Parity::both) return add_components(block, nesting, transfers);
  add_parity(block, 0, parity_ == Parity::odd ? 1 : 0, nesting, transfers);
}

// One colour of a block is half of the blocks that take every other point along each axis.
void FieldMap::add_parity(Block block, int axis, std::int64_t sum, const Nesting& nesting,
                          std::vector<Transfer>& transfers) const {
  if (axis == std::ssize(axes_)) {
    if (sum % 2 == 0) add_components(block, nesting, transfers);
    return;
  }
  const Comb whole = block(axis);
  const std::int64_t step = whole.alternates ? 2 : 1;
  for (std::int64_t first = 0; first < std::min(step, whole.length); ++first) {
    Comb& part = block(axis) = whole;
    part.from += first * whole.from_pitch;
    part.to += first;
    part.length = (whole.length - first + step - 1) / step;
    part.from_pitch *= step;
    part.to_pitch *= step;
    add_parity(block, axis + 1, sum + (whole.point & 1) + first, nesting, transfers);
  }
}

void FieldMap::add_components(const Block& block, const Nesting& nesting,
                              std::vector<Transfer>& transfers) const {
  const std::span<const Comb> combs = std::span(block).first(axes_.size());
  std::complex<double> factor = 1;
  bool signs_differ = false;
  for (const Comb& comb : combs) {
    if (comb.factor != 1.0) factor *= comb.factor;
    signs_differ |= comb.mirror != nullptr && comb.mirror->signs.size() > 1;
  }
  const auto sign = [&](std::int64_t component) {
    int product = 1;
    for (const Comb& comb : combs) product *= comb.mirror != nullptr ? sign_of(*comb.mirror, component) : 1;
    return product;
  };
  for (const Interval& chosen : components_) {
    for (Interval run{chosen.start, chosen.start}; run.stop < chosen.stop; run.start = run.stop) {
      if (!signs_differ) run.stop = chosen.stop;
      while (run.stop < chosen.stop && sign(run.stop) == sign(run.start)) ++run.stop;
      transfers.push_back(transfer(block, run, nesting));
      transfers.back().effect = {.number = field_->element, .factor = sign(run.start) < 0 ? -factor : factor};
    }
  }
}

Transfer FieldMap::transfer(const Block& block, const Interval& components, const Nesting& nesting) const {
  const Layout& layout = field_->layout;
  const auto element = static_cast<std::int64_t>(field_->element.size);
  Transfer result{
      .field = number_, .element = element, .from = layout.zero * element, .to = layout.zero * element};
  const Comb within_cell{.from = components.start, .to = components.start, .length = components.length()};
  for (const int axis : std::span(nesting).first(axes_.size() + 1)) {
    const std::int64_t stride = layout.stride(axis) * element;
    const Comb& comb = axis < layout.axes() ? block(axis) : within_cell;
    result.from += comb.from * stride;
    result.to += comb.to * stride;
    if (comb.teeth > 1) result.loops.push_back({comb.teeth, comb.from_step * stride, comb.to_step * stride});
    if (comb.length > 1)
      result.loops.push_back({comb.length, comb.from_pitch * stride, comb.to_pitch * stride});
  }
  return result;
}

bool factors_commute(const FieldSpec& spec) {
  return std::ranges::count_if(spec.factors, [](std::complex<double> f) { return f != 1.0 && f != -1.0; }) <=
         1;
}

}  // namespace haloport::detail
