// Sums by MPFR, with enough bits to round nothing before the end.
#pragma once

#include "support/random.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

namespace haloport::test {

template <class T>
T reference_dot(const std::vector<T>& a, const std::vector<T>& b);

template <class T>
T reference_sum(const std::vector<T>& terms) {
  return reference_dot(terms, std::vector<T>(terms.size(), 1));
}

/// Finite terms round a random magnitude, from subnormal to huge, many of which cancel.
template <class T>
std::vector<T> hard_terms(Random& random, std::int64_t count);

/// Tells the zeros apart, and takes every NaN for the same.
testing::AssertionResult same_bits(double found, double expected);

}  // namespace haloport::test
