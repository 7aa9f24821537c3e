#include "stiffness.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace hp = haloport;

Stiffness::Stiffness(const hp::Comm& comm, const Mesh& mesh, const std::vector<int>& ranks_of_triangles) {
  std::vector<std::int64_t> ids;
  std::map<std::int64_t, std::int64_t> entry_of;
  std::vector<Element> elements;
  for (std::size_t number = 0; number < mesh.triangles.size(); ++number) {
    if (ranks_of_triangles[number] != comm.rank()) continue;
    Element& element = elements.emplace_back();
    const Triangle& triangle = mesh.triangles[number];
    std::array<Point, 3> edges{};  // opposite each corner
    for (std::size_t i = 0; i < 3; ++i) {
      const auto [known, is_new] = entry_of.emplace(triangle[i], std::ssize(ids));
      if (is_new) ids.push_back(triangle[i]);
      if (is_new && mesh.on_boundary[static_cast<std::size_t>(triangle[i])])
        boundary_.push_back(known->second);
      element.entries[i] = known->second;
      const Point& from = mesh.nodes[static_cast<std::size_t>(triangle[(i + 1) % 3])];
      const Point& to = mesh.nodes[static_cast<std::size_t>(triangle[(i + 2) % 3])];
      edges[i] = {to[0] - from[0], to[1] - from[1]};
    }
    element.area = std::abs(edges[0][0] * edges[1][1] - edges[0][1] * edges[1][0]) / 2;
    for (std::size_t i = 0; i < 3; ++i) {
      for (std::size_t j = 0; j < 3; ++j)
        element.matrix[i][j] = (edges[i][0] * edges[j][0] + edges[i][1] * edges[j][1]) / (4 * element.area);
    }
  }

  nodes_ = hp::IndexMap::shared(comm, ids);
  assembly_ = hp::Halo({.name = "assembly"}, Vector(nodes_));
  const auto is_on_rim = [&](std::int64_t entry) {
    return std::ranges::binary_search(assembly_.rim_entries(), entry);
  };
  for (const Element& element : elements)
    (std::ranges::any_of(element.entries, is_on_rim) ? at_rim_ : inside_).push_back(element);
}

Vector Stiffness::areas() {
  Vector areas(nodes_);
  for (const std::vector<Element>* elements : {&at_rim_, &inside_}) {
    for (const Element& element : *elements) {
      for (const std::int64_t entry : element.entries) areas(entry) += element.area / 3;
    }
  }
  assembly_.combine(areas);
  return areas;
}

void Stiffness::apply(const Vector& u, Vector& result) {
  const auto add_products = [&](const std::vector<Element>& elements) {
    for (const auto& [entries, area, matrix] : elements) {
      for (std::size_t i = 0; i < 3; ++i) {
        for (std::size_t j = 0; j < 3; ++j) result(entries[i]) += matrix[i][j] * u(entries[j]);
      }
    }
  };
  std::ranges::fill(result.storage(), 0);
  add_products(at_rim_);
  hp::PendingExchange pending = assembly_.start_combine(result);
  add_products(inside_);
  pending.finish();
  for (const std::int64_t entry : boundary_) result(entry) = 0;
}
