#pragma once

#include <haloport/comm.hpp>

#include <array>
#include <cstdint>
#include <vector>

using Point = std::array<double, 2>;
using Triangle = std::array<std::int64_t, 3>;

/// An irregular mesh of the ring between the radii 0.4 and 1. It is small, so every rank has all of it. A
/// node's place in `nodes` is its id.
struct Mesh {
  /// With this many layers of triangles from the inner circle to the outer.
  explicit Mesh(int layers);

  std::vector<Point> nodes;
  std::vector<bool> on_boundary;
  std::vector<Triangle> triangles;
};

/// The rank of each triangle, from METIS. Collective.
std::vector<int> partition(const haloport::Comm& comm, const Mesh& mesh);
