#include "halo/options_reference.hpp"

#include "support/random.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace haloport::test {

namespace {

using Kind = Wall::Kind;

template <class Visit>
void with_parts(const ElementType& type, const Visit& visit) {
  if (type == element_type<std::int32_t>) return visit(std::array<std::int32_t, 2>{});
  if (type == element_type<std::int64_t>) return visit(std::array<std::int64_t, 2>{});
  if (type.alignment == alignof(float)) return visit(std::array<float, 2>{});
  visit(std::array<double, 2>{});
}

double callback_value(const Index& at, std::int64_t component, int axis, bool high) {
  return static_cast<double>(std::accumulate(at.begin(), at.end(), component) + 100L * axis +
                             (high ? 5000 : 3000));
}

void call_back(const AnyField& field, const LocalBox& box, int axis, Side side) {
  for (const LocalIndex& cell : box) {
    std::int64_t offset = 0;
    for (int a = 0; a < cell.size(); ++a) offset += (cell[a] + field.spec().ghosts.low[a]) * field.stride(a);
    for (std::int64_t c = 0; c < field.components(); ++c, offset += field.component_stride()) {
      write_exact(
          field.element(), callback_value(field.grid().to_global(cell), c, axis, side == Side::high),
          static_cast<std::byte*>(field.data()) + static_cast<std::size_t>(offset) * field.element().size);
    }
  }
}

Wall random_wall(Random& random, const ElementType& element, std::int64_t components, bool mirror_fits) {
  std::vector<int> list(random.one_in(2) ? 1 : static_cast<std::size_t>(components));
  switch (random.between(0, mirror_fits ? 7 : 4)) {
    case 0: return Wall::none();
    case 1: return Wall::edge();
    case 2: return Wall::carried();
    case 3: return {.kind = Kind::callback, .element = element, .call = call_back};
    case 4:
      for (int& value : list) value = static_cast<int>(random.between(1000, 2000));
      return Wall::constant(list);
    default:
      for (int& sign : list) sign = random.pick({1, -1});
      return Wall::mirror(list);
  }
}

void add_random_rules(Random& random, const GridSpec& grid, const ElementType& element, FieldSpec& spec) {
  const bool staggered = random.one_in(2);
  const bool twisted = random.one_in(2);
  bool may_double =
      element.alignment == 8 && element.kind != ElementType::Kind::signed_integer;  // stays exact
  spec.owned_face = random.pick({Side::low, Side::high});
  for (int axis = 0; axis < grid.cells.size(); ++axis) {
    spec.staggered.push_back(staggered && random.one_in(2));
    const auto wall = [&](const Index& widths) {
      if (grid.periodic[axis]) return Wall::none();
      Wall rule = random_wall(random, element, spec.components, widths[axis] <= grid.cells[axis]);
      if (!spec.staggered[axis] && widths[axis] < grid.cells[axis] && random.one_in(2))
        rule.about = Wall::About::centre;
      return rule;
    };
    spec.walls.low.rules.push_back(wall(spec.ghosts.low));
    spec.walls.high.rules.push_back(wall(spec.ghosts.high));
    Exact factor = random.pick({1, -1});
    if (element.kind == ElementType::Kind::complex && random.one_in(2)) factor *= Exact(0, 1);
    if (random.one_in(3) && std::exchange(may_double, false)) factor *= 2;
    spec.factors.push_back(twisted && grid.periodic[axis] ? factor : 1);
  }
}

void choose_a_part(Random& random, OptionsCase& problem) {
  HaloSpec& halo = problem.halo;
  const GridSpec& grid = problem.base.grid;
  const bool some_axes = random.one_in(3);
  const bool some_layers = random.one_in(3);
  for (int axis = grid.cells.size() - 1; axis >= 0; --axis) {
    if (some_axes && random.one_in(2)) halo.axes.push_back(axis);
  }
  for (int axis = 0; axis < grid.cells.size(); ++axis) {
    for (const auto side : {&Ghosts::low, &Ghosts::high}) {
      std::int64_t widest = 0;
      for (const FieldCase& field : problem.base.fields)
        widest = std::max(widest, (field.spec.ghosts.*side)[axis]);
      (halo.layers.*side).push_back(some_layers ? random.between(0, widest) : widest);
    }
  }
  if (random.one_in(5)) halo.sides = random.pick({Sides::low, Sides::high});
  std::int64_t fewest = 3;
  for (const FieldCase& field : problem.base.fields) fewest = std::min(fewest, field.spec.components);
  if (fewest > 1 && random.one_in(2)) halo.components = {fewest - 1};
  if (fewest > 2 && !halo.components.empty()) halo.components.push_back(random.between(0, 1));
}

}  // namespace

