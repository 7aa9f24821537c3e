// Exact summation. Where extraction does not serve, a few terms go straight into the long number, and many
// are first binned by exponent.
#include "core/extraction.hpp"
#include "core/long_number.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

namespace haloport::detail {

namespace {

using long_number::Wide;
using long_number::Words;

// Zeroing and reading a table costs about as much as this many terms do without it.
constexpr std::int64_t terms_worth_a_table = 2048;

// There is one bin for each sign and exponent. Consecutive terms often share a bin, so they alternate between
// two tables to avoid waiting on the previous store. The padding avoids 4K aliasing between the tables.
constexpr std::size_t bins = 4096;
constexpr std::size_t tables = 2;
constexpr std::size_t table_stride = bins + 40;

static_assert(block_terms <= 1024, "a block must not overflow a bin that was empty");

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
constexpr unsigned not_finite = 2047;

// A process may be set to read subnormal numbers as 0, as -ffast-math does, so a cast would lose those.
double widened(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = bits & 0x7fffffff;
  if (magnitude - 1 >= 0x7fffff) [[likely]]
    return value;
  return magnitude * (bits == magnitude ? 0x1p-149 : -0x1p-149);
}

// A finite double is mantissa() times 2^(scale() - 1074).
struct Term {
  explicit Term(double value) : bits(std::bit_cast<std::uint64_t>(value)) {}
  explicit Term(float value) : Term(widened(value)) {}

  [[nodiscard]] bool negative() const { return (bits & sign_bit) != 0; }
  [[nodiscard]] unsigned exponent() const { return static_cast<unsigned>(bits >> 52) & not_finite; }
  [[nodiscard]] std::uint64_t fraction() const { return bits & (hidden_bit - 1); }
  [[nodiscard]] std::uint64_t mantissa() const {
    return fraction() | static_cast<std::uint64_t>(exponent() != 0) << 52;
  }
  [[nodiscard]] unsigned scale() const { return exponent() - static_cast<unsigned>(exponent() != 0); }
  [[nodiscard]] bool normal() const { return exponent() - 1 < not_finite - 1; }
  [[nodiscard]] std::uint64_t normal_mantissa() const { return fraction() | hidden_bit; }
  [[nodiscard]] bool zero() const { return (bits & ~sign_bit) == 0; }
  [[nodiscard]] bool nan() const { return exponent() == not_finite && fraction() != 0; }

