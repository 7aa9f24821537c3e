#include "support/expect_error.hpp"
#include "support/sum_reference.hpp"

#include <haloport/exact_sum.hpp>

#include <cmath>
#include <limits>

namespace haloport::test {
namespace {

template <class T>
void expect_exact(const std::vector<T>& a, const std::vector<T>& b) {
  ExactSum<T> at_once;
  ExactSum<T> dot;
  at_once.add(a);
  dot.add_dot(a, b);
  std::array<ExactSum<T>, 2> one_by_one;
  ExactSum<T> products;
  for (std::size_t i = a.size(); i-- > 0;) {
    one_by_one[i % 2] += a[i];
    products.add_product(a[i], b[i]);
  }
  one_by_one[0] += one_by_one[1];
  EXPECT_TRUE(same_bits(at_once.value(), reference_sum(a)));
  EXPECT_TRUE(same_bits(one_by_one[0].value(), at_once.value()));
  EXPECT_TRUE(same_bits(dot.value(), reference_dot(a, b)));
  EXPECT_TRUE(same_bits(products.value(), dot.value()));
}

template <class T>
void expect_exact_on_hard_terms() {
  Random random(sizeof(T));
  for (int round = 0; round < 3000; ++round) {
    const std::int64_t count = round % 30 == 0 ? random.between(1000, 9000) : random.between(0, 9);
    const std::vector<T> a = hard_terms<T>(random, count);
    expect_exact(a, hard_terms<T>(random, count));
  }
}

TEST(ExactSum, EqualsMpfrOnHardDoubles) { expect_exact_on_hard_terms<double>(); }

TEST(ExactSum, EqualsMpfrOnHardFloats) { expect_exact_on_hard_terms<float>(); }

// Vector registers take blocks whose terms are not too far apart, anywhere but at the ends of the range.
template <class T>
void expect_exact_on_close_terms() {
  using Limits = std::numeric_limits<T>;
  Random random(sizeof(T));
  for (int round = 0; round < 1500; ++round) {
    const std::int64_t count = round % 30 == 0 ? random.between(1000, 3000) : random.between(8, 40);
    const auto close_terms = [&] {
      const std::int64_t top = random.between(Limits::min_exponent - Limits::digits, Limits::max_exponent);
      const std::int64_t spread = random.pick({0, 3, 60, 150});
      const bool one_sign = random.one_in(2);
      std::vector<T> terms;
      while (std::ssize(terms) < count) {
        const std::int64_t most = (std::int64_t{1} << Limits::digits) - 1;
        const auto whole = static_cast<T>(random.one_in(4)   ? most
                                          : random.one_in(9) ? 0
                                                             : random.between(one_sign ? 0 : -most, most));
        terms.push_back(
            std::ldexp(whole, static_cast<int>(top - random.between(0, spread)) - Limits::digits));
      }
      return terms;
    };
    // The second half cancels all but the lowest bits of the first.
    std::vector<T> a = close_terms();
    std::vector<T> b = close_terms();
    for (std::size_t i = 0; i < a.size() / 2 && round % 2 == 0; ++i) {
      a[a.size() - 1 - i] = -std::nextafter(a[i], T{0});
      b[a.size() - 1 - i] = b[i];
    }
    expect_exact(a, b);
  }
}

TEST(ExactSum, EqualsMpfrOnTermsThatAreCloseTogether) {
  expect_exact_on_close_terms<double>();
  expect_exact_on_close_terms<float>();
}

template <class T>
void expect_exact_on_edges() {
  using Limits = std::numeric_limits<T>;
  const T half_ulp_of_max = std::ldexp(T{1}, Limits::max_exponent - Limits::digits - 1);
  std::vector<T> edges{Limits::quiet_NaN()};
  for (const T value : {T{0}, Limits::denorm_min(), Limits::min(), Limits::epsilon() / 2, T{0.5}, T{1},
                        1 + Limits::epsilon(), half_ulp_of_max, Limits::max(), Limits::infinity()}) {
    edges.insert(edges.end(), {value, -value});
  }
  for (const T x : edges) {
    for (const T y : edges) {
      expect_exact<T>({x}, {y});
      for (const T z : edges) expect_exact<T>({x, y, z}, {z, x, y});
    }
    expect_exact(std::vector<T>(2001, x), std::vector<T>(2001, -T{1}));
  }
}

TEST(ExactSum, EqualsMpfrOnTiesOverflowZerosAndNaN) {
  expect_exact_on_edges<double>();
  expect_exact_on_edges<float>();
}

TEST(ExactSum, MillionsOfEqualProductsDoNotOverflowABin) {
  const std::vector<double> terms(1 << 20, 2 - std::numeric_limits<double>::epsilon());
  ExactSum<double> sum;
  for (int i = 0; i < 8; ++i) sum.add_dot(terms, terms);
  EXPECT_TRUE(same_bits(sum.value(), (1 << 23) * (terms[0] * terms[0])));
}

TEST(ExactSum, ComplexDotConjugatesItsFirstFactor) {
  using Complex = std::complex<double>;
  ExactSum<Complex> sum;
  sum.add_dot(std::vector<Complex>{{1, 2}, {1e200, 0}, {1e200, 0}},
              std::vector<Complex>{{3, 5}, {1e200, 0}, {-1e200, 0}});
  EXPECT_EQ(sum.value(), Complex(13, -1));
  sum.add_product({1, 2}, {3, 5});
  sum += Complex(1, 1);
  EXPECT_EQ(sum.value(), Complex(13 - 7 + 1, -1 + 11 + 1));
  EXPECT_REFUSED(sum.add_dot(std::vector<Complex>(2), std::vector<Complex>(3)), "2 elements", "other 3");
}

}  // namespace
}  // namespace haloport::test
