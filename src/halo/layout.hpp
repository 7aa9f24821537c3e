// Where each cell of a field lies in its storage. Plain data: nothing here communicates.
#pragma once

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

  [[nodiscard]] int axes() const noexcept { return owned.size(); }
  /// Ghosts included. `axes()` stands for the components.
  [[nodiscard]] std::int64_t extent(int axis) const noexcept {
    return axis < axes() ? spec.ghosts.low[axis] + owned[axis] + spec.ghosts.high[axis] : spec.components;
  }
  [[nodiscard]] std::int64_t stride(int axis) const noexcept {
    return strides[static_cast<std::size_t>(axis)];
  }
  /// Whether the caller gave strides, so that the storage may be longer than `size`.
  [[nodiscard]] bool padded() const noexcept { return !spec.strides.empty() || spec.component_stride != 0; }

  Index owned;
  FieldSpec spec;  ///< with the ghost widths spelled out
  std::array<std::int64_t, max_axes + 1> strides{};
  Nesting nesting{};
  std::int64_t origin = 0;  ///< the first owned cell
  std::int64_t size = 0;
};

std::string_view name_of(ComponentOrder order);

}  // namespace haloport::detail