  std::uint64_t bits;
};

void record_not_finite(Words& words, bool nan, bool negative) {
  words[nan        ? long_number::not_a_number
        : negative ? long_number::minus_infinity
                   : long_number::plus_infinity] = 1;
}

void add_bin(Words& words, std::uint64_t total, std::size_t bin) {
  const Term term(std::bit_cast<double>(static_cast<std::uint64_t>(bin) << 52));
  long_number::add(words, total, term.scale() + 1074, term.negative());
}

void add_directly(Words& words, Term term) {
  if (term.exponent() == not_finite) return record_not_finite(words, term.nan(), term.negative());
  add_bin(words, term.mantissa(), term.bits >> 52);
}

[[gnu::noinline]] void add_directly(Words& words, Term x, Term y) {
  const bool negative = x.negative() != y.negative();
  if (x.exponent() == not_finite || y.exponent() == not_finite)
    return record_not_finite(words, x.nan() || y.nan() || x.zero() || y.zero(), negative);
  long_number::add(words, Wide{x.mantissa()} * y.mantissa(), x.scale() + y.scale(), negative);
}

// A bin of the table of products is a sum of two exponents, doubled, plus a sign. It takes two words.
constexpr std::size_t product_bins = 2 * bins;

Wide product_total(const std::uint64_t* table, std::size_t bin) {
  return Wide{table[2 * bin + 1]} << 64 | table[2 * bin];
}

[[gnu::noinline]] void empty_product_bin(Words& words, Wide total, std::size_t bin) {
  long_number::add(words, total, static_cast<unsigned>(bin / 2 - 2), bin % 2 != 0);
}

[[gnu::always_inline]] inline void add_to_product_bin(Words& words, std::uint64_t* table, Term x, Term y) {
  if (!x.normal() || !y.normal()) [[unlikely]]
    return add_directly(words, x, y);
  const std::size_t bin = 2 * std::size_t{x.exponent() + y.exponent()} + ((x.bits ^ y.bits) >> 63);
  Wide total = product_total(table, bin) + Wide{x.normal_mantissa()} * y.normal_mantissa();
  if (total >> 127 != 0) [[unlikely]]
    empty_product_bin(words, std::exchange(total, 0), bin);
  table[2 * bin] = static_cast<std::uint64_t>(total);
  table[2 * bin + 1] = static_cast<std::uint64_t>(total >> 64);
}

// Records whether all terms are -0. Stops at the first that is not.
template <class IsMinusZero>
void record_zeros(Words& words, std::int64_t count, const IsMinusZero& is_minus_zero) {
  for (std::int64_t i = 0; i < count && words[long_number::other_term] == 0; ++i) {
    words[is_minus_zero(i) ? long_number::minus_zero : long_number::other_term] = 1;
  }
}

[[gnu::noinline]] void empty_bin(Words& words, std::uint64_t& total, std::size_t bin) {
  add_bin(words, total, bin);
  total = 0;
}

// Treats every term as a normal number. If the bins of subnormals, infinities or NaNs were hit, redoes those.
template <class T>
void add_block(Words& words, std::uint64_t* table, const T* next, std::int64_t stride, std::int64_t count) {
  const Strided<T> block{next, stride};
  const auto add = [&](std::size_t which, Term term) {
    std::uint64_t& total = table[which * table_stride + (term.bits >> 52)];
    total += term.normal_mantissa();
    if (total >= sign_bit) [[unlikely]]
      empty_bin(words, total, term.bits >> 52);
  };
  // A load may wait until the addresses of earlier stores are known, so several terms are loaded first.
  const auto add_group = [&]<std::size_t... I>(std::index_sequence<I...>) {
    const std::array terms{Term(next[static_cast<std::int64_t>(I) * stride])...};
    (add(I % tables, terms[I]), ...);
  };
  std::int64_t left = count;
  for (; left >= 8; left -= 8, next += 8 * stride) add_group(std::make_index_sequence<8>());
  for (; left > 0; --left, next += stride) add(0, Term(*next));

  std::uint64_t unusual = 0;
  for (std::size_t which = 0; which < tables; ++which) {
    for (const std::size_t bin : {0U, not_finite, not_finite + 1, 2 * not_finite + 1})
      unusual |= std::exchange(table[which * table_stride + bin], 0);
  }
  for (std::int64_t i = 0; i < count && unusual != 0; ++i) {
    const Term term(block.first[i * stride]);
    if (!term.normal() && !term.zero()) add_directly(words, term);
  }
}

}  // namespace

// Propagates carries before a digit can overflow. Returns whether there are enough terms to use tables.
bool Accumulator::count_terms(std::int64_t count) {
  if ((terms_ + count) / long_number::most_additions != terms_ / long_number::most_additions)
    long_number::carry(words_);
  terms_ += count;
  return terms_ > terms_worth_a_table;
}

template <class T>
void Accumulator::add_terms(Strided<T> terms, std::int64_t count) {
  record_zeros(words_, count,
               [&](std::int64_t i) { return Term(terms.first[i * terms.stride]).bits == sign_bit; });
  bool extracts = true;  // after a block that it does not serve, the next are much alike
  for (std::int64_t done = 0; done < count; done += block_terms) {
    const T* const first = terms.first + done * terms.stride;
    const std::int64_t size = std::min(count - done, block_terms);
    const bool many = count_terms(size) || count > terms_worth_a_table;
    extracts = extracts && extract_sum(words_, Strided<T>{first, terms.stride}, size);
    if (extracts) continue;
    if (many && size >= 8) {
      sums_.resize(tables * table_stride);
      add_block(words_, sums_.data(), first, terms.stride, size);
    } else {
      for (std::int64_t i = 0; i < size; ++i) add_directly(words_, Term(first[i * terms.stride]));
    }
  }
}

template <class T>
void Accumulator::add_pairs(Strided<T> a, Strided<T> b, std::int64_t count, bool negate) {
  const auto pair_at = [a, b, flip = negate ? sign_bit : 0](std::int64_t i) {
    Term x(a.first[i * a.stride]);
    x.bits ^= flip;
    return std::pair(x, Term(b.first[i * b.stride]));
  };
  record_zeros(words_, count, [&](std::int64_t i) {
    const auto [x, y] = pair_at(i);
    return (x.zero() || y.zero()) && x.negative() != y.negative();
  });
  bool extracts = true;
  for (std::int64_t done = 0; done < count; done += block_terms) {
    const std::int64_t stop = std::min(count, done + block_terms);
    const bool many = count_terms(stop - done);
    extracts = extracts && extract_dot(words_, Strided<T>{a.first + done * a.stride, a.stride},
                                       Strided<T>{b.first + done * b.stride, b.stride}, stop - done, negate);
    if (extracts) continue;
    if (many && count >= 4) products_.resize(2 * product_bins);
    std::uint64_t* const table = products_.empty() ? nullptr : products_.data();
    std::int64_t i = done;
    for (; table != nullptr && i + 4 <= stop; i += 4) {
      const std::array pairs{pair_at(i), pair_at(i + 1), pair_at(i + 2), pair_at(i + 3)};
      std::apply(
          [&](const auto&... pair) { (add_to_product_bin(words_, table, pair.first, pair.second), ...); },
          pairs);
    }
    for (; i < stop; ++i) add_directly(words_, pair_at(i).first, pair_at(i).second);
  }
}

void Accumulator::add(Strided<double> terms, std::int64_t count) { add_terms(terms, count); }

void Accumulator::add(Strided<float> terms, std::int64_t count) { add_terms(terms, count); }

void Accumulator::add_products(Strided<double> a, Strided<double> b, std::int64_t count, bool negate) {
  add_pairs(a, b, count, negate);
}

void Accumulator::add_products(Strided<float> a, Strided<float> b, std::int64_t count, bool negate) {
  add_pairs(a, b, count, negate);
}

void Accumulator::add(const Words& words) {
  std::ranges::transform(words_, words, words_.begin(), std::plus());
  long_number::carry(words_);
  for (std::size_t i = long_number::digits; i < words_.size(); ++i)
    words_[i] = std::min<std::int64_t>(words_[i], 1);
}

Words Accumulator::words() const {
  Words words = words_;
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    if (sums_[i] != 0) add_bin(words, sums_[i], i % table_stride);
  }
  for (std::size_t bin = 0; 2 * bin < products_.size(); ++bin) {
    if (const Wide total = product_total(products_.data(), bin); total != 0)
      empty_product_bin(words, total, bin);
  }
  long_number::carry(words);
  return words;
}

void refuse_lengths(const char* call, std::size_t first, std::size_t second) {
  fail(call, ": one range has ", counted(static_cast<std::int64_t>(first), "element"), " and the other ",
       second, "; give ranges of one length");
}

}  // namespace haloport::detail
