#include "vlasov.hpp"

#include <haloport/field_sums.hpp>

#include "interpolation.hpp"

#include <cmath>
#include <stdexcept>
#include <utility>

Vlasov::Vlasov(const hp::Comm& comm, int cells, int velocities)
    : grid_(comm, {.cells = {cells, cells, velocities, velocities},
                   .periodic = {true, true, false, false},
                   .reorder = true}) {
  constexpr double amplitude = 1e-3;
  constexpr double strongest_field = 10 * amplitude / wave_number;
  const std::int64_t x_ghosts = Interpolation::reach(top_speed * dt / spacing(0));
  const std::int64_t v_ghosts = Interpolation::reach(strongest_field * dt / spacing(2));
  f_ = hp::Field<double>(
      grid_, {.ghosts = {x_ghosts, x_ghosts, v_ghosts, v_ghosts}, .walls = hp::Wall::constant(0.0)});
  next_ = f_;
  int axis = 0;
  for (hp::Halo& halo : halos_) halo = hp::Halo({.name = "f", .axes = {axis++}}, f_);

  const auto wave = [&](std::int64_t i) {
    return std::cos(wave_number * spacing(0) * static_cast<double>(i));
  };
  f_.fill([&](const hp::Index& cell) {
    return maxwellian(cell) * (1 + amplitude * (wave(cell[0]) + wave(cell[1]) / 2));
  });
  solve_field();
  kick(dt / 2);
}

void Vlasov::step() {
  drift();
  solve_field();
  kick(dt);
}

void Vlasov::solve_field() {
  field_ = solve_poisson(density(), static_cast<std::size_t>(grid_.cells()[0]), length);
}

double Vlasov::perturbation(const hp::LocalIndex& cell) const {
  return f_(cell) - maxwellian(grid_.to_global(cell));
}

double Vlasov::spacing(int axis) const {
  return (axis < 2 ? length : 2 * top_speed) / static_cast<double>(grid_.cells()[axis]);
}

double Vlasov::velocity(std::int64_t index) const {
  return (static_cast<double>(index) + 0.5) * spacing(2) - top_speed;
}

double Vlasov::maxwellian(const hp::Index& cell) const {
  return std::exp(-(std::pow(velocity(cell[2]), 2) + std::pow(velocity(cell[3]), 2)) / 2) /
         (2 * std::numbers::pi);
}

// The whole plane, on every rank: it is tiny beside f.
std::vector<double> Vlasov::density() const {
  // A plain sum would round differently for each way of cutting the velocity axes.
  std::vector<double> plane = hp::exact_sum(f_, {2, 3});
  for (double& sum : plane) sum *= spacing(2) * spacing(3);
  return plane;
}

// One axis at a time, so only that axis's ghosts travel, and never an edge or a corner.
template <class Choose>
void Vlasov::advect(int axis, const Choose& interpolation_at) {
  halos_[static_cast<std::size_t>(axis)].exchange(f_);
  const hp::Index n = grid_.owned().extents();
  const std::int64_t stride = f_.stride(axis);
  const auto from = f_.fixed<4>();
  const auto to = next_.fixed<4>();
  for (std::int64_t i = 0; i < n[0]; ++i) {
    for (std::int64_t j = 0; j < n[1]; ++j) {
      for (std::int64_t k = 0; k < n[2]; ++k) {
        for (std::int64_t l = 0; l < n[3]; ++l)
          to(i, j, k, l) = interpolation_at(i, j, k, l)(&from(i, j, k, l), stride);
      }
    }
  }
  std::swap(f_, next_);
}

void Vlasov::drift() {
  const hp::Box owned = grid_.owned();
  for (const int axis : {0, 1}) {
    std::vector<Interpolation> by_velocity;
    for (std::int64_t v = owned.start[axis + 2]; v < owned.stop[axis + 2]; ++v)
      by_velocity.emplace_back(velocity(v) * dt / spacing(axis));
    advect(axis, [&](auto /*i*/, auto /*j*/, auto k, auto l) -> const Interpolation& {
      return by_velocity[static_cast<std::size_t>(axis == 0 ? k : l)];
    });
  }
}

void Vlasov::kick(double time) {
  const hp::Box owned = grid_.owned();
  const std::int64_t cells = grid_.cells()[0];
  for (const int axis : {2, 3}) {
    const std::vector<double>& strengths = axis == 2 ? field_.x : field_.y;
    const double shift_per_strength = -time / spacing(axis);  // the charge is -1
    // Every rank checks the whole plane, so all throw or none.
    for (const double strength : strengths) {
      if (Interpolation::reach(strength * shift_per_strength) > f_.spec().ghosts.low[axis])
        throw std::runtime_error(
            "plasma: the field has outgrown the ghosts; give more --velocities or fewer --steps");
    }
    std::vector<Interpolation> by_place;
    for (std::int64_t i = owned.start[0]; i < owned.stop[0]; ++i) {
      for (std::int64_t j = owned.start[1]; j < owned.stop[1]; ++j)
        by_place.emplace_back(strengths[static_cast<std::size_t>(i * cells + j)] * shift_per_strength);
    }
    advect(axis, [&, row = owned.extent(1)](auto i, auto j, auto /*k*/, auto /*l*/) -> const Interpolation& {
      return by_place[static_cast<std::size_t>(i * row + j)];
    });
  }
}