void write_exact(const ElementType& type, Exact value, std::byte* bytes) {
  with_parts(type, [&]<class T>(std::array<T, 2> parts) {
    parts = {static_cast<T>(value.real()), static_cast<T>(value.imag())};
    std::memcpy(bytes, parts.data(), type.size);
  });
}

Exact read_exact(const ElementType& type, const std::byte* bytes) {
  Exact value;
  with_parts(type, [&](auto parts) {
    std::memcpy(parts.data(), bytes, type.size);
    value = {static_cast<double>(parts[0]), static_cast<double>(parts[1])};
  });
  return value;
}

OptionsCase random_options_case(std::uint64_t seed, int ranks, std::int64_t cells) {
  Random random(~seed);
  OptionsCase problem{.base = random_halo_case(seed, ranks, cells), .elements = {}, .halo = {}};
  GridSpec& grid = problem.base.grid;
  problem.halo.stencil = problem.base.stencil;
  if (random.one_in(4)) problem.halo.parity = random.pick({Parity::even, Parity::odd});
  for (int axis = 0; axis < grid.cells.size(); ++axis) {
    if (random.one_in(4) || (problem.halo.parity != Parity::both && grid.cells[axis] % 2 == 1))
      grid.periodic[axis] = false;
  }
  for (FieldCase& field : problem.base.fields) {
    problem.elements.push_back(random.pick({element_type<std::int32_t>, element_type<std::int64_t>,
                                            element_type<float>, element_type<double>, element_type<double>,
                                            element_type<std::complex<float>>, element_type<Exact>}));
    add_random_rules(random, grid, problem.elements.back(), field.spec);
  }
  choose_a_part(random, problem);
  return problem;
}

OptionsReference::OptionsReference(const OptionsCase& problem, std::size_t field, std::vector<Box> cells)
    : problem_(&problem), spec_(&problem.base.fields[field].spec), field_(field), cells_(std::move(cells)) {
  for (const Box& box : cells_) owned_.push_back(points_of(box));
  domain_ = points_of({Index::filled(cells_[0].axes(), 0), problem.base.grid.cells});
}

Box OptionsReference::points_of(const Box& cells) const {
  const GridSpec& grid = problem_->base.grid;
  Box points = cells;
  for (int axis = 0; axis < cells.axes() && !cells.empty(); ++axis) {
    if (!spec_->staggered[axis]) continue;
    const bool high = spec_->owned_face == Side::high;
    const bool walls = !grid.periodic[axis];
    points.start[axis] += high && !(walls && cells.start[axis] == 0) ? 1 : 0;
    points.stop[axis] += high || (walls && cells.stop[axis] == grid.cells[axis]) ? 1 : 0;
  }
  return points;
}

Exact OptionsReference::before(std::size_t rank, const Index& at, std::int64_t component) const {
  std::uint64_t bits = mix(rank * 100 + field_ * 10 + static_cast<std::uint64_t>(component));
  for (const std::int64_t index : at) bits = mix(bits + static_cast<std::uint64_t>(index));
  const bool complex = problem_->elements[field_].kind == ElementType::Kind::complex;
  return {static_cast<double>(bits % 999) - 499, complex ? static_cast<double>(bits >> 56) : 0};
}

const Wall* OptionsReference::wall_before(int axis, std::int64_t index) const {
  if (problem_->base.grid.periodic[axis] || (index >= 0 && index < domain_.stop[axis])) return nullptr;
  return &(index < 0 ? spec_->walls.low : spec_->walls.high).rules[static_cast<std::size_t>(axis)];
}

// Whether a ghost keeps its index on this axis, whatever it is.
bool OptionsReference::stays(int axis) const {
  const Index& chosen = problem_->halo.axes;
  return !chosen.empty() && std::ranges::count(chosen, axis) == 0;
}

