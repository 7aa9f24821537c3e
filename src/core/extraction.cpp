// A *pass* rounds the terms to multiples of one power of two, which add up as integers. What the rounding
// leaves goes into the next pass, with a smaller power.
#include "core/extraction.hpp"

#include <array>
#include <bit>
#include <cstdlib>
#include <span>
#include <type_traits>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace haloport::detail {

#ifdef __x86_64__

namespace {

constexpr std::int64_t vector_lanes = 4;

// Whole multiples of 2^(exponent - 1075), for a biased exponent.
struct Extracted {
  std::int64_t multiples = 0;
  int exponent = 0;
};

// Beyond this many passes, bins by exponent are faster.
struct Passes {
  std::array<Extracted, 8> found;
  std::size_t count = 0;
  std::size_t most = 4;

  void add_to(long_number::Words& words, bool negate) const {
    for (const Extracted& each : std::span(found).first(count)) {
      long_number::add(words, static_cast<std::uint64_t>(std::abs(each.multiples)),
                       static_cast<unsigned>(each.exponent - 1075 - long_number::lowest_exponent),
                       (each.multiples < 0) != negate);
    }
  }
};

[[gnu::target("avx2,fma")]] __m256i magnitudes(__m256d values) {
  return _mm256_and_si256(_mm256_castpd_si256(values), _mm256_set1_epi64x(INT64_MAX));
}

// The halves of each number are compared apart. That keeps the largest exponent, and whether all are 0.
[[gnu::target("avx2,fma")]] __m256i larger(__m256i largest, __m256d values) {
  return _mm256_max_epu32(largest, magnitudes(values));
}

[[gnu::target("avx2,fma")]] std::uint64_t largest_of(__m256i lanes) {
  lanes = _mm256_max_epu32(lanes, _mm256_permute4x64_epi64(lanes, 0b01001110));
  return static_cast<std::uint64_t>(_mm256_max_epu32(lanes, _mm256_permute4x64_epi64(lanes, 0b10110001))[0]);
}

// Some compilers reorder sums by default, and would find that nothing is left.
[[gnu::target("avx2,fma")]] __m256d opaque(__m256d values) {
  asm("" : "+x"(values));
  return values;
}

// The numbers beyond `count` are 0.
template <class T>
[[gnu::target("avx2,fma"), gnu::always_inline]] inline __m256d four_at(Strided<T> terms, std::int64_t at,
                                                                       std::int64_t count) {
  const T* const first = terms.first + at * terms.stride;
  if (at + vector_lanes > count) [[unlikely]] {
    std::array<double, vector_lanes> last{};
    for (std::int64_t i = 0; at + i < count; ++i) last[static_cast<std::size_t>(i)] = first[i * terms.stride];
    return _mm256_loadu_pd(last.data());
  }
  if constexpr (std::is_same_v<T, double>) {
    if (terms.stride == 1) return _mm256_loadu_pd(first);
  } else {
    if (terms.stride == 1) return _mm256_cvtps_pd(_mm_loadu_ps(first));
  }
  return _mm256_setr_pd(first[0], first[terms.stride], first[2 * terms.stride], first[3 * terms.stride]);
}

// `largest` has the bits of a bound on the terms, as `larger` gives it.
[[gnu::target("avx2,fma")]] bool extract(Passes& passes, double* terms, std::int64_t count,
                                         std::uint64_t largest) {
  while (largest != 0) {
    // With a term added, 1.5 times this power keeps its exponent, so the sum's bits count multiples.
    const int exponent = static_cast<int>(largest >> 52) + 3;
    if (exponent >= 2047 || exponent < 64 || passes.count == passes.most) return false;
    const std::uint64_t shift_bits = static_cast<std::uint64_t>(exponent) << 52 | std::uint64_t{1} << 51;
    const __m256d shift = _mm256_set1_pd(std::bit_cast<double>(shift_bits));
    __m256i sums = _mm256_setzero_si256();
    __m256i rests = _mm256_setzero_si256();
    std::int64_t at = 0;
#pragma GCC unroll 2
    for (; at < count; at += vector_lanes) {
      const __m256d term = _mm256_load_pd(terms + at);
      const __m256d shifted = opaque(term + shift);
      const __m256d rest = term - opaque(shifted - shift);
      _mm256_store_pd(terms + at, rest);
      sums = _mm256_add_epi64(sums, _mm256_castpd_si256(shifted));
      rests = larger(rests, rest);
    }
    std::uint64_t multiples = 0 - static_cast<std::uint64_t>(at) * shift_bits;
    for (int lane = 0; lane < vector_lanes; ++lane) multiples += static_cast<std::uint64_t>(sums[lane]);
    passes.found[passes.count++] = {static_cast<std::int64_t>(multiples), exponent};
    largest = largest_of(rests);
  }
  return true;
}

template <class T>
[[gnu::target("avx2,fma")]] bool extract_terms(Passes& passes, Strided<T> terms, std::int64_t count) {
  alignas(32) std::array<double, block_terms> copy;
  __m256i largest = _mm256_setzero_si256();
  for (std::int64_t at = 0; at < count; at += vector_lanes) {
    const __m256d term = four_at(terms, at, count);
    _mm256_store_pd(copy.data() + at, term);
    largest = larger(largest, term);
  }
  return extract(passes, copy.data(), count, largest_of(largest));
}

// A product is its rounded value plus the error of that, unless the error underflows.
template <class T>
[[gnu::target("avx2,fma")]] bool extract_products(Passes& passes, Strided<T> a, Strided<T> b,
                                                  std::int64_t count) {
  alignas(32) std::array<double, block_terms> products;
  alignas(32) std::array<double, block_terms> errors;
  const __m256d zero = _mm256_setzero_pd();
  __m256i largest = _mm256_setzero_si256();
  __m256i largest_error = largest;
  __m256d underflows = zero;
  for (std::int64_t at = 0; at < count; at += vector_lanes) {
    const __m256d x = four_at(a, at, count);
    const __m256d y = four_at(b, at, count);
    const __m256d product = opaque(x * y);
    const __m256d error = _mm256_fmsub_pd(x, y, product);
    _mm256_store_pd(products.data() + at, product);
    _mm256_store_pd(errors.data() + at, error);
    largest = larger(largest, product);
    largest_error = larger(largest_error, error);
    const __m256d tiny =
        _mm256_cmp_pd(_mm256_castsi256_pd(magnitudes(product)), _mm256_set1_pd(0x1p-960), _CMP_LT_OQ);
    const __m256d neither_is_zero =
        _mm256_and_pd(_mm256_cmp_pd(x, zero, _CMP_NEQ_OQ), _mm256_cmp_pd(y, zero, _CMP_NEQ_OQ));
    underflows = _mm256_or_pd(underflows, _mm256_and_pd(tiny, neither_is_zero));
  }
  if (_mm256_movemask_pd(underflows) != 0 || !extract(passes, products.data(), count, largest_of(largest)))
    return false;
  passes.most = passes.found.size();
  return extract(passes, errors.data(), count, largest_of(largest_error));
}

// IEEE's defaults, whatever the program has set. The flags that are raised meanwhile vanish.
class DefaultModes {
 public:
  DefaultModes() { _mm_setcsr(_MM_MASK_MASK | (callers_ & _MM_EXCEPT_MASK)); }
  DefaultModes(const DefaultModes&) = delete;
  DefaultModes& operator=(const DefaultModes&) = delete;
  ~DefaultModes() { _mm_setcsr(callers_); }

