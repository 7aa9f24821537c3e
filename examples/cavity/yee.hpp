#pragma once

#include <haloport/field.hpp>
#include <haloport/halo.hpp>

#include <array>

namespace hp = haloport;

/// Maxwell's equations in an empty box with conducting walls, on Yee's grid: E lies on the edges of the
/// cells, and B on their faces and half a step earlier. Light has speed 1. Calls that change it are
/// collective.
class Yee {
 public:
  using Vector = std::array<hp::Field<double>, 3>;

  /// The time step over the cell size; stable up to 1 / sqrt(3).
  static constexpr double courant = 0.5;

  /// A lopsided pulse of E, which rings all the low modes.
  explicit Yee(const hp::Grid& grid);

  void step();
  /// The mean energy density, in the form that the steps conserve.
  [[nodiscard]] double energy();

  [[nodiscard]] const Vector& e() const { return e_; }
  [[nodiscard]] const Vector& b() const { return b_; }

 private:
  Vector e_;
  Vector b_;
  hp::Halo e_halo_;
  hp::Halo b_halo_;
};
