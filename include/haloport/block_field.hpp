/// \file
/// Fields on a `BlockGrid`: an array with ghosts for each of a rank's blocks.
#pragma once

#include <haloport/block_grid.hpp>
#include <haloport/field.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace haloport {

/// The elements that a block needs, ghosts included.
[[nodiscard]] HALOPORT_API std::int64_t storage_size(const Block& block, const FieldSpec& spec);

namespace detail {

// A field on new, zeroed memory that `elements` gets. With an `original`, it is a copy of that, and lies
// where that does.
HALOPORT_API AnyField allocate_blocks(const BlockGrid& grid, const ElementType& element,
                                      const FieldSpec& spec, Elements& elements,
                                      const AnyField* original = nullptr);
HALOPORT_API void fill_cube_corners(const FieldBase& field, void* data, int axis);

}  // namespace detail

/// A field in the caller's own arrays, one for each block. It is cheap to copy, and owns no elements.
template <Element T>
class BlockFieldView : public FieldBase {
 public:
  using element_type = T;

  /// No field, until one is assigned.
  BlockFieldView() = default;

  /// Involves no other rank. `arrays` has the order of `grid.blocks()`. Each has `storage_size(block, spec)`
  /// elements, or at least that many if the spec gives strides.
  BlockFieldView(const BlockGrid& grid, std::span<const std::span<T>> arrays, const FieldSpec& spec = {})
      : BlockFieldView(AnyField(grid, haloport::element_type<T>, storage_of(arrays), spec)) {}
  /// A typed view. Throws unless the elements are of that type.
  explicit BlockFieldView(const AnyField& field) : FieldBase(field), data_(field.data()) {
    auto views = std::make_shared<std::vector<FieldView<T>>>();
    views->reserve(field.block_grid().blocks().size());
    for (const AnyField& block : field.blocks()) views->push_back(block.as<T>());
    blocks_ = std::move(views);
  }

  /// One of this rank's blocks, whose index 0 is its first cell. Unchecked.
  const FieldView<T>& operator[](std::size_t block) const noexcept { return (*blocks_)[block]; }

  /// \cond
  [[nodiscard]] std::conditional_t<std::is_const_v<T>, const void*, void*> data() const noexcept {
    return data_;
  }
  /// \endcond

  /// Sets each block's `local()` to `value(tile, cell)` or `value(tile, cell, component)`, where `cell` is an
  /// `Index` of the tile.
  template <class F>
  requires std::invocable<F&, int, const Index&> || std::invocable<F&, int, const Index&, std::int64_t>
  void fill(F&& value) const {
    const std::int64_t count = components();
    for (std::size_t number = 0; const auto& [tile, box] : block_grid().blocks()) {
      const FieldView<T>& block = (*this)[number++];
      const detail::HostStorage on_host(block, block.data());
      for (const LocalIndex& at : block.local()) {
        Index cell(at);
        for (int axis = 0; axis < cell.size(); ++axis) cell[axis] += box.start[axis];
        for (std::int64_t component = 0; component < count; ++component) {
          T& element = on_host.as<T>()[block.offset(at, component)];
          if constexpr (std::invocable<F&, int, const Index&, std::int64_t>) {
            element = static_cast<T>(value(tile, cell, component));
          } else {
            element = static_cast<T>(value(tile, cell));
          }
        }
      }
      on_host.commit();
    }
  }
  /// Sets them to one value.
  void fill(const T& value) const {
    fill([&](int /*tile*/, const Index& /*cell*/) { return value; });
  }

 private:
  static std::vector<detail::BlockStorage> storage_of(std::span<const std::span<T>> arrays) {
    std::vector<detail::BlockStorage> all;
    all.reserve(arrays.size());
    for (const std::span<T> array : arrays)
      all.push_back({const_cast<std::remove_const_t<T>*>(array.data()), array.size()});
    return all;
  }

  void* data_ = nullptr;
  std::shared_ptr<const std::vector<FieldView<T>>> blocks_;
};

/// A field on blocks that owns its memory, which starts as zero bytes. A copy is deep, and a move or a swap
/// leaves the elements where they are.
template <Element T>
class BlockField : public FieldBase {
 public:
  using element_type = T;

  /// No field, until one is assigned.
  BlockField() = default;
  /// Involves no other rank.
  explicit BlockField(const BlockGrid& grid, const FieldSpec& spec = {}) {
    take(detail::allocate_blocks(grid, haloport::element_type<T>, spec, elements_));
  }

  BlockField(const BlockField& other) : FieldBase() {
    const AnyField original = other.view_;
    if (other)
      take(detail::allocate_blocks(other.block_grid(), other.element(), other.spec(), elements_, &original));
  }
  BlockField& operator=(const BlockField& other) {
    if (this != &other) *this = BlockField(other);
    return *this;
  }
  BlockField(BlockField&&) noexcept = default;
  BlockField& operator=(BlockField&&) noexcept = default;
  ~BlockField() = default;

  /// One of this rank's blocks, whose index 0 is its first cell. Unchecked.
  const FieldView<T>& operator[](std::size_t block) noexcept { return view_[block]; }
  const FieldView<const T>& operator[](std::size_t block) const noexcept { return const_view_[block]; }

  /// A view of the elements, valid while they exist.
  [[nodiscard]] const BlockFieldView<T>& view() noexcept { return view_; }
  [[nodiscard]] const BlockFieldView<const T>& view() const noexcept { return const_view_; }

  /// \cond
  [[nodiscard]] void* data() noexcept { return view_.data(); }
  [[nodiscard]] const void* data() const noexcept { return view_.data(); }
  /// \endcond

  /// As `BlockFieldView::fill`.
  template <class F>
  void fill(F&& value) {
    view_.fill(std::forward<F>(value));
  }

 private:
  void take(const AnyField& field) {
    FieldBase::operator=(field);
    view_ = BlockFieldView<T>(field);
    const_view_ = BlockFieldView<const T>(field);
  }

  detail::Elements elements_;
  BlockFieldView<T> view_;
  BlockFieldView<const T> const_view_;
};

/// Fills the ghosts beyond each corner at which three tiles meet, as FV3 does before a sweep along `axis`,
/// which is 0 or 1. It copies ghosts that an exchange has filled. For a scalar at the cells' centres.
/// Involves no other rank.
template <class F>
requires std::derived_from<std::remove_cvref_t<F>, FieldBase>
void fill_corners(F&& field, int axis) { detail::fill_cube_corners(field, field.data(), axis); }

}  // namespace haloport
