/// \file
#pragma once

#include <haloport/block_grid.hpp>
#include <haloport/box.hpp>
#include <haloport/element_type.hpp>
#include <haloport/field_spec.hpp>
#include <haloport/grid.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace haloport {

namespace detail {

struct FieldShape;

// Stepping a pointer axis by axis costs GCC less for each row than one sum of offsets.
template <class T, std::size_t N, std::integral... I>
constexpr T& element_at(T* origin, const std::array<std::int64_t, N>& strides, I... index) noexcept {
  static_assert(sizeof...(I) <= N, "more indices than axes and one component");
  const std::int64_t* stride = strides.data();
  ((origin += static_cast<std::int64_t>(index) * *stride++), ...);
  return *origin;
}

}  // namespace detail

/// What every kind of field knows: its grid or index map, and where each cell lies in its storage. A field on
/// an index map has one axis, along which its entries lie.
class HALOPORT_API FieldBase {
 public:
  /// The grid that the field lives on. A field on an index map refuses this, and the boxes of owned cells.
  [[nodiscard]] const Grid& grid() const;
  /// The index map that it lives on. Empty for a field on a grid.
  [[nodiscard]] const IndexMap& index_map() const;
  /// The grid of blocks that it lives on. Empty for all other fields.
  [[nodiscard]] const BlockGrid& block_grid() const;
  /// The ranks of its grid or index map.
  [[nodiscard]] const Comm& comm() const;
  /// The spec that it was made with, its lists spelled out for each axis.
  [[nodiscard]] const FieldSpec& spec() const;
  /// The type of its elements.
  [[nodiscard]] ElementType element() const;
  /// Where they lie: `Memory::host` or `Memory::device`.
  [[nodiscard]] Memory memory() const {
    return residence_.memory != Memory::automatic ? residence_.memory
           : spec().memory == Memory::device      ? Memory::device
                                                  : Memory::host;
  }
  /// \cond
  [[nodiscard]] const detail::Residence& residence() const noexcept { return residence_; }
  /// \endcond
  /// The number of axes.
  [[nodiscard]] int axes() const;
  /// Elements in each cell.
  [[nodiscard]] std::int64_t components() const { return spec().components; }

  /// The owned cells, or the owned points of a staggered field.
  [[nodiscard]] LocalBox local() const;
  /// The part of `local()` that belongs to these cells, such as an exchange's interior or a rim.
  [[nodiscard]] LocalBox local(const LocalBox& cells) const;
  /// `local()` in global indices.
  [[nodiscard]] Box owned() const;
  /// What all ranks own together. On blocks, a first axis counts the tiles if there are several.
  [[nodiscard]] Box domain() const;
  /// The owned cells and the ghosts.
  [[nodiscard]] LocalBox with_ghosts() const;

  /// Elements from one cell to the next along an axis.
  [[nodiscard]] std::int64_t stride(int axis) const;
  /// Elements from one component to the next.
  [[nodiscard]] std::int64_t component_stride() const;
  /// Elements from the start of the storage to its last cell's end, ghosts and padding included.
  [[nodiscard]] std::int64_t size() const noexcept;

  /// Whether this stands for a field.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 protected:
  FieldBase() = default;
  FieldBase(const Grid& grid, const FieldSpec& spec, const ElementType& element);
  FieldBase(const IndexMap& map, const FieldSpec& spec, const ElementType& element);

  explicit FieldBase(std::shared_ptr<const detail::FieldShape> shape);

  // Only for a field on an index map.
  [[nodiscard]] bool is_ghost(std::int64_t entry) const;
  // Throws unless the caller's storage fits the layout, and notes where it lies.
  void check_storage(const void* data, std::size_t elements);
  // Zeroed, where the spec says, or for a copy where the original lies.
  [[nodiscard]] detail::Elements allocate();
  void check_axes(int axes) const;
  void check_element(const ElementType& element) const;
  // The layout of one component, which starts `component * component_stride()` into the storage.
  [[nodiscard]] FieldBase component_layout(std::int64_t component) const;

  // Offsets count from local index 0, which lies `origin_offset()` into the storage.
  [[nodiscard]] std::int64_t origin_offset() const noexcept { return origin_; }
  [[nodiscard]] const std::array<std::int64_t, max_axes + 1>& strides() const noexcept { return strides_; }

  [[nodiscard]] std::int64_t offset(const LocalIndex& cell, std::int64_t component = 0) const noexcept {
    const std::int64_t* stride = strides_.data();
    std::int64_t sum = origin_;
    for (const std::int64_t index : cell) sum += index * *stride++;
    return sum + component * *stride;
  }

  template <std::integral... I>
  [[nodiscard]] std::int64_t checked_offset(I... index) const {
    const std::array<std::int64_t, sizeof...(I)> indices{detail::Integer(index).value...};
    return checked_offset_of(indices);
  }

  [[nodiscard]] std::int64_t checked_offset(const LocalIndex& cell, std::int64_t component = 0) const;

 private:
  [[nodiscard]] std::int64_t checked_offset_of(std::span<const std::int64_t> indices) const;

  friend class AnyField;
  friend struct detail::Access;
  static constexpr const char* type_name = "Field";
  std::shared_ptr<const detail::FieldShape> state_;
  detail::Residence residence_;
  std::int64_t origin_ = 0;
  std::array<std::int64_t, max_axes + 1> strides_{};  // the component's follows the last axis's
};

}  // namespace haloport
