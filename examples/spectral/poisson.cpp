// Poisson's equation in a periodic cube of side 2 pi, by Fourier transforms on pencils.
// Usage: poisson [--points=48]
#include "common/arguments.hpp"
#include "common/output.hpp"
#include "spectral/pencil_fft.hpp"

#include <cmath>
#include <cstdio>
#include <numbers>

namespace hp = haloport;

namespace {

// u = exp(sin x) cos(y - 2z) has all modes along x, and a mean of 0.
struct Solution {
  Solution(const hp::Index& point, std::int64_t n) {
    const auto at = [&](int axis) {
      return 2 * std::numbers::pi * static_cast<double>(point[axis]) / static_cast<double>(n);
    };
    value = std::exp(std::sin(at(0))) * std::cos(at(1) - 2 * at(2));
    laplacian = (std::pow(std::cos(at(0)), 2) - std::sin(at(0)) - 5) * value;
  }

  double value;
  double laplacian;
};

void solve(const hp::Comm& world, std::int64_t n) {
  PencilFft fft(world, n, FFTW_ESTIMATE);
  hp::Field<double>& u = fft.points();
  u.fill([&](const hp::Index& point) { return Solution(point, n).laplacian; });

  fft.forward();
  PencilFft::Modes& modes = fft.modes();
  for (const hp::LocalIndex& mode : modes.local()) {
    std::int64_t squares = 0;
    for (const std::int64_t index : modes.grid().to_global(mode))
      squares += std::min(index, n - index) * std::min(index, n - index);
    modes(mode) *= squares > 0 ? -1 / static_cast<double>(squares * n * n * n) : 0;
  }
  fft.backward();

  double error = 0;
  for (const hp::LocalIndex& point : u.local())
    error = std::max(error, std::abs(u(point) - Solution(u.grid().to_global(point), n).value));
  error = world.max(error);
  say(world, "%s points on %s ranks: the largest error is %.1e%s\n", to_string(u.grid().cells()).c_str(),
      to_string(u.grid().ranks()).c_str(), error, error < 1e-13 ? ", which is rounding" : "");
}

}  // namespace

int main(int argc, char** argv) try {
  const hp::Session session(argc, argv);
  Arguments arguments(argc, argv, "--points=48");
  const int points = arguments.whole("--points", 48, 6, 4096);
  arguments.refuse_others();
  solve(session.world(), points);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
