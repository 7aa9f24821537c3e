#include "field/layout.hpp"

#include "core/checks.hpp"
#include "core/reversed.hpp"
#include "grid/decomposition.hpp"

#include <algorithm>
#include <span>

namespace haloport::detail {

namespace {

// Arithmetic on sizes that throws if a result exceeds `most_cells`.
class SizeArithmetic {
 public:
  explicit SizeArithmetic(std::string_view call) : call_(call) {}

  [[nodiscard]] std::int64_t multiply_add(std::int64_t a, std::int64_t b, std::int64_t c = 0) const {
    std::int64_t product = 0;
    if (__builtin_mul_overflow(a, b, &product) || product > most_cells - c) {
      fail(call_,
           ": the storage would have more than 2^60 elements; look at the ghosts, components and strides");
    }
    return product + c;
  }

 private:
  std::string_view call_;
};

std::span<int> nesting_of(Layout& layout) {
  return std::span(layout.nesting).first(static_cast<std::size_t>(layout.axes()) + 1);
}

void check_counts(const FieldSpec& spec, std::string_view call) {
  for (const Index& widths : {spec.ghosts.low, spec.ghosts.high}) {
    if (std::ranges::min(widths) < 0 || std::ranges::max(widths) > most_cells) {
      fail(call, ": the ghost widths are ", widths, "; give widths from 0 to 2^60");
    }
  }
  if (spec.components < 1) fail(call, ": components is ", spec.components, "; give at least 1");
  if (spec.component_stride < 0)
    fail(call, ": component_stride is ", spec.component_stride,
         "; give a positive stride, or 0 to have it derived");
}

void nest_by_order(Layout& layout) {
  const int axes = layout.axes();
  const ComponentOrder order = layout.spec.component_order;
  const int depth = order == ComponentOrder::outermost ? 0 : order == ComponentOrder::middle ? 1 : axes;
  const std::span<int> nesting = nesting_of(layout);
  nesting[static_cast<std::size_t>(depth)] = axes;
  for (int i = 0; i < axes; ++i)
    nesting[static_cast<std::size_t>(i < depth ? i : i + 1)] =
        layout.spec.order == Order::row_major ? i : axes - 1 - i;
}

// A stride that was not given is the dense one: the size of everything nested inside it.
void fill_strides(Layout& layout, const SizeArithmetic& checked, std::string_view call) {
  const FieldSpec& spec = layout.spec;
  const Index given =
      spec.strides.empty() ? Index{} : spell_out(spec.strides, layout.axes(), call, "strides");
  std::int64_t dense = 1;
  for (const int axis : reversed(nesting_of(layout))) {
    std::int64_t stride = dense;
    if (axis < layout.axes() && !given.empty()) stride = given[axis];
    if (axis == layout.axes() && spec.component_stride != 0) stride = spec.component_stride;
    if (stride < 0) fail(call, ": strides is ", given, "; give positive strides");
    layout.strides[static_cast<std::size_t>(axis)] = stride;
    dense = std::max(dense, checked.multiply_add(stride, layout.extent(axis)));
  }
}

}  // namespace

Layout::Layout(const Index& owned_extents, const FieldSpec& given, std::string_view call)
    : cells(owned_extents), owned(owned_extents), spec(given) {
  spec.staggered = spell_out(given.staggered, axes(), call, "staggered");
  spec.ghosts.low = spell_out(given.ghosts.low, axes(), call, "ghosts");
  spec.ghosts.high = spell_out(given.ghosts.high, axes(), call, "ghosts");
  check_counts(spec, call);

  const SizeArithmetic checked(call);
  nest_by_order(*this);
  fill_strides(*this, checked, call);
  const std::span<int> order = nesting_of(*this);
  std::ranges::stable_sort(order, std::greater(), [&](int axis) { return stride(axis); });

  if (std::ranges::any_of(order, [&](int axis) { return extent(axis) == 0; })) return;
  size = 1;
  for (const int axis : reversed(order)) {
    if (extent(axis) > 1 && stride(axis) < size) {
      fail(call, ": the stride of ", axis < axes() ? concat("axis ", axis) : "the components", " is ",
           stride(axis), ", but what lies inside it takes ", counted(size, "element"),
           ", so cells would overlap; give strides in elements, with room for ghosts and components");
    }
    size = checked.multiply_add(stride(axis), extent(axis) - 1, size);
    if (axis < axes()) zero += stride(axis) * spec.ghosts.low[axis];
  }
  origin = zero;
}

void Layout::own(const LocalBox& points) {
  owned = points.extents();
  for (int axis = 0; axis < axes() && !points.empty(); ++axis) origin += stride(axis) * points.start[axis];
}

std::string_view name_of(ComponentOrder order) {
  return order == ComponentOrder::innermost ? "innermost"
         : order == ComponentOrder::middle  ? "middle"
                                            : "outermost";
}

}  // namespace haloport::detail
