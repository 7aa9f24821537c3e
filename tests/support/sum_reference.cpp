#include "support/sum_reference.hpp"

#include <mpfr.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace haloport::test {

template <class T>
T reference_dot(const std::vector<T>& a, const std::vector<T>& b) {
  mpfr_t total;
  mpfr_t product;
  mpfr_init2(total, 4400);
  mpfr_init2(product, 106);
  mpfr_set_zero(total, a.empty() ? 1 : -1);  // -0 changes no sum
  for (std::size_t i = 0; i < a.size(); ++i) {
    mpfr_set_d(product, a[i], MPFR_RNDN);
    mpfr_mul_d(product, product, b[i], MPFR_RNDN);
    mpfr_add(total, total, product, MPFR_RNDN);
  }
  const auto result = static_cast<T>(sizeof(T) == sizeof(float) ? mpfr_get_flt(total, MPFR_RNDN)
                                                                : mpfr_get_d(total, MPFR_RNDN));
  mpfr_clear(total);
  mpfr_clear(product);
  return result;
}

template <class T>
std::vector<T> hard_terms(Random& random, std::int64_t count) {
  using Limits = std::numeric_limits<T>;
  constexpr std::int64_t least = Limits::min_exponent - 2 * Limits::digits;
  constexpr std::int64_t most = Limits::max_exponent - Limits::digits;
  const auto centre = random.pick<std::int64_t>(
      {least + Limits::digits, least / 2, -Limits::digits, most / 2, most, random.between(least, most)});
  const auto spread = random.pick<std::int64_t>({0, 3, 60, 2000});
  const bool one_sign = random.one_in(3);
  std::vector<T> terms;
  while (std::ssize(terms) < count) {
    // Short mantissas make ties.
    const int zeros = random.pick({0, 0, Limits::digits - 3});
    const auto mantissa = static_cast<T>(random.bits() >> (64 - Limits::digits + zeros) << zeros);
    const auto exponent = static_cast<int>(std::clamp(centre + random.between(-spread, spread), least, most));
    const T term = std::ldexp(one_sign || random.one_in(2) ? mantissa : -mantissa, exponent);
    terms.push_back(!terms.empty() && !one_sign && random.one_in(2) ? -terms.back() : term);
  }
  random.shuffle(terms);
  return terms;
}

template float reference_dot(const std::vector<float>&, const std::vector<float>&);
template double reference_dot(const std::vector<double>&, const std::vector<double>&);
template std::vector<float> hard_terms(Random&, std::int64_t);
template std::vector<double> hard_terms(Random&, std::int64_t);

testing::AssertionResult same_bits(double found, double expected) {
  if (std::isnan(expected) ? std::isnan(found)
                           : found == expected && std::signbit(found) == std::signbit(expected)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << (testing::Message()
                                         << std::hexfloat << found << " is not " << expected);
}

}  // namespace haloport::test
