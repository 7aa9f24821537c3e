#include "sphere.hpp"

#include <cmath>
#include <numbers>

namespace {

// For each tile in the order of FV3: its two axes, and its centre.
constexpr std::array<std::array<Vector3, 3>, 6> frames{{{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
                                                        {{{0, 0, -1}, {0, 1, 0}, {1, 0, 0}}},
                                                        {{{0, 0, -1}, {-1, 0, 0}, {0, 1, 0}}},
                                                        {{{0, -1, 0}, {-1, 0, 0}, {0, 0, -1}}},
                                                        {{{0, -1, 0}, {0, 0, 1}, {-1, 0, 0}}},
                                                        {{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}}}};

double on_cube(double coordinate, int side) {
  return std::tan((coordinate / side - 0.5) * std::numbers::pi / 2);
}

}  // namespace

Vector3 Sphere::point(int tile, double x, double y) const {
  const auto& [across, up, centre] = frames.at(static_cast<std::size_t>(tile));
  const double a = on_cube(x, side);
  const double b = on_cube(y, side);
  Vector3 point{};
  for (std::size_t i = 0; i < 3; ++i)
    point[i] = (centre[i] + a * across[i] + b * up[i]) / std::sqrt(1 + a * a + b * b);
  return point;
}

double Sphere::area_of_cell(std::int64_t i, std::int64_t j) const {
  const auto from_centre = [&](std::int64_t x, std::int64_t y) {
    const double a = on_cube(static_cast<double>(x), side);
    const double b = on_cube(static_cast<double>(y), side);
    return std::atan(a * b / std::sqrt(1 + a * a + b * b));
  };
  return from_centre(i + 1, j + 1) - from_centre(i, j + 1) - from_centre(i + 1, j) + from_centre(i, j);
}
