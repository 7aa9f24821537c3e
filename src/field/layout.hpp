// Where each cell of a field lies in its storage. Plain data: nothing here communicates.
#pragma once

#include <haloport/box.hpp>
#include <haloport/element_type.hpp>
#include <haloport/field_spec.hpp>
#include <haloport/per_axis.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace haloport::detail {

/// The axes, and then the components as one more, from the slowest in memory to the fastest.
using Nesting = std::array<int, max_axes + 1>;

/// Offsets and strides count elements.
struct Layout {
  /// Throws, naming `call`, on a spec that makes no sense for these owned cells.
  Layout(const Index& owned_extents, const FieldSpec& given, std::string_view call);

  /// For a staggered field, whose owned points are not the owned cells.
  void own(const LocalBox& points);

  [[nodiscard]] int axes() const noexcept { return owned.size(); }
  /// The stored extent, ghosts included. Axis `axes()` is the components.
  [[nodiscard]] std::int64_t extent(int axis) const noexcept {
    if (axis == axes()) return spec.components;
    return spec.ghosts.low[axis] + cells[axis] + (spec.staggered[axis] ? 1 : 0) + spec.ghosts.high[axis];
  }
  [[nodiscard]] std::int64_t stride(int axis) const noexcept {
    return strides[static_cast<std::size_t>(axis)];
  }
  [[nodiscard]] std::int64_t offset_of(const LocalIndex& point) const noexcept {
    std::int64_t offset = zero;
    for (int axis = 0; axis < point.size(); ++axis) offset += point[axis] * stride(axis);
    return offset;
  }
  /// Whether the caller gave strides, so that the storage may be longer than `size`.
  [[nodiscard]] bool padded() const noexcept { return !spec.strides.empty() || spec.component_stride != 0; }

  Index cells;
  Index owned;     ///< the extents of the owned points
  FieldSpec spec;  ///< with one ghost width and one staggering flag for each axis
  std::array<std::int64_t, max_axes + 1> strides{};
  Nesting nesting{};
  std::int64_t zero = 0;    ///< the offset of local index 0
  std::int64_t origin = 0;  ///< the offset of the first owned point
  std::int64_t size = 0;
};

std::string_view name_of(ComponentOrder order);

}  // namespace haloport::detail
