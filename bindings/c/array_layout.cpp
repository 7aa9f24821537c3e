#include "array_layout.hpp"

#include <haloport/error.hpp>

#include <algorithm>
#include <utility>

namespace haloport::bindings {

namespace {

std::string stored_text(const Grid& grid) {
  return to_string(grid.owned().extents()) + " cells and their ghosts";
}
std::string stored_text(const IndexMap& /*map*/) { return "entries"; }

template <class GridOrMap>
[[noreturn]] void refuse_shape(const GridOrMap& grid, const ArrayLayout& array,
                               const std::vector<std::int64_t>& needed) {
  throw Error("Field: the array has the shape " + shape_text(array.shape) + ", but rank " +
              std::to_string(grid.comm().rank()) + " needs " + shape_text(needed) + " for its " +
              stored_text(grid) + ", with any dimensions of components " +
              (array.components_at == 0                    ? "before"
               : array.components_at == std::ssize(needed) ? "after"
                                                           : "between") +
              " those");
}

// Several dimensions of components must step through memory as one.
void take_components(std::vector<std::pair<std::int64_t, std::int64_t>> strides_and_extents,
                     FieldSpec& spec) {
  std::ranges::sort(strides_and_extents);
  spec.components = spec.component_stride = 1;
  for (const auto& [stride, extent] : strides_and_extents) {
    if (spec.components == 1) spec.component_stride = stride;
    if (extent > 1 && stride != spec.component_stride * spec.components)
      throw Error(
          "Field: the array has gaps between its dimensions of components; give an array without them");
    spec.components *= extent;
  }
}

// The components' numbers, with the last dimension running fastest. Empty if they are in order.
std::vector<std::uint64_t> numbering_of(
    const std::vector<std::pair<std::int64_t, std::int64_t>>& strides_and_extents, const FieldSpec& spec) {
  std::vector<std::uint64_t> numbers{0};
  for (const auto& [stride, extent] : strides_and_extents) {
    std::vector<std::uint64_t> more;
    for (const std::uint64_t number : numbers) {
      for (std::int64_t i = 0; i < extent; ++i)
        more.push_back(number + static_cast<std::uint64_t>(i * stride / spec.component_stride));
    }
    numbers = std::move(more);
  }
  return std::ranges::is_sorted(numbers) ? std::vector<std::uint64_t>() : numbers;
}

}  // namespace

std::string shape_text(const std::vector<std::int64_t>& shape) {
  std::string text = "(";
  for (const std::int64_t extent : shape) text += (text.size() > 1 ? ", " : "") + std::to_string(extent);
  return text + ")";
}

std::vector<std::int64_t> stored_extents(const Grid& grid, const FieldSpec& spec) {
  // A layout alone touches no element.
  struct LayoutOnly : FieldBase {
    LayoutOnly(const Grid& on, const FieldSpec& given) : FieldBase(on, given, element_type<std::byte>) {}
  };
  const Index extents =
      LayoutOnly(grid, {.ghosts = spec.ghosts, .staggered = spec.staggered}).with_ghosts().extents();
  return {extents.begin(), extents.end()};
}

template <class GridOrMap>
haloport_field field_on_array(const GridOrMap& grid, const ElementType& element, void* data,
                              const ArrayLayout& array, FieldSpec spec) {
  const std::vector<std::int64_t> needed = stored_extents(grid, spec);
  if (array.shape.size() < needed.size()) refuse_shape(grid, array, needed);
  const auto first = static_cast<std::size_t>(array.components_at);
  const std::size_t extra = array.shape.size() - needed.size();
  const bool empty = std::ranges::min(array.shape) == 0;

  std::vector<std::pair<std::int64_t, std::int64_t>> components;
  std::int64_t dense = 1;
  spec.strides = {};
  for (std::size_t dimension = 0; dimension < array.shape.size(); ++dimension) {
    const std::int64_t extent = array.shape[dimension];
    if (extent > 1 && !empty && array.strides[dimension] <= 0)
      throw Error(
          "Field: the array runs backwards or repeats its elements; give one whose strides are positive");
    // The stride of a single layer, or of an empty array, can be anything.
    const std::int64_t stride = std::max<std::int64_t>(array.strides[dimension], 1);
    const std::size_t axis = dimension < first ? dimension : dimension - extra;
    if (dimension >= first && dimension < first + extra) {
      components.emplace_back(empty ? std::exchange(dense, dense * extent) : stride, extent);
    } else if (extent == needed[axis] || (array.padded && extent > needed[axis])) {
      spec.strides.push_back(stride);
    } else {
      refuse_shape(grid, array, needed);
    }
  }
  take_components(components, spec);
  return {{},
          {grid, element, data, static_cast<std::size_t>(storage_size(grid, spec)), spec},
          numbering_of(components, spec)};
}

template haloport_field field_on_array(const Grid&, const ElementType&, void*, const ArrayLayout&, FieldSpec);
template haloport_field field_on_array(const IndexMap&, const ElementType&, void*, const ArrayLayout&,
                                       FieldSpec);

}  // namespace haloport::bindings
