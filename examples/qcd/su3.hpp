// Colour vectors and the matrices that turn them.
#pragma once

#include <array>
#include <complex>
#include <cstddef>

using Complex = std::complex<double>;
using Colours = std::array<Complex, 3>;
/// Row by row.
using Su3 = std::array<Colours, 3>;

/// `a * b` without its slow care for infinities.
inline Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

inline Colours times(const Su3& u, const Colours& v) {
  Colours product;
  for (std::size_t i = 0; i < 3; ++i)
    product[i] = times(u[i][0], v[0]) + times(u[i][1], v[1]) + times(u[i][2], v[2]);
  return product;
}

inline Su3 times(const Su3& a, const Su3& b) {
  Su3 product{};
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = 0; j < 3; ++j) {
      for (std::size_t k = 0; k < 3; ++k) product[i][j] += times(a[i][k], b[k][j]);
    }
  }
  return product;
}

inline Su3 adjoint(const Su3& u) {
  Su3 turned;
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = 0; j < 3; ++j) turned[i][j] = std::conj(u[j][i]);
  }
  return turned;
}
