#include "array_layout.hpp"

#include <haloport/error.hpp>

#include <algorithm>
#include <utility>

namespace haloport::bindings {

namespace {

std::string stored_text(const Box& cells) { return to_string(cells.extents()) + " cells and their ghosts"; }
std::string stored_text(const Grid& grid) { return stored_text(grid.owned()); }
std::string stored_text(const IndexMap& /*map*/) { return "entries"; }

// `who` is the rank or the block, and `what` that which it stores.
[[noreturn]] void refuse_shape(const ArrayLayout& array, const std::vector<std::int64_t>& needed,
                               const std::string& who, const std::string& what) {
  throw Error("Field: the array has the shape " + shape_text(array.shape) + ", but " + who + " needs " +
              shape_text(needed) + " for its " + what + ", with any dimensions of components " +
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

// Sets the spec's strides and components, and returns their numbering. Nothing if the shape does not fit.
std::optional<std::vector<std::uint64_t>> take_layout(const ArrayLayout& array,
                                                      const std::vector<std::int64_t>& needed,
                                                      FieldSpec& spec) {
  if (array.shape.size() < needed.size()) return std::nullopt;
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
      return std::nullopt;
    }
  }
  take_components(components, spec);
  return numbering_of(components, spec);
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

std::vector<std::int64_t> stored_extents(const Block& block, const FieldSpec& spec) {
  static_cast<void>(
      storage_size(block, {.ghosts = spec.ghosts, .staggered = spec.staggered}));  // which checks them
  std::vector<std::int64_t> extents(static_cast<std::size_t>(block.box.axes()));
  for (int axis = 0; std::int64_t & extent : extents) {
    extent = spec.ghosts.low[axis] + block.box.extent(axis) + (spec.staggered[axis] ? 1 : 0) +
             spec.ghosts.high[axis];
    ++axis;
  }
  return extents;
}

haloport_field field_on_arrays(const BlockGrid& grid, const ElementType& element,
                               std::span<const BlockArray> arrays, const FieldSpec& spec) {
  std::vector<detail::BlockStorage> blocks(arrays.size());
  std::vector<std::uint64_t> first_numbering;
  for (std::size_t number = 0; number < blocks.size() && blocks.size() == grid.blocks().size(); ++number) {
    const Block& block = grid.blocks()[number];
    const std::string who = "block " + std::to_string(number);
    const std::vector<std::int64_t> needed = stored_extents(block, spec);
    FieldSpec fitted = spec;
    const auto numbering = take_layout(arrays[number].layout, needed, fitted);
    if (!numbering) refuse_shape(arrays[number].layout, needed, who, stored_text(block.box));
    if (number == 0) first_numbering = *numbering;
    if (fitted.components != spec.components || *numbering != first_numbering)
      throw Error("Field: the array of " + who + " has " + std::to_string(fitted.components) +
                  " components, and the field " + std::to_string(spec.components) +
                  "; give that number as components, and store them alike in every block");
    blocks[number] = {arrays[number].data, static_cast<std::size_t>(storage_size(block, fitted)),
                      fitted.strides, fitted.component_stride};
  }
  return {{}, {grid, element, blocks, spec}, first_numbering};
}

void check_fits_largest_block(const BlockGrid& grid, const ArrayLayout& array, const FieldSpec& spec) {
  const auto largest_of = [&](int first_rank, int last_rank) {
    Block largest{.box = {Index::filled(grid.domain().axes(), 0), Index::filled(grid.domain().axes(), 0)}};
    for (int rank = first_rank; rank <= last_rank; ++rank) {
      for (const Block& block : grid.blocks(rank)) {
        for (int axis = 0; axis < block.box.axes(); ++axis)
          largest.box.stop[axis] = std::max(largest.box.stop[axis], block.box.extent(axis));
      }
    }
    return largest;
  };
  const auto fits = [&](const Block& block) {
    FieldSpec fitted = spec;
    return take_layout({array.shape, array.strides, array.components_at}, stored_extents(block, spec), fitted)
        .has_value();
  };
  if (fits(largest_of(grid.comm().rank(), grid.comm().rank()))) return;
  if (const Block largest = largest_of(0, grid.comm().size() - 1); !fits(largest))
    refuse_shape(array, stored_extents(largest, spec), "the largest block", stored_text(largest.box));
}

template <class GridOrMap>
haloport_field field_on_array(const GridOrMap& grid, const ElementType& element, void* data,
                              const ArrayLayout& array, FieldSpec spec) {
  const std::vector<std::int64_t> needed = stored_extents(grid, spec);
  const auto numbering = take_layout(array, needed, spec);
  if (!numbering)
    refuse_shape(array, needed, "rank " + std::to_string(grid.comm().rank()), stored_text(grid));
  return {{}, {grid, element, data, static_cast<std::size_t>(storage_size(grid, spec)), spec}, *numbering};
}

template haloport_field field_on_array(const Grid&, const ElementType&, void*, const ArrayLayout&, FieldSpec);
template haloport_field field_on_array(const IndexMap&, const ElementType&, void*, const ArrayLayout&,
                                       FieldSpec);

}  // namespace haloport::bindings
