/// \file
#pragma once

#include <haloport/config.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <ranges>
#include <string>
#include <type_traits>

namespace haloport {

/// The most axes that a grid can have.
inline constexpr int max_axes = 8;

/// Which axis runs fastest.
enum class Order {
  row_major,     ///< the last, as in C
  column_major,  ///< the first, as in Fortran
};

/// The two ends of an axis.
enum class Side { low, high };

namespace detail {

[[noreturn]] HALOPORT_API void refuse_too_many_axes();
[[noreturn]] HALOPORT_API void refuse_huge_integer(std::uint64_t value);

// Lets braces mix int and size_t, which would otherwise be a narrowing error.
struct Integer {
  template <std::integral U>
  constexpr Integer(U given) : value(static_cast<std::int64_t>(given)) {
    if (std::is_unsigned_v<U> && value < 0) refuse_huge_integer(static_cast<std::uint64_t>(given));
  }
  std::int64_t value;
};

template <class R>
concept IntegerRange = std::ranges::input_range<const R> && std::integral<std::ranges::range_value_t<R>>;

template <class R>
concept OfAxes = requires {
  typename R::Space;
};

struct GlobalSpace;
struct LocalSpace;

}  // namespace detail

/// One value for each axis: a list of up to `max_axes` entries, or a bare value that stands for every axis.
template <std::integral T, class SpaceTag = detail::GlobalSpace>
class PerAxis {
 public:
  using Space = SpaceTag;
  using value_type = T;

  /// An empty list. In a spec it means "the default".
  constexpr PerAxis() = default;

  /// A bare value: `.periodic = true`. Its `size()` is 0 until the axis count is known.
  template <std::integral U>
  constexpr PerAxis(U value) : bare_(true) {
    values_.fill(static_cast<T>(detail::Integer(value).value));
  }

  /// A list from braces: `.cells = {64, 48, 32}`.
  constexpr PerAxis(std::initializer_list<detail::Integer> values) {
    for (const detail::Integer entry : values) push_back(static_cast<T>(entry.value));
  }

  /// A list from a range of any integer type. Between global and local indices it must be spelled out.
  template <detail::IntegerRange R>
  constexpr explicit(detail::OfAxes<R>) PerAxis(const R& values) {
    for (const std::ranges::range_value_t<R> entry : values) {
      push_back(static_cast<T>(detail::Integer(entry).value));
    }
  }

  /// A list of `axes` equal entries.
  [[nodiscard]] static constexpr PerAxis filled(int axes, T value) {
    PerAxis list;
    for (int axis = 0; axis < axes; ++axis) list.push_back(value);
    return list;
  }

  /// The length of the list.
  [[nodiscard]] constexpr int size() const noexcept { return size_; }
  /// Whether this is a bare value.
  [[nodiscard]] constexpr bool bare() const noexcept { return bare_; }
  /// Whether this is neither a bare value nor a list with entries.
  [[nodiscard]] constexpr bool empty() const noexcept { return size_ == 0 && !bare_; }

  /// The entry for an axis, unchecked.
  template <std::integral Axis>
  constexpr T& operator[](Axis axis) noexcept {
    return values_[static_cast<std::size_t>(axis)];
  }
  template <std::integral Axis>
  constexpr const T& operator[](Axis axis) const noexcept {
    return values_[static_cast<std::size_t>(axis)];
  }

  /// The entries of the list.
  [[nodiscard]] constexpr T* begin() noexcept { return values_.data(); }
  [[nodiscard]] constexpr T* end() noexcept { return values_.data() + size_; }
  [[nodiscard]] constexpr const T* begin() const noexcept { return values_.data(); }
  [[nodiscard]] constexpr const T* end() const noexcept { return values_.data() + size_; }

  /// Adds an entry. A bare value becomes a list of that one entry.
  constexpr void push_back(T value) {
    if (bare_) *this = {};
    if (size_ == max_axes) detail::refuse_too_many_axes();
    (*this)[size_++] = value;
  }

  friend constexpr bool operator==(const PerAxis&, const PerAxis&) = default;

 private:
  std::array<T, max_axes> values_{};
  int size_ = 0;
  bool bare_ = false;
};

/// Global indices, coordinates and extents.
using Index = PerAxis<std::int64_t>;

/// Indices that count from a rank's first owned cell.
using LocalIndex = PerAxis<std::int64_t, detail::LocalSpace>;

/// "(64, 48, 32)", or the bare value.
template <class T, class Space>
std::string to_string(const PerAxis<T, Space>& values) {
  const auto entry = [](T value) -> std::string {
    if constexpr (std::is_same_v<T, bool>) {
      return value ? "true" : "false";
    } else {
      return std::to_string(value);
    }
  };
  if (values.bare()) return entry(values[0]);
  std::string text = "(";
  for (const T value : values) text.append(text.size() > 1 ? ", " : "").append(entry(value));
  return text + ")";
}

}  // namespace haloport
