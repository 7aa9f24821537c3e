#pragma once

#include <array>
#include <cmath>
#include <cstdint>

/// Moves values along an axis by any number of cells, with the polynomial through the seven cells nearest to
/// where each came from.
class Interpolation {
 public:
  explicit Interpolation(double shift) : nearest_(std::lround(-shift)) {
    const double rest = -shift - static_cast<double>(nearest_);
    int node = -half_width;
    for (double& weight : weights_) {
      weight = 1;
      for (int other = -half_width; other <= half_width; ++other) {
        if (other != node) weight *= (rest - other) / (node - other);
      }
      ++node;
    }
  }

  /// The ghost layers that a shift of this size needs.
  [[nodiscard]] static std::int64_t reach(double shift) { return half_width + std::lround(std::abs(shift)); }

  /// The value that arrives at `cell`, whose neighbours lie `stride` apart.
  double operator()(const double* cell, std::int64_t stride) const {
    std::int64_t node = nearest_ - half_width;
    double sum = 0;
    for (const double weight : weights_) sum += weight * cell[stride * node++];
    return sum;
  }

 private:
  static constexpr int half_width = 3;

  std::int64_t nearest_;
  std::array<double, 2 * half_width + 1> weights_{};
};
