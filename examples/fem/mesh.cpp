#include "mesh.hpp"

#include <metis.h>

#include <cmath>
#include <numbers>
#include <random>

Mesh::Mesh(int layers) {
  const std::int64_t around = 7 * layers;
  std::minstd_rand random;
  const auto shift = [&] { return 0.4 * static_cast<double>(random()) / std::minstd_rand::max() - 0.2; };
  for (int layer = 0; layer <= layers; ++layer) {
    for (std::int64_t step = 0; step < around; ++step) {
      on_boundary.push_back(layer == 0 || layer == layers);
      const double radius = 0.4 + 0.6 * (layer + (on_boundary.back() ? 0 : shift())) / layers;
      const double angle =
          2 * std::numbers::pi * (static_cast<double>(step) + shift()) / static_cast<double>(around);
      nodes.push_back({radius * std::cos(angle), radius * std::sin(angle)});
    }
  }
  for (std::int64_t a = 0; a < layers * around; ++a) {
    const std::int64_t b = a + around;
    const std::int64_t d = a - a % around + (a + 1) % around;
    const std::int64_t c = d + around;
    const bool from_a = shift() > 0;  // which diagonal cuts the quadrilateral
    triangles.push_back(from_a ? Triangle{a, b, c} : Triangle{a, b, d});
    triangles.push_back(from_a ? Triangle{a, c, d} : Triangle{b, c, d});
  }
}

std::vector<int> partition(const haloport::Comm& comm, const Mesh& mesh) {
  std::vector<idx_t> parts(mesh.triangles.size());
  if (comm.rank() == 0 && comm.size() > 1) {
    std::vector<idx_t> starts{0};
    std::vector<idx_t> corners;
    for (const Triangle& triangle : mesh.triangles) {
      for (const std::int64_t node : triangle) corners.push_back(static_cast<idx_t>(node));
      starts.push_back(static_cast<idx_t>(corners.size()));
    }
    auto triangles = static_cast<idx_t>(mesh.triangles.size());
    auto nodes = static_cast<idx_t>(mesh.nodes.size());
    idx_t nodes_of_an_edge = 2;
    idx_t ranks = comm.size();
    idx_t cut_edges = 0;
    std::vector<idx_t> parts_of_nodes(mesh.nodes.size());
    if (METIS_PartMeshDual(&triangles, &nodes, starts.data(), corners.data(), nullptr, nullptr,
                           &nodes_of_an_edge, &ranks, nullptr, nullptr, &cut_edges, parts.data(),
                           parts_of_nodes.data()) != METIS_OK)
      comm.abort("METIS could not cut the mesh");
  }
  comm.broadcast(parts);
  return {parts.begin(), parts.end()};
}
