#pragma once

#include "poisson.hpp"

#include <haloport/field.hpp>
#include <haloport/halo.hpp>

#include <array>
#include <numbers>

namespace hp = haloport;

/// Electrons f(x, y, vx, vy) among fixed ions, in units of the Debye length and the plasma frequency.
/// Velocities run half a step ahead of positions, as in a leapfrog. Calls that change it are collective.
class Vlasov {
 public:
  static constexpr double wave_number = 0.5;
  static constexpr double length = 2 * std::numbers::pi / wave_number;
  static constexpr double top_speed = 6;
  static constexpr double dt = 0.125;

  /// A Maxwellian with a faint density wave along x, and a fainter one along y.
  Vlasov(const hp::Comm& comm, int cells, int velocities);

  void step();
  /// Finds the electric field of `f()`, as is needed after writing to it.
  void solve_field();

  [[nodiscard]] hp::Field<double>& f() { return f_; }
  [[nodiscard]] const hp::Grid& grid() const { return grid_; }
  [[nodiscard]] const ElectricField& field() const { return field_; }
  /// `f()` without its Maxwellian.
  [[nodiscard]] double perturbation(const hp::LocalIndex& cell) const;
  /// When the wave comes back, because velocities are discrete.
  [[nodiscard]] double recurrence_time() const { return length / spacing(2); }

 private:
  [[nodiscard]] double spacing(int axis) const;
  [[nodiscard]] double velocity(std::int64_t index) const;
  [[nodiscard]] double maxwellian(const hp::Index& cell) const;
  [[nodiscard]] std::vector<double> density() const;

  void drift();
  void kick(double time);
  template <class Choose>
  void advect(int axis, const Choose& interpolation_at);

  hp::Grid grid_;
  hp::Field<double> f_;
  hp::Field<double> next_;
  std::array<hp::Halo, 4> halos_;
  ElectricField field_;
};
