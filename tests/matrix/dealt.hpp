// Matrices whose elements are placed by the definition of the block-cyclic layouts, not by the library.
#pragma once

#include "support/random.hpp"

#include <haloport/haloport.hpp>

#include <gtest/gtest.h>

#include <complex>
#include <functional>
#include <vector>

namespace haloport::test {

using Complex = std::complex<double>;
/// The element in a row and column of a whole matrix.
using Entries = std::function<Complex(std::int64_t, std::int64_t)>;

/// Small integers, so that every product is exact. A real matrix gets real ones.
Entries small_integers(std::uint64_t seed, const ElementType& element);

ElementType random_scalar(Random& random);

/// Any blocks, first process and layout. The leading dimension may differ between ranks.
MatrixSpec random_spec(Random& random, const ProcessGrid& processes, std::int64_t rows, std::int64_t cols);

/// Runs `body` on each p x q that makes up the size of `comm`.
void on_each_shape(const Comm& comm, const std::function<void(const ProcessGrid&, Random&)>& body);

/// One rank's storage, with sentinels in its gaps.
class Dealt {
 public:
  Dealt(const ProcessGrid& processes, const MatrixSpec& spec, const ElementType& element,
        const Entries& entries);
  Dealt(const Dealt&) = delete;
  Dealt& operator=(const Dealt&) = delete;

  /// Whether it holds these, and the gaps are as they were.
  [[nodiscard]] testing::AssertionResult holds(const Entries& entries) const;

  AnyMatrix matrix;
  std::array<std::vector<std::int64_t>, 2> own;  ///< this rank's rows and columns

 private:
  [[nodiscard]] std::int64_t position(std::size_t row, std::size_t col) const;
  [[nodiscard]] Complex read(std::int64_t position) const;
  void write(std::int64_t position, Complex value);
  [[nodiscard]] std::vector<Complex> image(const Entries& entries) const;

  MatrixSpec spec_;
  ElementType element_;
  std::int64_t size_ = 0;
  std::vector<Complex> memory_;
};

}  // namespace haloport::test
