#include "core/reducer.hpp"
#include "grid/grid_state.hpp"
#include "halo/field_shape.hpp"
#include "halo/staggering.hpp"

#include <haloport/field_sums.hpp>

#include <cstring>

namespace haloport::detail {

namespace {

struct Dimension {
  std::int64_t count;
  std::int64_t a;
  std::int64_t b;
};

// Slowest first in the order of `a`, with those merged that continue each other in both.
std::vector<Dimension> owned_dimensions(const Layout& a, const Layout& b) {
  std::vector<Dimension> dimensions{{1, 0, 0}};
  for (const int axis : std::span(a.nesting).first(static_cast<std::size_t>(a.axes()) + 1)) {
    const Dimension inner{axis < a.axes() ? a.owned[axis] : a.spec.components, a.stride(axis),
                          b.stride(axis)};
    Dimension& outer = dimensions.back();
    if (outer.count == 1 || (outer.a == inner.count * inner.a && outer.b == inner.count * inner.b)) {
      outer = {outer.count * inner.count, inner.a, inner.b};
    } else if (inner.count != 1) {
      dimensions.push_back(inner);
    }
  }
  return dimensions;
}

void visit_lines(std::span<const Dimension> dimensions, std::int64_t a, std::int64_t b,
                 const std::function<void(const Line&)>& visit) {
  const Dimension& first = dimensions.front();
  if (dimensions.size() == 1) return visit({first.count, a, first.a, b, first.b});
  for (std::int64_t i = 0; i < first.count; ++i)
    visit_lines(dimensions.subspan(1), a + i * first.a, b + i * first.b, visit);
}

template <Reduction How, class T>
T extreme_element(const FieldBase& field, const T* data) {
  using Limits = std::numeric_limits<T>;
  constexpr T top = Limits::has_infinity ? Limits::infinity() : Limits::max();
  constexpr T bottom = Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::lowest();
  T best = How == Reduction::min ? top : bottom;
  for_each_line(field, field, [&](const Line& line) {
    T found = best;
    for (std::int64_t i = 0; i < line.count; ++i)
      found = combined<How>(found, data[line.a + i * line.a_stride]);
    best = found;
  });
  return How == Reduction::min ? field.grid().comm().min(best) : field.grid().comm().max(best);
}

}  // namespace

void for_each_line(const FieldBase& a, const FieldBase& b, const std::function<void(const Line&)>& visit) {
  if (Access::state(a.grid()).fingerprint != Access::state(b.grid()).fingerprint ||
      a.components() != b.components() || !staggered_alike(a.spec(), b.spec())) {
    const auto text = [](const FieldBase& field) {
      return concat(counted(field.components(), "component"), " at ", staggering_text(field.spec()), " on ",
                    grid_text(field.grid()));
    };
    fail("dot: one field has ", text(a), ", and the other ", text(b),
         "; give fields of one grid with as many components and the same staggering");
  }
  const Layout& first = Access::state(a).layout;
  const Layout& second = Access::state(b).layout;
  if (!a.local().empty()) visit_lines(owned_dimensions(first, second), first.origin, second.origin, visit);
}

void find_extreme(const FieldBase& field, const void* data, Reduction how, void* result) {
  with_real_type(field.element(), [&]<class T>(T best) {
    const auto* const elements = static_cast<const T*>(data);
    best = how == Reduction::min ? extreme_element<Reduction::min>(field, elements)
                                 : extreme_element<Reduction::max>(field, elements);
    std::memcpy(result, &best, sizeof best);
  });
}

}  // namespace haloport::detail
