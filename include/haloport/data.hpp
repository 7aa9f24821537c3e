/// \file
/// What communication calls take: one value, or any contiguous range.
#pragma once

#include <haloport/element_type.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>

namespace haloport {

/// One thing that can travel. A pointer cannot: give a `std::span` of what it points to.
template <class T>
concept Value =
    Element<std::remove_cvref_t<T>> && !std::ranges::range<T> && !std::is_pointer_v<std::remove_cvref_t<T>>;

/// A span, a vector, an array or a string.
template <class R>
concept Contiguous =
    std::ranges::contiguous_range<R> && std::ranges::sized_range<R> && Element<std::ranges::range_value_t<R>>;

/// A value or a contiguous range.
template <class D>
concept Data = Value<D> || Contiguous<D>;

/// An integer, a floating-point or a complex number.
template <class T>
concept Number = element_type<T>
.kind != ElementType::Kind::opaque;

/// A number that can be compared.
template <class T>
concept Real = Number<T> && !detail::is_complex<std::remove_cv_t<T>>;

/// A value and where it was found: a rank, a cell's number, or whatever the caller chooses.
template <Real T>
struct Located {
  T value{};
  std::int64_t location = 0;

  friend constexpr bool operator==(const Located&, const Located&) = default;
};

template <Real T, std::integral Location>
Located(T, Location) -> Located<T>;

namespace detail {

template <Data D>
constexpr auto as_span(D& data) noexcept {
  if constexpr (Contiguous<D>) {
    return std::span(std::ranges::data(data), static_cast<std::size_t>(std::ranges::size(data)));
  } else {
    return std::span(std::addressof(data), std::size_t{1});
  }
}

template <class D>
using SpanOf = decltype(as_span(std::declval<std::remove_reference_t<D>&>()));

template <class D>
using ValueOf = typename SpanOf<D>::value_type;

// Data as compiled code sees it.
template <class Byte>
struct BasicItems {
  std::span<Byte> bytes;
  std::size_t element = 1;
  ElementType::Kind kind = ElementType::Kind::opaque;
  bool borrowed = false;  // only then can it be a GPU's memory

  [[nodiscard]] std::size_t count() const noexcept { return bytes.size() / element; }
  template <std::same_as<const std::byte> Const>
  operator BasicItems<Const>() const noexcept {
    return {bytes, element, kind, borrowed};
  }
};
using Items = BasicItems<std::byte>;
using ConstItems = BasicItems<const std::byte>;

template <Data D>
auto items(D& data) noexcept {
  if constexpr (std::is_const_v<typename SpanOf<D>::element_type>) {
    return ConstItems{std::as_bytes(as_span(data)), sizeof(ValueOf<D>), element_type<ValueOf<D>>.kind,
                      std::ranges::borrowed_range<std::remove_cv_t<D>>};
  } else {
    return Items{std::as_writable_bytes(as_span(data)), sizeof(ValueOf<D>), element_type<ValueOf<D>>.kind,
                 std::ranges::borrowed_range<std::remove_cv_t<D>>};
  }
}

}  // namespace detail

/// Data that a call can write to, and that the caller can see afterwards.
template <class D>
concept WritableData = Data<D> && !std::is_const_v<typename detail::SpanOf<D>::element_type> &&
                       (std::is_lvalue_reference_v<D> || std::ranges::borrowed_range<D>);

/// Writable data with the elements of `In`.
template <class Out, class In>
concept WritableLike = WritableData<Out> && std::same_as<detail::ValueOf<Out>, detail::ValueOf<const In>>;

/// A range whose elements a call can write to.
template <class R>
concept WritableRange = Contiguous<R> && WritableData<R>;

}  // namespace haloport
