// Combining arrays of numbers whose type is known at run time.
#pragma once

#include "core/text.hpp"

#include <haloport/reduction.hpp>

#include <bit>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace haloport::detail {

struct Reducer {
  /// out = a op b, over `bytes` of each. `out` may be `a` or `b`. It is commutative bit for bit, because MPI
  /// is told that it commutes.
  using Combine = void (*)(const std::byte* a, const std::byte* b, std::byte* out,
                           std::size_t bytes) noexcept;

  Operand operand;
  Reduction how = Reduction::sum;
  std::size_t size = 1;  ///< of one element
  Combine combine = nullptr;
};

/// Throws if the operand's type does not support this reduction.
Reducer reducer_for(const Operand& operand, Reduction how);

/// Whether `a` is less than `b`, with -0 less than +0. Neither is NaN.
template <class T>
bool precedes(T a, T b) noexcept {
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    // Compare the bits, since a process may be set to read subnormal numbers as 0, as -ffast-math does.
    using Bits = std::conditional_t<std::is_same_v<T, float>, std::int32_t, std::int64_t>;
    const auto ordered = [](Bits bits) { return bits < 0 ? bits ^ std::numeric_limits<Bits>::max() : bits; };
    return ordered(std::bit_cast<Bits>(a)) < ordered(std::bit_cast<Bits>(b));
  } else if constexpr (std::is_floating_point_v<T>) {
    return a == b ? std::signbit(a) && !std::signbit(b) : a < b;
  } else {
    return a < b;
  }
}

template <Reduction How, class T>
T combined(T a, T b) noexcept {
  if constexpr (How == Reduction::sum && std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) + static_cast<std::make_unsigned_t<T>>(b));
  } else if constexpr (How == Reduction::sum) {
    return a + b;
  } else {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isunordered(a, b)) return std::numeric_limits<T>::quiet_NaN();
    }
    return precedes(a, b) == (How == Reduction::min) ? a : b;
  }
}

/// Calls `visit` with a zero of the real type that `number` describes. Throws if there is none.
template <class Visit>
auto with_real_type(const ElementType& number, const Visit& visit) {
  using Kind = ElementType::Kind;
  if (number.kind == Kind::real) {
    if (number.size == sizeof(double)) return visit(0.0);
    if (number.size == sizeof(float)) return visit(0.0F);
    if (number.size == sizeof(long double)) return visit(0.0L);
  } else if (number.kind == Kind::signed_integer || number.kind == Kind::unsigned_integer) {
    const bool is_signed = number.kind == Kind::signed_integer;
    if (number.size == 8) return is_signed ? visit(std::int64_t{}) : visit(std::uint64_t{});
    if (number.size == 4) return is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
    if (number.size == 2) return is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
    if (number.size == 1) return is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
  }
  fail("elements of ", number,
       " cannot be combined in this way; use integers of up to 64 bits, or floating-point numbers");
}

/// One part of a complex number, or the number itself.
constexpr ElementType real_part_of(const ElementType& number) {
  if (number.kind != ElementType::Kind::complex) return number;
  return {.kind = ElementType::Kind::real, .size = number.size / 2, .alignment = number.alignment};
}

}  // namespace haloport::detail
