// The heat equation du/dt = laplace(u) in a periodic unit cube, from a hot and a cold blob.
// Usage: heat [cells along each axis] [steps] [picture.svg]
#include "common/arguments.hpp"
#include "common/output.hpp"
#include "common/picture.hpp"
#include "versus_mpi.hpp"

#include <haloport/haloport.hpp>

#include <array>
#include <cmath>
#include <cstdio>
#include <exception>
#include <string>
#include <utility>

namespace {

namespace hp = haloport;

constexpr double diffusion_number = 0.125;  // dt / dx^2; stable up to 1/6

// A Gaussian stays a Gaussian, and its periodic images add up.
double blob(double x, double centre, double time) {
  constexpr double first_variance = 0.07 * 0.07;
  const double variance = first_variance + 2 * time;
  const int images = 1 + static_cast<int>(8 * std::sqrt(variance));
  double sum = 0;
  for (int image = -images; image <= images; ++image)
    sum += std::exp(-std::pow(x - centre + image, 2) / (2 * variance));
  return sum * std::sqrt(first_variance / variance);
}

hp::Field<double> analytic(const hp::Grid& grid, double time) {
  constexpr std::array hot{0.42, 0.38, 0.5};
  constexpr std::array cold{0.66, 0.88, 0.5};
  const auto cells = static_cast<double>(grid.cells()[0]);
  hp::Field<double> u(grid, {.ghosts = 1});
  for (const hp::Index& cell : grid.owned()) {
    double heat = 1;
    double chill = 0.7;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double x = (static_cast<double>(cell[static_cast<int>(axis)]) + 0.5) / cells;
      heat *= blob(x, hot[axis], time);
      chill *= blob(x, cold[axis], time);
    }
    u(grid.to_local(cell)) = heat - chill;
  }
  return u;
}

void update(const hp::Field<double>& u, hp::Field<double>& next, const hp::LocalBox& box) {
  for (std::int64_t i = box.start[0]; i < box.stop[0]; ++i) {
    for (std::int64_t j = box.start[1]; j < box.stop[1]; ++j) {
      for (std::int64_t k = box.start[2]; k < box.stop[2]; ++k) {
        const double around = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                              u(i, j, k - 1) + u(i, j, k + 1);
        next(i, j, k) = u(i, j, k) + diffusion_number * (around - 6 * u(i, j, k));
      }
    }
  }
}

void solve(hp::Field<double>& u, int steps) {
  hp::Field<double> next = u;
  hp::Halo halo({.stencil = hp::Stencil::star, .name = "temperature"}, u);
  for (int step = 0; step < steps; ++step) {
    hp::PendingExchange pending = halo.start(u);
    update(u, next, pending.interior());  // while the ghosts travel
    pending.finish();
    for (const hp::LocalBox& rim : pending.rims()) update(u, next, rim);
    std::swap(u, next);
  }
}

void draw_slice(Picture& picture, const std::string& title, const hp::Field<double>& u) {
  const Slice middle{.through = {0, 0, u.grid().cells()[2] / 2}};
  picture.add_map(title, u.grid(), middle, [&](const hp::LocalIndex& cell) { return u(cell); });
}

}  // namespace

int main(int argc, char** argv) try {
  const hp::Session session(argc, argv);
  Arguments arguments(argc, argv, "heat 64 200 heat.svg");
  const int cells = arguments.whole("the number of cells", 64, 1, 4096);
  const int steps = arguments.whole("the number of steps", 200, 0, 100000000);
  const std::string picture_path = arguments.path("the picture");
  arguments.refuse_others();
  const double time = steps * diffusion_number / cells / cells;

  const hp::Grid grid(session.world(), {.cells = {cells, cells, cells}, .periodic = true, .reorder = true});
  const hp::Field<double> first = analytic(grid, 0);
  hp::Field<double> u = first;
  solve(u, steps);

  hp::Field<double> error = analytic(grid, time);
  const double norm = hp::exact_dot(error, error);
  for (const hp::LocalIndex& cell : u.local()) error(cell) -= u(cell);
  const double relative_error = std::sqrt(hp::exact_dot(error, error) / norm);
  say(grid.comm(), "%s%d steps to t = %.3g\n", grid.describe().c_str(), steps, time);
  say(grid.comm(), "error against the analytic solution: %.3e (relative, L2)\n", relative_error);
  say(grid.comm(), "checksum: %a (the same on any number of ranks)\n", hp::exact_dot(u, u));
  if (!picture_path.empty()) {
    Picture picture(grid.comm());
    draw_slice(picture, "start", first);
    draw_slice(picture, "after " + std::to_string(steps) + " steps", u);
    draw_slice(picture, "analytic minus computed", error);
    picture.write(
        picture_path,
        "The middle slice of the cube. Red is positive and blue negative; lines are the cuts between ranks.");
  }
  race_plain_mpi(
      u, [](const hp::Field<double>& from, hp::Field<double>& to) { update(from, to, from.local()); });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
