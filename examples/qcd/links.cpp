#include "links.hpp"

#include "common/checksum.hpp"

#include <haloport/halo.hpp>

#include <cmath>
#include <cstdint>

namespace {

// Numbers from -1 to 1 that belong to a site, so that it does not matter which rank draws them.
class Noise {
 public:
  Noise(const hp::Index& site, std::int64_t stream) {
    for (const std::int64_t index : site) state_ = stir(state_, index);
    state_ = stir(state_, stream);
  }

  double next() {
    state_ = stir(state_, 1);
    return std::ldexp(static_cast<double>(state_ >> 11), -52) - 1;
  }

 private:
  std::uint64_t state_ = 0;
};

Complex inner(const Colours& a, const Colours& b) {
  return std::conj(a[0]) * b[0] + std::conj(a[1]) * b[1] + std::conj(a[2]) * b[2];
}

void normalise(Colours& row) {
  const double length = std::sqrt(inner(row, row).real());
  for (Complex& entry : row) entry /= length;
}

// Two orthonormal rows, and the one third row that makes the determinant 1.
Su3 random_su3(Noise noise, double disorder) {
  Su3 u{};
  for (std::size_t row = 0; row < 2; ++row) {
    for (Complex& entry : u[row]) entry = disorder * Complex{noise.next(), noise.next()};
    u[row][row] += 1;
  }
  normalise(u[0]);
  const Complex overlap = inner(u[0], u[1]);
  for (std::size_t i = 0; i < 3; ++i) u[1][i] -= overlap * u[0][i];
  normalise(u[1]);
  for (std::size_t i = 0; i < 3; ++i)
    u[2][i] = std::conj(u[0][(i + 1) % 3] * u[1][(i + 2) % 3] - u[0][(i + 2) % 3] * u[1][(i + 1) % 3]);
  return u;
}

hp::LocalIndex ahead(hp::LocalIndex site, int mu) {
  ++site[mu];
  return site;
}

void fill_ghosts(hp::Field<Su3>& field) { hp::Halo({.stencil = hp::Stencil::star}, field).exchange(field); }

}  // namespace

Links random_links(const hp::Grid& grid, double disorder) {
  Links links(grid, {.ghosts = 1, .components = 4});
  links.fill([&](const hp::Index& site, std::int64_t mu) { return random_su3(Noise(site, mu), disorder); });
  fill_ghosts(links);
  return links;
}

void transform_gauge(Links& links, int seed) {
  hp::Field<Su3> g(links.grid(), {.ghosts = hp::Ghosts::low_high(0, 1)});
  g.fill([&](const hp::Index& site) { return random_su3(Noise(site, -seed), 100); });
  fill_ghosts(g);
  for (const hp::LocalIndex& x : links.local()) {
    for (int mu = 0; mu < 4; ++mu) links(x, mu) = times(times(g(x), links(x, mu)), adjoint(g(ahead(x, mu))));
  }
  fill_ghosts(links);
}

double plaquette(const Links& links) {
  hp::ExactSum<double> traces;
  for (const hp::LocalIndex& x : links.local()) {
    for (int mu = 0; mu < 4; ++mu) {
      for (int nu = 0; nu < mu; ++nu) {
        const Su3 one_way = times(links(x, mu), links(ahead(x, mu), nu));
        const Su3 other_way = times(links(x, nu), links(ahead(x, nu), mu));
        for (std::size_t row = 0; row < 3; ++row) traces += inner(one_way[row], other_way[row]).real();
      }
    }
  }
  return links.grid().comm().exact_sum(traces) / static_cast<double>(3 * 6 * links.grid().volume());
}
