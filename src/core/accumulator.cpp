// Adding terms without rounding: few of them straight into the long number, many into tables by exponent
// first.
#include "core/long_number.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace haloport::detail {

namespace {

using long_number::Wide;
using long_number::Words;

// Zeroing and reading a table costs about as much as this many terms do without it.
constexpr std::int64_t terms_worth_a_table = 1024;

constexpr std::size_t bins = 4096;
// The second table starts off a page's stride from the first, or a load would wait for a store to its twin.
constexpr std::size_t second_table = bins + 24;

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
constexpr unsigned not_finite = 2047;

// A finite double is mantissa() times 2^(scale() - 1074).
struct Term {
  explicit Term(double value) : bits(std::bit_cast<std::uint64_t>(value)) {}

  [[nodiscard]] bool negative() const { return (bits & sign_bit) != 0; }
  [[nodiscard]] unsigned exponent() const { return static_cast<unsigned>(bits >> 52) & not_finite; }
  [[nodiscard]] std::uint64_t fraction() const { return bits & (hidden_bit - 1); }
  [[nodiscard]] std::uint64_t mantissa() const {
    return fraction() | static_cast<std::uint64_t>(exponent() != 0) << 52;
  }
  [[nodiscard]] unsigned scale() const { return exponent() - static_cast<unsigned>(exponent() != 0); }
  [[nodiscard]] bool zero() const { return (bits & ~sign_bit) == 0; }
  [[nodiscard]] bool nan() const { return exponent() == not_finite && fraction() != 0; }

  std::uint64_t bits;
};

void note_not_finite(Words& words, bool nan, bool negative) {
  words[nan        ? long_number::not_a_number
        : negative ? long_number::minus_infinity
                   : long_number::plus_infinity] = 1;
}

// A bin of the table of sums is a sign and an exponent.
void add_bin(Words& words, std::uint64_t total, std::size_t bin) {
  const Term term(std::bit_cast<double>(static_cast<std::uint64_t>(bin) << 52));
  long_number::add(words, total, term.scale() + 1074, term.negative());
}

// A bin of the table of products is a sum of two scales, and holds a signed 128-bit total.
Wide product_bin(const std::uint64_t* table, std::size_t bin) {
  Wide total = 0;
  std::memcpy(&total, table + 2 * bin, sizeof total);
  return total;
}

void add_product_bin(Words& words, Wide total, std::size_t bin) {
  const bool negative = total >> 127 != 0;
  long_number::add(words, negative ? -total : total, static_cast<unsigned>(bin), negative);
}

// Looks no further than the first term that is not -0.
template <class IsMinusZero>
void note_zeros(Words& words, std::int64_t count, const IsMinusZero& is_minus_zero) {
  for (std::int64_t i = 0; i < count && words[long_number::other_term] == 0; ++i) {
    words[is_minus_zero(i) ? long_number::minus_zero : long_number::other_term] = 1;
  }
}

[[gnu::noinline]] void empty_bin(Words& words, std::uint64_t& total, std::size_t bin) {
  add_bin(words, total, bin);
  total = 0;
}

}  // namespace

template <class T>
void Accumulator::add_terms(Strided<T> terms, std::int64_t count) {
  const auto term_at = [terms](std::int64_t i) { return Term(terms.first[i * terms.stride]); };
  note_zeros(words_, count, [&](std::int64_t i) { return term_at(i).bits == sign_bit; });
  // A bin is emptied once in 1024 terms at most, so this is soon enough for the digits.
  if ((terms_ + count) / long_number::most_additions != terms_ / long_number::most_additions)
    long_number::carry(words_);
  terms_ += count;
  if (terms_ > terms_worth_a_table && sums_.empty()) sums_.resize(second_table + bins);

  const auto add_to = [this](std::uint64_t* table, Term term) {
    if (term.exponent() == not_finite) [[unlikely]]
      return note_not_finite(words_, term.nan(), term.negative());
    std::uint64_t& total = table[term.bits >> 52];
    total += term.mantissa();
    if (total >= sign_bit) [[unlikely]]
      empty_bin(words_, total, term.bits >> 52);
  };
  std::int64_t i = 0;
  if (std::uint64_t* const table = sums_.data(); !sums_.empty()) {
    // Neighbours often share an exponent, and in one table each would wait for the store before it.
    for (; i + 1 < count; i += 2) {
      add_to(table, term_at(i));
      add_to(table + second_table, term_at(i + 1));
    }
    if (i < count) add_to(table, term_at(i++));
  }
  for (; i < count; ++i) {
    const Term term = term_at(i);
    if (term.exponent() == not_finite) {
      note_not_finite(words_, term.nan(), term.negative());
    } else {
      add_bin(words_, term.mantissa(), term.bits >> 52);
    }
  }
}

template <class T>
void Accumulator::add_pairs(Strided<T> a, Strided<T> b, std::int64_t count, bool negate) {
  const std::uint64_t flip = negate ? sign_bit : 0;
  const auto pair_at = [&](std::int64_t i) {
    return std::pair(Term(a.first[i * a.stride]), Term(b.first[i * b.stride]));
  };
  const auto is_negative = [flip](Term x, Term y) { return ((x.bits ^ y.bits ^ flip) & sign_bit) != 0; };
  note_zeros(words_, count, [&](std::int64_t i) {
    const auto [x, y] = pair_at(i);
    return (x.zero() || y.zero()) && is_negative(x, y);
  });
  if ((terms_ + count) / long_number::most_additions != terms_ / long_number::most_additions)
    long_number::carry(words_);
  terms_ += count;
  if (terms_ > terms_worth_a_table && products_.empty()) products_.resize(2 * bins);

  std::uint64_t* const table = products_.empty() ? nullptr : products_.data();
  for (std::int64_t i = 0; i < count; ++i) {
    const auto [x, y] = pair_at(i);
    if (x.exponent() == not_finite || y.exponent() == not_finite) [[unlikely]] {
      note_not_finite(words_, x.nan() || y.nan() || x.zero() || y.zero(), is_negative(x, y));
      continue;
    }
    const std::size_t bin = x.scale() + y.scale();
    const std::int64_t sign = is_negative(x, y) ? -1 : 0;
    const std::int64_t signed_x = (static_cast<std::int64_t>(x.mantissa()) ^ sign) - sign;
    __extension__ auto total =
        static_cast<Wide>(static_cast<__int128>(signed_x) * static_cast<std::int64_t>(y.mantissa()));
    if (table != nullptr) total += product_bin(table, bin);
    // A product has 106 bits, so a total is in range while its two top bits agree.
    if (const auto top = static_cast<std::uint64_t>(total >> 64);
        table == nullptr || (top ^ top << 1) >= sign_bit) [[unlikely]] {
      add_product_bin(words_, total, bin);
      total = 0;
    }
    if (table != nullptr) std::memcpy(table + 2 * bin, &total, sizeof total);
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
  for (std::size_t bin = 0; bin < bins && !sums_.empty(); ++bin) {
    if (const std::uint64_t total = sums_[bin] + sums_[second_table + bin]; total != 0)
      add_bin(words, total, bin);
  }
  for (std::size_t bin = 0; bin < bins && !products_.empty(); ++bin) {
    if (const Wide total = product_bin(products_.data(), bin); total != 0) add_product_bin(words, total, bin);
  }
  long_number::carry(words);
  return words;
}

void refuse_lengths(const char* call, std::size_t first, std::size_t second) {
  fail(call, ": one range has ", counted(static_cast<std::int64_t>(first), "element"), " and the other ",
       second, "; give ranges of one length");
}

}  // namespace haloport::detail
