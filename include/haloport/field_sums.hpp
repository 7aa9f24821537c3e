/// \file
/// Reductions over a field's owned cells, all components together. Each is collective over the grid's ranks.
/// They count each id of an index map once, and each point of a seam. A field on a GPU is first copied to the
/// host.
#pragma once

#include <haloport/exact_sum.hpp>
#include <haloport/field.hpp>

#include <complex>
#include <concepts>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <vector>

namespace haloport {

/// A `Field`, a `BlockField`, or a view of either.
template <class F>
concept TypedField = std::derived_from<F, FieldBase> && requires {
  typename F::element_type;
};

namespace detail {

template <class F>
using ElementOf = std::remove_const_t<typename F::element_type>;

// A line of owned elements in two fields, in host memory. Strides count elements.
struct Line {
  std::int64_t count = 0;
  const void* a = nullptr;
  std::int64_t a_stride = 0;
  const void* b = nullptr;
  std::int64_t b_stride = 0;
};

// Throws unless the fields have the same cells and components.
HALOPORT_API void for_each_line(const FieldBase& a, const void* a_data, const FieldBase& b,
                                const void* b_data, const std::function<void(const Line&)>& visit);

// Writes the least or greatest owned element.
HALOPORT_API void find_extreme(const FieldBase& field, const void* data, Reduction how, void* result);

// `results` makes room for that many elements.
HALOPORT_API void sum_along(const FieldBase& field, const void* data, const Index& axes,
                            const std::function<void*(std::size_t)>& results);

// Plain sums of many small numbers would overflow or lose all their digits.
template <class T>
struct Wider {
  using Type = std::conditional_t<std::is_integral_v<T>,
                                  std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>,
                                  std::common_type_t<T, double>>;
};
template <class T>
struct Wider<std::complex<T>> {
  using Type = std::complex<typename Wider<T>::Type>;
};

template <class A, class B, class Term>
auto plain_sum(const A& a, const B& b, const Term& term) {
  using Total = typename Wider<ElementOf<A>>::Type;
  Total total{};
  for_each_line(a, a.data(), b, b.data(), [&](const Line& line) {
    const auto* const x = static_cast<const ElementOf<A>*>(line.a);
    const auto* const y = static_cast<const ElementOf<A>*>(line.b);
    Total part{};
    for (std::int64_t i = 0; i < line.count; ++i)
      part += term(Total(x[i * line.a_stride]), Total(y[i * line.b_stride]));
    total += part;
  });
  return a.comm().sum(total);
}

template <class F>
ElementOf<F> extreme(const F& u, Reduction how) {
  ElementOf<F> result{};
  find_extreme(u, u.data(), how, &result);
  return result;
}

}  // namespace detail

/// The sum, added up in at least 64 bits. Its rounding depends on the decomposition.
template <TypedField F>
requires Number<detail::ElementOf<F>>
[[nodiscard]] auto sum(const F& u) {
  return detail::plain_sum(u, u, [](auto x, auto /*same*/) { return x; });
}

/// The dot product of two fields of one grid, likewise. If they are complex, `a` is conjugated.
template <TypedField A, TypedField B>
requires Number<detail::ElementOf<A>> && std::same_as<detail::ElementOf<A>, detail::ElementOf<B>>
[[nodiscard]] auto dot(const A& a, const B& b) {
  return detail::plain_sum(a, b, [](auto x, auto y) {
    if constexpr (detail::is_complex<decltype(x)>) {
      return std::conj(x) * y;
    } else {
      return x * y;
    }
  });
}

/// The least element, or NaN if there is one.
template <TypedField F>
requires Real<detail::ElementOf<F>>
[[nodiscard]] auto min(const F& u) { return detail::extreme(u, Reduction::min); }

/// The greatest element, or NaN if there is one.
template <TypedField F>
requires Real<detail::ElementOf<F>>
[[nodiscard]] auto max(const F& u) { return detail::extreme(u, Reduction::max); }

/// The sum, rounded once: the same bits on any number of ranks and in any layout.
template <TypedField F>
[[nodiscard]] auto exact_sum(const F& u) {
  ExactSum<detail::ElementOf<F>> local;
  detail::for_each_line(u, u.data(), u, u.data(), [&](const detail::Line& line) {
    local.add(line.count, static_cast<const detail::ElementOf<F>*>(line.a), line.a_stride);
  });
  return u.comm().exact_sum(local);
}

/// The same over some axes only, such as `{2, 3}`: a sum for each cell of the other axes, in row-major order,
/// on every rank.
template <TypedField F>
requires Summable<detail::ElementOf<F>>
[[nodiscard]] auto exact_sum(const F& u, const Index& axes) {
  std::vector<detail::ElementOf<F>> sums;
  detail::sum_along(u, u.data(), axes, [&](std::size_t count) {
    sums.resize(count);
    return sums.data();
  });
  return sums;
}

/// The dot product, rounded once. If the fields are complex, `a` is conjugated.
template <TypedField A, TypedField B>
requires std::same_as<detail::ElementOf<A>, detail::ElementOf<B>>
[[nodiscard]] auto exact_dot(const A& a, const B& b) {
  using T = detail::ElementOf<A>;
  ExactSum<T> local;
  detail::for_each_line(a, a.data(), b, b.data(), [&](const detail::Line& line) {
    local.add_dot(line.count, static_cast<const T*>(line.a), line.a_stride, static_cast<const T*>(line.b),
                  line.b_stride);
  });
  return a.comm().exact_sum(local);
}

}  // namespace haloport
