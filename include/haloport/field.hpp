/// \file
#pragma once

#include <haloport/field_base.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace haloport {

namespace detail {

// A field's storage where the host can use it: its own, or else a copy.
class HALOPORT_API HostStorage {
 public:
  HostStorage(const FieldBase& field, const void* data);

  template <class T>
  [[nodiscard]] T* as() const noexcept {
    return static_cast<T*>(copy_ ? copy_.get() : data_);
  }
  // Writes a copy back.
  void commit() const;

 private:
  const FieldBase* field_;
  void* data_;
  Elements copy_;
};

}  // namespace detail

/// Element access with the axis count fixed at compile time: a pointer and its strides, to copy into a hot
/// loop. It keeps nothing alive.
template <Element T, int Axes>
class FixedView {
 public:
  /// From local index 0, and the strides of the axes and then of the components.
  FixedView(T* origin, const std::int64_t* strides) noexcept : origin_(origin) {
    std::copy_n(strides, Axes + 1, strides_.begin());
  }

  /// The element at local indices, one per axis and optionally a component. Unchecked.
  template <std::integral... I>
  T& operator()(I... index) const noexcept {
    static_assert(sizeof...(I) == Axes || sizeof...(I) == Axes + 1,
                  "give one index per axis, and optionally a component");
    const std::array<std::int64_t, sizeof...(I)> at{static_cast<std::int64_t>(index)...};
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...>)->T& {
      T* const row = origin_ + (0 + ... + (at[Axis] * strides_[Axis]));
      return row[at.back() * strides_[at.size() - 1]];
    }
    (std::make_index_sequence<sizeof...(I) - 1>{});
  }

  /// Elements from one cell to the next along an axis. Unchecked.
  [[nodiscard]] std::int64_t stride(int axis) const noexcept {
    return strides_[static_cast<std::size_t>(axis)];
  }

 private:
  T* origin_;
  std::array<std::int64_t, static_cast<std::size_t>(Axes) + 1> strides_{};
};

template <Element T>
class BlockFieldView;

/// A field in the caller's own memory. Like a span, it is cheap to copy and owns no elements.
template <Element T>
class FieldView : public FieldBase {
 public:
  using element_type = T;

  /// No field, until one is assigned.
  FieldView() = default;

  /// Involves no other rank. `storage` has exactly `storage_size(grid, spec)` elements, or at least that
  /// many if the spec gives strides.
  FieldView(const Grid& grid, std::span<T> storage, const FieldSpec& spec = {})
      : FieldBase(grid, spec, haloport::element_type<T>), data_(storage.data()) {
    check_storage(storage.data(), storage.size());
  }
  /// The same on an index map.
  FieldView(const IndexMap& map, std::span<T> storage, const FieldSpec& spec = {})
      : FieldBase(map, spec, haloport::element_type<T>), data_(storage.data()) {
    check_storage(storage.data(), storage.size());
  }

  /// A read-only view of a writable one.
  template <class U>
  requires std::same_as<const U, T> FieldView(const FieldView<U>& other)
  noexcept : FieldView(other, other.data()) {}

  /// The element at local indices, one per axis and optionally a component. Unchecked, and only for host
  /// memory.
  template <std::integral... I>
  T& operator()(I... index) const noexcept {
    return detail::element_at(origin(), strides(), index...);
  }
  T& operator()(const LocalIndex& cell, std::int64_t component = 0) const noexcept {
    return data_[offset(cell, component)];
  }

  /// The same, checked.
  template <std::integral... I>
  [[nodiscard]] T& at(I... index) const {
    return data_[checked_offset(index...)];
  }
  [[nodiscard]] T& at(const LocalIndex& cell, std::int64_t component = 0) const {
    return data_[checked_offset(cell, component)];
  }

  /// The start of the storage: the lowest ghost.
  [[nodiscard]] T* data() const noexcept { return data_; }
  /// Local index 0, from which `stride(axis)` reaches every other.
  [[nodiscard]] T* origin() const noexcept { return data_ + origin_offset(); }
  /// All of the storage.
  [[nodiscard]] std::span<T> storage() const noexcept { return {data_, static_cast<std::size_t>(size())}; }

  /// A view of one component.
  [[nodiscard]] FieldView component(std::int64_t number) const {
    FieldBase layout = component_layout(number);
    return {std::move(layout), size() > 0 ? data_ + number * component_stride() : data_};
  }

