/// \file
#pragma once

#include <haloport/config.hpp>

#include <complex>
#include <cstddef>
#include <string>
#include <type_traits>

namespace haloport {

/// Anything that can travel as its bytes.
template <class T>
concept Element = std::is_trivially_copyable_v<T>;

/// What the library knows of an element at run time.
struct ElementType {
  enum class Kind { opaque, signed_integer, unsigned_integer, real, complex };

  Kind kind = Kind::opaque;
  std::size_t size = 1;
  std::size_t alignment = 1;

  friend constexpr bool operator==(const ElementType&, const ElementType&) = default;
};

namespace detail {

template <class T>
inline constexpr bool is_complex = false;
template <std::floating_point T>
inline constexpr bool is_complex<std::complex<T>> = true;

template <class T>
constexpr ElementType::Kind kind_of() {
  using Kind = ElementType::Kind;
  if (std::is_floating_point_v<T>) return Kind::real;
  if (is_complex<T>) return Kind::complex;
  if (!std::is_integral_v<T> || std::is_same_v<T, bool>) return Kind::opaque;
  return std::is_signed_v<T> ? Kind::signed_integer : Kind::unsigned_integer;
}

}  // namespace detail

/// The description of `T`.
template <Element T>
inline constexpr ElementType element_type{detail::kind_of<std::remove_cv_t<T>>(), sizeof(T), alignof(T)};

/// "float64", "int32", "complex128" or "a 24-byte type".
HALOPORT_API std::string to_string(const ElementType& type);

}  // namespace haloport
