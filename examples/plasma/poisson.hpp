#pragma once

#include <cstddef>
#include <vector>

/// Both components on a periodic square of cells, row by row.
struct ElectricField {
  std::vector<double> x;
  std::vector<double> y;

  /// The root of the mean square.
  [[nodiscard]] double strength() const;
};

/// The field of electrons of this density among uniform ions, on n by n cells. It involves no other rank.
[[nodiscard]] ElectricField solve_poisson(const std::vector<double>& density, std::size_t n, double length);