  /// Sets the owned cells to `value(cell)` or `value(cell, component)`, where `cell` is a global `Index`. On
  /// an index map it sets all entries but the ghosts, and `cell[0]` is the id, or in a map without ids the
  /// entry.
  template <class F>
  requires std::invocable<F&, const Index&> || std::invocable<F&, const Index&, std::int64_t>
  void fill(F&& value) const {
    const detail::HostStorage on_host(*this, data_);
    T* const elements = on_host.as<T>();
    const auto set = [&, count = components()](const LocalIndex& at, const Index& cell) {
      for (std::int64_t number = 0; number < count; ++number) {
        if constexpr (std::invocable<F&, const Index&, std::int64_t>) {
          elements[offset(at, number)] = static_cast<T>(value(cell, number));
        } else {
          elements[offset(at, number)] = static_cast<T>(value(cell));
        }
      }
    };
    if (const IndexMap& map = index_map()) {
      const std::span<const std::int64_t> ids = map.ids();
      for (std::int64_t entry = 0; entry < map.size(); ++entry) {
        if (!is_ghost(entry))
          set(LocalIndex{entry}, Index{ids.empty() ? entry : ids[static_cast<std::size_t>(entry)]});
      }
    } else {
      const Index first = grid().owned().start;
      for (const Index& cell : owned()) {
        LocalIndex at(cell);
        for (int axis = 0; axis < at.size(); ++axis) at[axis] -= first[axis];
        set(at, cell);
      }
    }
    on_host.commit();
  }
  /// Sets the owned cells to one value.
  void fill(const T& value) const {
    fill([&](const Index& /*cell*/) { return value; });
  }

  /// A view for hot loops. Throws unless the field has `Axes` axes.
  template <int Axes>
  [[nodiscard]] FixedView<T, Axes> fixed() const {
    static_assert(Axes >= 1 && Axes <= max_axes);
    check_axes(Axes);
    return {origin(), strides().data()};
  }

 private:
  template <Element U>
  friend class Field;
  template <Element U>
  friend class BlockFieldView;
  friend class AnyField;

  FieldView(FieldBase layout, T* data) noexcept : FieldBase(std::move(layout)), data_(data) {}

  T* data_ = nullptr;
};

namespace detail {

class HaloState;

// A `Field` or a `Matrix`, and not a reference to one or a view.
template <class A>
concept OwnsElements = !std::is_reference_v<A> && requires(A & array) {
  array.view();
};

// For the deduced types of the arguments of a call that returns before it is finished.
template <class... A>
constexpr void refuse_temporaries() {
  static_assert(!(OwnsElements<A> || ...),
                "a temporary Field or Matrix is gone before the call is finished; keep it in a variable");
}

// Zeroed, and aligned to a cache line at least.
HALOPORT_API void* allocate_elements(const ElementType& element, std::int64_t count);

}  // namespace detail

/// A field that owns its memory, which starts as zero bytes. Like a vector, a copy is deep, and a move or a
/// swap leaves the elements where they are.
template <Element T>
class Field : public FieldBase {
 public:
  using element_type = T;

  /// No field, until one is assigned.
  Field() = default;

  /// Involves no other rank.
  explicit Field(const Grid& grid, const FieldSpec& spec = {})
      : FieldBase(grid, spec, haloport::element_type<T>), data_(allocate()) {}
  explicit Field(const IndexMap& map, const FieldSpec& spec = {})
      : FieldBase(map, spec, haloport::element_type<T>), data_(allocate()) {}

  Field(const Field& other) : FieldBase(other), data_(allocate()) { copy_elements(other); }
  Field& operator=(const Field& other) {
    if (this == &other) return *this;
    if (size() != other.size() || size() == 0 || residence() != other.residence())
      return *this = Field(other);
    FieldBase::operator=(other);
    copy_elements(other);
    return *this;
  }
  Field(Field&&) noexcept = default;
  Field& operator=(Field&&) noexcept = default;
  ~Field() = default;

  /// The element at local indices, one per axis and optionally a component. Unchecked.
  template <std::integral... I>
  T& operator()(I... index) noexcept {
    return detail::element_at(origin(), strides(), index...);
  }
  template <std::integral... I>
  const T& operator()(I... index) const noexcept {
    return detail::element_at(origin(), strides(), index...);
  }
  T& operator()(const LocalIndex& cell, std::int64_t component = 0) noexcept {
    return data()[offset(cell, component)];
  }
  const T& operator()(const LocalIndex& cell, std::int64_t component = 0) const noexcept {
    return data()[offset(cell, component)];
  }

  /// The same, checked.
  template <std::integral... I>
  [[nodiscard]] T& at(I... index) {
    return data()[checked_offset(index...)];
  }
  template <std::integral... I>
  [[nodiscard]] const T& at(I... index) const {
    return data()[checked_offset(index...)];
  }
  [[nodiscard]] T& at(const LocalIndex& cell, std::int64_t component = 0) {
    return data()[checked_offset(cell, component)];
  }
  [[nodiscard]] const T& at(const LocalIndex& cell, std::int64_t component = 0) const {
    return data()[checked_offset(cell, component)];
  }

