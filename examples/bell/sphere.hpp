// The geometry of an equiangular cubed sphere of radius 1.
#pragma once

#include <array>
#include <cstdint>

using Vector3 = std::array<double, 3>;

[[nodiscard]] inline double dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

struct Sphere {
  /// The point of a tile at these coordinates, which go from 0 to `side`.
  [[nodiscard]] Vector3 point(int tile, double x, double y) const;
  [[nodiscard]] double area_of_cell(std::int64_t i, std::int64_t j) const;

  int side = 0;  ///< cells along a tile's side
};