 private:
  unsigned callers_ = _mm_getcsr();
};

bool is_worthwhile(std::int64_t count) {
  return count >= 8 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

}  // namespace

template <class T>
bool extract_sum(long_number::Words& words, Strided<T> terms, std::int64_t count) noexcept {
  if (!is_worthwhile(count)) return false;
  const DefaultModes modes;
  Passes passes;
  if (!extract_terms(passes, terms, count)) return false;
  passes.add_to(words, false);
  return true;
}

template <class T>
bool extract_dot(long_number::Words& words, Strided<T> a, Strided<T> b, std::int64_t count,
                 bool negate) noexcept {
  if (!is_worthwhile(count)) return false;
  const DefaultModes modes;
  Passes passes;
  if (!extract_products(passes, a, b, count)) return false;
  passes.add_to(words, negate);
  return true;
}

#else

template <class T>
bool extract_sum(long_number::Words& /*words*/, Strided<T> /*terms*/, std::int64_t /*count*/) noexcept {
  return false;
}

template <class T>
bool extract_dot(long_number::Words& /*words*/, Strided<T> /*a*/, Strided<T> /*b*/, std::int64_t /*count*/,
                 bool /*negate*/) noexcept {
  return false;
}

#endif

template bool extract_sum(long_number::Words&, Strided<float>, std::int64_t) noexcept;
template bool extract_sum(long_number::Words&, Strided<double>, std::int64_t) noexcept;
template bool extract_dot(long_number::Words&, Strided<float>, Strided<float>, std::int64_t, bool) noexcept;
template bool extract_dot(long_number::Words&, Strided<double>, Strided<double>, std::int64_t, bool) noexcept;

}  // namespace haloport::detail
