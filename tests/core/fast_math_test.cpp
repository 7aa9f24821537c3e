// Built with -ffast-math, so this process takes subnormal numbers for 0. Values are made and compared as
// bits.
#include <haloport/haloport.hpp>

#include <array>
#include <bit>
#include <cfenv>
#include <cstdio>

namespace {

namespace hp = haloport;

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
constexpr Bits<T> sign_bit = Bits<T>{1} << (8 * sizeof(T) - 1);

// The bits of `count` times the least subnormal number.
template <class T>
Bits<T> bits_of_units(std::int64_t count) {
  return count < 0 ? sign_bit<T> | static_cast<Bits<T>>(-count) : static_cast<Bits<T>>(count);
}

// Volatile, or the compiler might take -0 for 0, and NaN for anything.
template <class T>
T from_bits(Bits<T> bits) {
  const volatile Bits<T> hidden = bits;
  return std::bit_cast<T>(Bits<T>{hidden});
}

template <class T>
T units(std::int64_t count) {
  return from_bits<T>(bits_of_units<T>(count));
}

int failures = 0;

template <class T>
void expect_bits(const char* what, T found, Bits<T> expected) {
  const volatile auto bits = std::bit_cast<Bits<T>>(found);
  if (bits == expected) return;
  ++failures;
  std::printf("%s of %zu bytes, in rounding mode %d: %llx is not %llx\n", what, sizeof(T), std::fegetround(),
              static_cast<unsigned long long>(bits), static_cast<unsigned long long>(expected));
}

template <class T>
void expect_units(const char* what, T found, std::int64_t count) {
  expect_bits(what, found, bits_of_units<T>(count));
}

template <class T>
void check_exact_sums(const hp::Comm& world) {
  const std::int64_t ranks = world.size();
  // Few terms and many are added in different ways.
  for (const std::int64_t count : {3, 3000}) {
    std::vector<T> terms;
    std::int64_t total = 0;
    for (std::int64_t i = 0; i < count * ranks; ++i) {
      total += 7 - i % 11;
      if (i % ranks == world.rank()) terms.push_back(units<T>(7 - i % 11));
    }
    expect_units("exact_sum", world.exact_sum(terms), total);
    expect_units("exact_dot", world.exact_dot(terms, std::vector<T>(terms.size(), -2)), -2 * total);
  }

  // A small term beside large ones, whose rounding would show in any other mode.
  std::vector<T> mixed(16, T{3});
  for (std::size_t i = 0; i < 7; ++i) mixed[i] = T{-3};
  mixed[7] = T{-0x1.fffffep-80};
  mixed[8] = T{0x1p-79};
  expect_bits("mixed terms", world.split(world.rank()).exact_sum(mixed), std::bit_cast<Bits<T>>(T{0x1p-103}));

  hp::ExactSum<std::complex<T>> product;
  product.add_product({units<T>(1), units<T>(2)}, {3, 5});
  product += {units<T>(-20), units<T>(100)};
  expect_units("a real part", world.exact_sum(product).real(), ranks * (3 - 10 - 20));
  expect_units("an imaginary part", world.exact_sum(product).imag(), ranks * (5 + 6 + 100));

  for (const std::int64_t halves : {5, 7, -5, -7}) {
    hp::ExactSum<T> tie;
    tie.add_product(units<T>(halves), T{0.5});
    expect_units("a tie", tie.value(), (halves / 2 + halves / 2 % 2));
  }
  const T minus_zero = from_bits<T>(sign_bit<T>);
  expect_bits("a sum of -0", world.exact_sum(minus_zero), sign_bit<T>);
  hp::ExactSum<std::complex<T>> zero;
  zero.add_product({minus_zero, units<T>(0)}, {1, 1});
  expect_bits("a product of zeros", zero.value().real(), sign_bit<T>);
}

template <class T>
void check_extremes(const hp::Comm& world) {
  const int rank = world.rank();
  const int last = world.size() - 1;
  for (const int sign : {1, -1}) {
    const T mine = units<T>(sign * (rank + 1));
    expect_units("min", world.min(mine), sign > 0 ? 1 : -last - 1);
    expect_units("max", world.max(mine), sign > 0 ? last + 1 : -1);
    const hp::Located<T> outermost =
        sign > 0 ? world.max(hp::Located{mine, rank}) : world.min(hp::Located{mine, rank});
    expect_units("a located value", outermost.value, sign * (last + 1));
    expect_units("its location", units<T>(outermost.location), last);
  }
  expect_units("min with normal numbers", world.min(rank == last ? units<T>(3) : T{1}), 3);
}

template <class T>
void check_fields(const hp::Comm& world) {
  hp::Field<T> u(hp::Grid(world, {.cells = {5, 3}, .ranks = {0, 1}}));
  u.fill([](const hp::Index& cell) { return units<T>(10 * (cell[1] - 1) + cell[0] - 2); });
  expect_units("a field's min", hp::min(u), -12);
  expect_units("a field's max", hp::max(u), 12);
  expect_units("a field's exact_sum", hp::exact_sum(u), 0);
  for (std::int64_t column = 0; const T sum : hp::exact_sum(u, {0}))
    expect_units("a sum over an axis", sum, 50 * (column++ - 1));
}

}  // namespace

int main() {
  const hp::Session session;
  for (const int mode : {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO}) {
    std::fesetround(mode);
    check_exact_sums<float>(session.world());
    check_exact_sums<double>(session.world());
    check_extremes<float>(session.world());
    check_extremes<double>(session.world());
    check_fields<float>(session.world());
    check_fields<double>(session.world());
  }
  return failures == 0 ? 0 : 1;
}