  /// The start of the storage: the lowest ghost.
  [[nodiscard]] T* data() noexcept { return static_cast<T*>(data_.get()); }
  [[nodiscard]] const T* data() const noexcept { return static_cast<const T*>(data_.get()); }
  /// Local index 0, from which `stride(axis)` reaches every other.
  [[nodiscard]] T* origin() noexcept { return data() + origin_offset(); }
  [[nodiscard]] const T* origin() const noexcept { return data() + origin_offset(); }
  /// All of the storage.
  [[nodiscard]] std::span<T> storage() noexcept { return view().storage(); }
  [[nodiscard]] std::span<const T> storage() const noexcept { return view().storage(); }

  /// A view of the elements, valid while they exist.
  [[nodiscard]] FieldView<T> view() noexcept { return {*this, data()}; }
  [[nodiscard]] FieldView<const T> view() const noexcept { return {*this, data()}; }
  operator FieldView<T>() & noexcept { return view(); }
  operator FieldView<const T>() const noexcept { return view(); }

  /// A view of one component.
  [[nodiscard]] FieldView<T> component(std::int64_t number) { return view().component(number); }
  [[nodiscard]] FieldView<const T> component(std::int64_t number) const { return view().component(number); }

  /// As `FieldView::fill`.
  template <class F>
  void fill(F&& value) {
    view().fill(std::forward<F>(value));
  }

  /// A view for hot loops. Throws unless the field has `Axes` axes.
  template <int Axes>
  [[nodiscard]] FixedView<T, Axes> fixed() {
    return view().template fixed<Axes>();
  }
  template <int Axes>
  [[nodiscard]] FixedView<const T, Axes> fixed() const {
    return view().template fixed<Axes>();
  }

 private:
  void copy_elements(const Field& other) {
    if (residence().memory == Memory::device)
      detail::copy_with_device(data(), other.data(), storage().size_bytes(), residence());
    if (residence().memory == Memory::host) std::memcpy(data_.get(), other.data(), storage().size_bytes());
  }

  detail::Elements data_;
};

namespace detail {

// One block's array. Its strides, if it has any, replace those of the spec.
struct BlockStorage {
  void* data = nullptr;
  std::size_t elements = 0;
  Index strides{};
  std::int64_t component_stride = 0;
};

}  // namespace detail

template <Element T>
class BlockField;

/// A writable view of a field of any element type, for lists made at run time.
class AnyField : public FieldBase {
 public:
  /// No field, until one is assigned.
  AnyField() = default;

  /// Valid while the field's elements exist.
  template <class T>
  AnyField(Field<T>& field) noexcept : FieldBase(field), data_(field.data()) {}
  template <class T>
  AnyField(const FieldView<T>& view) noexcept : FieldBase(view), data_(view.data()) {}
  template <class T>
  AnyField(BlockField<T>& field) noexcept : FieldBase(field), data_(field.data()) {}
  template <class T>
  AnyField(const BlockFieldView<T>& view) noexcept : FieldBase(view), data_(view.data()) {}

  /// As a `FieldView`, for an element type that is known only at run time.
  AnyField(const Grid& grid, const ElementType& element, void* data, std::size_t elements,
           const FieldSpec& spec = {})
      : FieldBase(grid, spec, element), data_(data) {
    check_storage(data, elements);
  }
  AnyField(const IndexMap& map, const ElementType& element, void* data, std::size_t elements,
           const FieldSpec& spec = {})
      : FieldBase(map, spec, element), data_(data) {
    check_storage(data, elements);
  }
  /// \cond
  HALOPORT_API AnyField(const BlockGrid& grid, const ElementType& element,
                        std::span<const detail::BlockStorage> blocks, const FieldSpec& spec);
  // For the bindings: copies of `blocks()` on other storage, which the caller keeps.
  void rebind_blocks(std::span<AnyField> views) noexcept {
    data_ = views.data();
    if (!views.empty()) residence_ = views.front().residence_;
  }
  /// \endcond

  /// The start of the storage: the lowest ghost. On blocks, it is only for Haloport's own calls.
  [[nodiscard]] void* data() const noexcept { return data_; }
  /// For a field on a `BlockGrid`: a view of each of this rank's blocks. Other fields have none.
  [[nodiscard]] std::span<const AnyField> blocks() const {
    return {static_cast<const AnyField*>(data_), block_grid() ? block_grid().blocks().size() : 0};
  }

  /// The same layout on other storage of `size()` elements.
  void rebind(void* data) {
    check_storage(data, static_cast<std::size_t>(size()));
    data_ = data;
  }

  /// A typed view. Throws unless the elements are of that type.
  template <Element T>
  [[nodiscard]] FieldView<T> as() const {
    check_element(element_type<T>);
    return {*this, static_cast<T*>(data_)};
  }

 private:
  friend class detail::HaloState;
  AnyField(const FieldBase& layout, void* data) noexcept : FieldBase(layout), data_(data) {}
  AnyField(std::shared_ptr<const detail::FieldShape> shape, void* data)
      : FieldBase(std::move(shape)), data_(data) {}

  void* data_ = nullptr;
};

}  // namespace haloport