bool OptionsReference::is_asked_for(std::size_t rank, const Index& at, bool carry) const {
  const HaloSpec& halo = problem_->halo;
  const Box& own = owned_[rank];
  bool moves = false;
  int ghost_axes = 0;
  for (int axis = 0; axis < at.size(); ++axis) {
    if (at[axis] >= own.start[axis] && at[axis] < own.stop[axis]) continue;
    const bool low = at[axis] < own.start[axis];
    const std::int64_t layer = low ? cells_[rank].start[axis] - at[axis]
                                   : at[axis] - cells_[rank].stop[axis] + (spec_->staggered[axis] ? 0 : 1);
    const std::int64_t layers = (low ? halo.layers.low : halo.layers.high)[axis];
    if (stays(axis) && halo.stencil == Stencil::box && layers > 0 && layer <= layers) continue;
    if (stays(axis) || layer > layers || halo.sides == (low ? Sides::high : Sides::low)) return false;
    const Wall* const wall = wall_before(axis, at[axis]);
    const bool carried = wall != nullptr && wall->kind == Kind::carried;
    if (wall != nullptr && (wall->kind == Kind::none || (carried && !carry))) return false;
    if (carried && (low ? own.start[axis] == 0 : own.stop[axis] == domain_.stop[axis])) continue;
    moves = true;
    ghost_axes += layer > 0 ? 1 : 0;
  }
  return moves && !own.empty() && (halo.stencil == Stencil::box || ghost_axes <= 1);
}

std::optional<OptionsReference::Source> OptionsReference::source(std::size_t rank, const Index& at,
                                                                 std::int64_t component, bool carry) const {
  if (!is_asked_for(rank, at, carry)) return std::nullopt;
  const HaloSpec& halo = problem_->halo;
  const auto entry = [&](std::size_t size) { return size == 1 ? 0 : static_cast<std::size_t>(component); };
  Source result{.point = at};
  std::optional<Exact> called;
  std::int64_t colour = 0;
  for (int axis = 0; axis < at.size(); ++axis) {
    std::int64_t index = at[axis];
    const std::int64_t last = domain_.stop[axis] - 1;
    const Wall* const wall = wall_before(axis, index);
    Exact factor = 1;
    if (wall == nullptr) {
      const Exact each = spec_->factors[static_cast<std::size_t>(axis)];
      for (; index > last; index -= domain_.extent(axis)) factor *= each;
      for (; index < domain_.start[axis]; index += domain_.extent(axis)) factor /= each;
    } else if (wall->kind == Kind::callback && !stays(axis)) {
      called = callback_value(at, component, axis, index > 0);
    } else if (wall->kind == Kind::constant && !stays(axis)) {
      result.value =
          read_exact(wall->element, &wall->values[entry(wall->values.size() / sizeof(int)) * sizeof(int)]);
    } else if (wall->kind == Kind::edge) {
      index = std::clamp<std::int64_t>(index, 0, last);
    } else if (wall->kind == Kind::mirror) {
      const std::int64_t half = spec_->staggered[axis] || wall->about == Wall::About::centre ? 0 : 1;
      index = index < 0 ? -index - half : 2 * last + half - index;
      factor = wall->signs[entry(wall->signs.size())];
    }
    colour += index;
    if (stays(axis)) continue;
    result.point[axis] = index;
    result.factor *= factor;
  }
  if (called) return Source{.point = at, .value = called};
  if (!halo.components.empty() && std::ranges::count(halo.components, component) == 0) return std::nullopt;
  const bool odd = colour % 2 != 0;
  if (!result.value && halo.parity == (odd ? Parity::even : Parity::odd)) return std::nullopt;
  return result;
}

std::size_t OptionsReference::owner(std::size_t rank, Index point) const {
  for (int axis = 0; axis < point.size(); ++axis) {
    point[axis] = stays(axis) ? owned_[rank].start[axis]
                              : std::clamp(point[axis], domain_.start[axis], domain_.stop[axis] - 1);
  }
  return static_cast<std::size_t>(
      std::ranges::find_if(owned_, [&](const Box& box) { return box.contains(point); }) - owned_.begin());
}

Exact OptionsReference::after_exchange(std::size_t rank, const Index& at, std::int64_t component) const {
  const std::optional<Source> from = source(rank, at, component, true);
  if (!from) return before(rank, at, component);
  return from->value ? *from->value : from->factor * before(owner(rank, from->point), from->point, component);
}

void OptionsReference::accumulate(std::size_t rank, Reduction how, const TestLayout& layout,
                                  std::vector<Exact>& values) const {
  for (std::size_t other = 0; other < cells_.size(); ++other) {
    FieldSpec spec = *spec_;
    for (const Index& at : TestLayout(spec, cells_[other], false, 0).stored) {
      for (std::int64_t component = 0; component < spec.components; ++component) {
        const std::optional<Source> to = source(other, at, component, false);
        if (!to || to->value || owner(other, to->point) != rank) continue;
        const Exact term = std::conj(to->factor) * before(other, at, component);
        Exact& value = values[layout.offset(to->point, component)];
        if (how == Reduction::sum) value += term;
        if (how == Reduction::min) value = std::min(value.real(), term.real());
        if (how == Reduction::max) value = std::max(value.real(), term.real());
      }
    }
  }
}

}  // namespace haloport::test
