#include "poisson.hpp"

#include <cmath>
#include <complex>
#include <numbers>
#include <utility>

namespace {

using Plane = std::vector<std::complex<double>>;

// Term by term, whose n^3 operations are few beside those on phase space.
Plane fourier(Plane plane, std::size_t n, double sign) {
  Plane roots(n);
  for (std::size_t i = 0; i < n; ++i)
    roots[i] = std::polar(1.0, sign * 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(n));
  for (int axis = 0; axis < 2; ++axis) {
    Plane transposed(n * n);
    for (std::size_t row = 0; row < n; ++row) {
      for (std::size_t mode = 0; mode < n; ++mode) {
        for (std::size_t i = 0; i < n; ++i)
          transposed[mode * n + row] += roots[mode * i % n] * plane[row * n + i];
      }
    }
    plane = std::move(transposed);
  }
  return plane;
}

}  // namespace

double ElectricField::strength() const {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += x[i] * x[i] + y[i] * y[i];
  return std::sqrt(sum / static_cast<double>(x.size()));
}

ElectricField solve_poisson(const std::vector<double>& density, std::size_t n, double length) {
  // The shortest wave has no slope at the cells.
  const auto wave_number = [&](std::size_t mode) {
    if (2 * mode == n) return 0.0;
    return 2 * std::numbers::pi / length *
           (2 * mode < n ? static_cast<double>(mode) : -static_cast<double>(n - mode));
  };
  // div E = 1 - density gives E = i k density / k^2. Both components are real, so Ex + i Ey carries them.
  Plane modes = fourier({density.begin(), density.end()}, n, -1);
  for (std::size_t i = 0; i < n * n; ++i) {
    const std::complex k(wave_number(i / n), wave_number(i % n));
    modes[i] *= k == 0.0 ? 0.0 : std::complex(0.0, 1.0) * k / (std::norm(k) * static_cast<double>(n * n));
  }
  ElectricField field;
  for (const std::complex<double> value : fourier(std::move(modes), n, 1)) {
    field.x.push_back(value.real());
    field.y.push_back(value.imag());
  }
  return field;
}
