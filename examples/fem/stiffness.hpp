#pragma once

#include "mesh.hpp"

#include <haloport/haloport.hpp>

#include <array>
#include <vector>

using Vector = haloport::Field<double>;

/// Minus the Laplacian with linear elements, on this rank's triangles. Ranks share the nodes between their
/// parts.
class Stiffness {
 public:
  /// Collective.
  Stiffness(const haloport::Comm& comm, const Mesh& mesh, const std::vector<int>& ranks_of_triangles);

  [[nodiscard]] const haloport::IndexMap& nodes() const { return nodes_; }
  /// The area that each node stands for: a third of that of its triangles. Collective.
  [[nodiscard]] Vector areas();
  /// Sets `result` to the matrix times `u`, and to 0 on the boundary. Collective.
  void apply(const Vector& u, Vector& result);

 private:
  struct Element {
    Triangle entries{};  // in this rank's vectors
    double area = 0;
    std::array<std::array<double, 3>, 3> matrix{};
  };

  haloport::IndexMap nodes_;
  haloport::Halo assembly_;
  std::vector<Element> at_rim_;  // with a node that another rank has too
  std::vector<Element> inside_;
  std::vector<std::int64_t> boundary_;
};
