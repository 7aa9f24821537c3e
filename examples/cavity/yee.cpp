#include "yee.hpp"

#include <haloport/field_sums.hpp>

#include <cmath>

namespace {

// The component of E along an axis lies between the cells on the other two. Its curl needs only the far face
// of a rank's last cell, which a staggered field stores even without ghosts.
hp::Field<double> on_edges(const hp::Grid& grid, int axis) {
  return hp::Field<double>(grid, {.staggered = {axis != 0, axis != 1, axis != 2}});
}

// A conductor mirrors the B along it. So E along a wall feels no curl and stays zero, with no code for walls.
hp::Field<double> on_faces(const hp::Grid& grid, int axis) {
  hp::Index ghosts{1, 1, 1};
  ghosts[axis] = 0;
  return hp::Field<double>(
      grid, {.ghosts = ghosts, .staggered = {axis == 0, axis == 1, axis == 2}, .walls = hp::Wall::even()});
}

double pulse(const hp::Index& point, const hp::Index& cells, int component) {
  constexpr std::array centre{0.35, 0.4, 0.3};
  double value = 1 + component;
  for (int axis = 0; axis < 3; ++axis) {
    const double x =
        (static_cast<double>(point[axis]) + (axis == component ? 0.5 : 0)) / static_cast<double>(cells[axis]);
    value *= std::exp(-std::pow((x - centre[static_cast<std::size_t>(axis)]) / 0.25, 2));
    if (axis != component) value *= 4 * x * (1 - x);  // exactly zero on the walls
  }
  return value;
}

// to += factor * curl(from). Point i of `to` lies between the points i and i + 1 of `from`, or with `behind`
// between i - 1 and i.
void add_curl(Yee::Vector& to, double factor, const Yee::Vector& from, bool behind) {
  for (std::size_t x = 0; x < 3; ++x) {
    const std::size_t y = (x + 1) % 3;
    const std::size_t z = (x + 2) % 3;
    const std::int64_t y_step = from[z].stride(static_cast<int>(y));
    const std::int64_t z_step = from[y].stride(static_cast<int>(z));
    const hp::LocalBox box = to[x].local();
    if (box.empty()) continue;
    for (std::int64_t i = box.start[0]; i < box.stop[0]; ++i) {
      for (std::int64_t j = box.start[1]; j < box.stop[1]; ++j) {
        double* row = &to[x](i, j, 0);
        const double* z_row = &from[z](i, j, 0) - (behind ? y_step : 0);
        const double* y_row = &from[y](i, j, 0) - (behind ? z_step : 0);
        for (std::int64_t k = box.start[2]; k < box.stop[2]; ++k)
          row[k] += factor * ((z_row[k + y_step] - z_row[k]) - (y_row[k + z_step] - y_row[k]));
      }
    }
  }
}

}  // namespace

Yee::Yee(const hp::Grid& grid)
    : e_{on_edges(grid, 0), on_edges(grid, 1), on_edges(grid, 2)},
      b_{on_faces(grid, 0), on_faces(grid, 1), on_faces(grid, 2)},
      e_halo_({.stencil = hp::Stencil::star, .name = "E"}, e_),
      b_halo_({.stencil = hp::Stencil::star, .name = "B"}, b_) {
  int axis = 0;
  for (hp::Field<double>& component : e_) {
    component.fill([&](const hp::Index& point) { return pulse(point, grid.cells(), axis); });
    ++axis;
  }
}

void Yee::step() {
  e_halo_.exchange(e_);
  add_curl(b_, -courant, e_, false);
  b_halo_.exchange(b_);
  add_curl(e_, courant, b_, true);
}

// B enters as the product of its values before and after E's time.
double Yee::energy() {
  Vector later = b_;
  e_halo_.exchange(e_);
  add_curl(later, -courant, e_, false);
  double sum = 0;
  for (std::size_t x = 0; x < 3; ++x) sum += hp::exact_dot(e_[x], e_[x]) + hp::exact_dot(b_[x], later[x]);
  return sum / static_cast<double>(2 * e_[0].grid().volume());
}
