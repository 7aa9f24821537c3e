/// \file
#pragma once

#include <haloport/data.hpp>
#include <haloport/memory.hpp>

#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace haloport {

/// The types whose sums can be exact.
template <class T>
concept Summable = std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

namespace detail {

// `count` numbers, `stride` apart.
template <class T>
struct Strided {
  const T* first = nullptr;
  std::int64_t stride = 1;
};

// One real sum, of doubles and of their products, with nothing rounded.
class HALOPORT_API Accumulator {
 public:
  // Digits of 32 bits from 2^-2148 up, and then counts of special terms. Adding two of these adds the sums.
  using Words = std::array<std::int64_t, 142>;

  void add(Strided<double> terms, std::int64_t count);
  void add(Strided<float> terms, std::int64_t count);
  void add_products(Strided<double> a, Strided<double> b, std::int64_t count, bool negate);
  void add_products(Strided<float> a, Strided<float> b, std::int64_t count, bool negate);
  void add(const Words& words);

  [[nodiscard]] Words words() const;
  static void round(const Words& words, double& result);
  static void round(const Words& words, float& result);

 private:
  [[gnu::visibility("hidden")]] bool count_terms(std::int64_t count);
  template <class T>
  [[gnu::visibility("hidden")]] void add_terms(Strided<T> terms, std::int64_t count);
  template <class T>
  [[gnu::visibility("hidden")]] void add_pairs(Strided<T> a, Strided<T> b, std::int64_t count, bool negate);

  Words words_{};
  std::int64_t terms_ = 0;
  // Tables by exponent, which are faster than the digits but worth their size only for many terms.
  std::vector<std::uint64_t> sums_;
  std::vector<std::uint64_t> products_;
};

[[noreturn]] HALOPORT_API void refuse_lengths(const char* call, std::size_t first, std::size_t second);

}  // namespace detail

/// A sum that rounds only once, when it is read, so that the order of its terms changes no bit.
/// `Comm::exact_sum` adds up the accumulators of all ranks.
template <Summable T>
class ExactSum {
 public:
  /// Adds a term.
  ExactSum& operator+=(T term) {
    add(1, &term, 1);
    return *this;
  }
  /// Adds another sum.
  ExactSum& operator+=(const ExactSum& other) {
    for (std::size_t i = 0; i < parts; ++i) parts_[i].add(other.parts_[i].words());
    return *this;
  }

  /// Adds every term of a range.
  template <Contiguous R>
  requires std::same_as<detail::ValueOf<const R>, T>
  void add(const R& terms) {
    if (!std::ranges::empty(terms)) detail::check_on_host(std::ranges::data(terms), "exact_sum");
    add(std::ranges::ssize(terms), std::ranges::data(terms), 1);
  }
  /// Adds `count` terms that lie `stride` elements apart.
  void add(std::int64_t count, const T* terms, std::int64_t stride) {
    for (std::size_t i = 0; i < parts && count > 0; ++i) parts_[i].add(part(terms, stride, i), count);
  }

  /// Adds a times b, without rounding the product.
  void add_product(T a, T b) {
    if constexpr (parts == 2) a = std::conj(a);
    add_dot(1, &a, 1, &b, 1);
  }

  /// Adds the dot product of two ranges of one length. If they are complex, `a` is conjugated.
  template <Contiguous A, Contiguous B>
  requires std::same_as<detail::ValueOf<const A>, T> && std::same_as<detail::ValueOf<const B>, T>
  void add_dot(const A& a, const B& b) {
    if (std::ranges::size(a) != std::ranges::size(b))
      detail::refuse_lengths("exact_dot", std::ranges::size(a), std::ranges::size(b));
    for (const T* terms : std::array<const T*, 2>{std::ranges::data(a), std::ranges::data(b)})
      detail::check_on_host(terms, "exact_dot");
    add_dot(std::ranges::ssize(a), std::ranges::data(a), 1, std::ranges::data(b), 1);
  }
  /// The same, for `count` elements with a stride each.
  void add_dot(std::int64_t count, const T* a, std::int64_t a_stride, const T* b, std::int64_t b_stride) {
    for (std::size_t i = 0; i < parts && count > 0; ++i) {
      for (std::size_t j = 0; j < parts; ++j) {
        parts_[i ^ j].add_products(part(a, a_stride, i), part(b, b_stride, j), count, i > j);
      }
    }
  }

  /// This rank's sum, rounded to nearest with ties to even.
  [[nodiscard]] T value() const { return rounded(words()); }

 private:
  friend class Comm;
  static constexpr std::size_t parts = detail::is_complex<T> ? 2 : 1;
  using Part = decltype(std::real(T{}));
  using Words = std::array<detail::Accumulator::Words, parts>;

  static detail::Strided<Part> part(const T* first, std::int64_t stride, std::size_t which) {
    return {reinterpret_cast<const Part*>(first) + which, stride * static_cast<std::int64_t>(parts)};
  }

  [[nodiscard]] Words words() const {
    Words all{};
    for (std::size_t i = 0; i < parts; ++i) all[i] = parts_[i].words();
    return all;
  }

  static T rounded(const Words& words) {
    T result{};
    for (std::size_t i = 0; i < parts; ++i)
      detail::Accumulator::round(words[i], reinterpret_cast<Part*>(&result)[i]);
    return result;
  }

  std::array<detail::Accumulator, parts> parts_;
};

}  // namespace haloport
