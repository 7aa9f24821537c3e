// A cosine bell that is carried once round the cubed sphere, over four of its corners: the first test of
// Williamson and others (1992). Usage: bell [--cells=24] [--picture=bell.svg]
#include "common/arguments.hpp"
#include "common/checksum.hpp"
#include "common/output.hpp"
#include "common/picture.hpp"
#include "transport.hpp"

#include <cmath>
#include <cstdio>
#include <numbers>

namespace hp = haloport;
using std::numbers::pi;

namespace {

// It starts in the middle of the first tile, and has a third of the sphere's radius.
double bell_at(const Vector3& point) {
  const double distance = 3 * std::acos(std::min(point[2], 1.0));
  return distance < 1 ? (1 + std::cos(pi * distance)) / 2 : 0;
}

// The half of the sphere round one corner of the cube.
void draw(Picture& picture, const std::string& title, const Sphere& sphere, const Tracer& q,
          bool numbered = false) {
  const std::vector<double> whole = hp::gather(q);
  std::vector<Patch> patches;
  for (std::size_t next = 0; const hp::Index& cell : whole.empty() ? hp::Box() : q.domain()) {
    const auto point = [&](double x, double y) {
      return sphere.point(static_cast<int>(cell[0]), static_cast<double>(cell[1]) + x,
                          static_cast<double>(cell[2]) + y);
    };
    const auto seen = [&](double x, double y) {
      return std::array{dot(point(x, y), {1, -1, 0}) / std::sqrt(2.0),
                        dot(point(x, y), {1, 1, -2}) / std::sqrt(6.0)};
    };
    const double value = whole[next++];
    if (dot(point(0.5, 0.5), {1, 1, 1}) < 0) continue;
    for (const double corner : {0, 1})
      patches.push_back({{seen(1, 0), seen(0, 1), seen(corner, corner)}, value});
  }
  picture.add_mesh(title, patches, numbered);
}

// Returns the relative error in the norm l2.
double carry_round(const hp::Comm& world, const Sphere& sphere, Picture* picture) {
  const int block = (sphere.side + 1) / 2;
  const hp::BlockGrid grid(world, hp::Domain::cubed_sphere({sphere.side, sphere.side}),
                           {.block = {block, block}});
  Transport transport(grid, sphere, {-std::sqrt(0.5), std::sqrt(0.5), 0});
  Tracer q(grid, {.ghosts = 2});
  if (picture != nullptr) {
    q.fill(world.rank());
    draw(*picture, "the ranks' blocks", sphere, q, true);
  }
  q.fill([&](int tile, const hp::Index& cell) {
    return bell_at(
        sphere.point(tile, static_cast<double>(cell[0]) + 0.5, static_cast<double>(cell[1]) + 0.5));
  });
  const Tracer first = q;

  const int steps = 8 * sphere.side;
  for (int step = 1; step <= steps; ++step) {
    transport.step(q, 2 * pi / steps);
    if (picture != nullptr && step == std::lround(0.152 * steps))
      draw(*picture, "the bell on a corner", sphere, q);
  }
  if (picture != nullptr) draw(*picture, "after one turn", sphere, q);

  Tracer errors(grid);
  Tracer squares(grid);
  for (std::size_t b = 0; b < grid.blocks().size(); ++b) {
    for (const hp::LocalIndex& cell : q[b].local()) {
      errors[b](cell) = std::pow(q[b](cell) - first[b](cell), 2);
      squares[b](cell) = std::pow(first[b](cell), 2);
    }
  }
  const auto integral = [&](const Tracer& u) { return hp::exact_dot(u, transport.areas()); };
  const double error = std::sqrt(integral(errors) / integral(squares));
  std::uint64_t checksum = 0;
  for (const double value : hp::gather(q)) checksum = stir(checksum, std::bit_cast<std::int64_t>(value));
  say(world, "6 x %3d^2 cells: error %.4e and a change of mass of %.1e\n", sphere.side, error,
      integral(q) / integral(first) - 1);
  say_checksum(world, checksum);
  return error;
}

}  // namespace

int main(int argc, char** argv) try {
  const hp::Session session(argc, argv);
  const hp::Comm world = session.world();
  Arguments arguments(argc, argv, "--cells=24 --picture=bell.svg");
  const int cells = arguments.whole("--cells", 24, 6, 256);
  const std::string path = arguments.path("--picture", "bell.svg");
  arguments.refuse_others();

  Picture picture(world);
  carry_round(world, {cells}, &picture);
  const double middle = carry_round(world, {2 * cells}, nullptr);
  const double fine = carry_round(world, {4 * cells}, nullptr);
  say(world, "order of convergence: %.2f\n", std::log2(middle / fine));
  picture.write(path, "A cosine bell on the coarsest cubed sphere, seen from above a corner");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
