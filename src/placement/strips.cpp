// Slabs of whole nodes, cut into strips, cut into nodes. Nothing needs to divide, and nodes may differ.
#include "placement/search.hpp"
#include "placement/slicing.hpp"

#include <algorithm>
#include <cmath>

namespace haloport::placement {

namespace {

struct StripRecipe {
  Index order;
  int more_slabs = 0;   // added to the count that would make the nodes' parts cubes
  int more_strips = 0;  // likewise, in each slab
  int node_order = 0;   // which order of the nodes
  int priority = 0;     // recipes with lower values are tried first
};

// Nodes in the order of filling, and the vertices before each.
struct NodeOrder {
  Table<int> nodes;
  Table<int> first_vertex = Table<int>(1);
};

NodeOrder node_order(const Model& model, const Table<int>& nodes, int vertices) {
  NodeOrder result;
  for (const int node : nodes) {
    if (result.first_vertex.back() == vertices) break;
    result.nodes.push_back(node);
    result.first_vertex.push_back(std::min(vertices, result.first_vertex.back() + model.slots(node)));
  }
  return result;
}

Table<NodeOrder> node_orders(const Model& model, int vertices) {
  Table<int> nodes = nodes_in_tree_order(model);
  Table<NodeOrder> all(1, node_order(model, nodes, vertices));
  for (const int sign : {-1, 1}) {
    std::ranges::stable_sort(nodes, {}, [&](int node) {
      return std::pair(model.tree() ? model.leaf[node] : 0, sign * model.slots(node));
    });
    NodeOrder next = node_order(model, nodes, vertices);
    if (std::ranges::count(all, next.nodes, &NodeOrder::nodes) == 0) all.push_back(std::move(next));
  }
  return all;
}

struct StripCutter {
  const Pattern& pattern;
  const StripRecipe& recipe;
  const NodeOrder& nodes;
  Table<int> vertices = first_numbers(pattern.size());

  // The parts along the axis at `level` that give every axis from there on equal traffic.
  [[nodiscard]] int balanced_parts(int level, int count) const {
    const double floor = std::ranges::max(pattern.weight) * 1e-6;
    const auto length = [&](int i) {
      const auto axis = static_cast<int>(recipe.order[i]);
      return static_cast<double>(pattern.ranks[axis]) / std::max(pattern.weight[axis], floor);
    };
    double ratio = count;
    int axes = 1;
    for (int i = level + 1; i < pattern.axes() && pattern.ranks[static_cast<int>(recipe.order[i])] > 1;
         ++i, ++axes)
      ratio *= length(level) / length(i);
    if (axes == 1) return count;
    const int more = level == 0 ? recipe.more_slabs : level == 1 ? recipe.more_strips : 0;
    return static_cast<int>(std::clamp<double>(std::round(std::pow(ratio, 1.0 / axes)) + more, 1, count));
  }

  void cut(int level, int first, int stop) {
    if (stop - first < 2) return;
    const int parts = balanced_parts(level, stop - first);
    const Table<int>& before = nodes.first_vertex;
    Table<int> starts(1, first);
    Table<int> cuts;
    for (int part = 1; part < parts; ++part) {
      // The node boundary nearest to an equal share of the vertices.
      const double share = before[first] + static_cast<double>(before[stop] - before[first]) * part / parts;
      int at = starts.back() + 1;
      while (at < stop - (parts - part) && before[at] + before[at + 1] < 2 * share) ++at;
      starts.push_back(at);
      cuts.push_back(before[at] - before[first]);
    }
    starts.push_back(stop);
    slice(pattern.ranks, part_of(vertices, before[first], before[stop]), rotated(recipe.order, level), cuts);
    for (int part = 0; part < parts; ++part) cut(level + 1, starts[part], starts[part + 1]);
  }
};

}  // namespace

void offer_strips(const Problem& problem, BestCandidates& candidates) {
  const Pattern& pattern = problem.pattern;
  if (problem.model.torus()) return;
  const Table<NodeOrder> nodes = node_orders(problem.model, pattern.size());
  const int strip_range = pattern.axes() - std::ranges::count(pattern.ranks, 1) > 2 ? 1 : 0;
  Table<StripRecipe> recipes;
  for (const Index& order : axis_orders(pattern.ranks)) {
    for (int which = 0; which < nodes.count(); ++which) {
      for (int slabs = -2; slabs <= 2; ++slabs) {
        for (int strips = -strip_range; strips <= strip_range; ++strips)
          recipes.push_back({order, slabs, strips, which, std::abs(slabs) + std::abs(strips)});
      }
      // As thin as can be: whole lines stay on a node, which suits transposes.
      recipes.push_back(
          {order, max_machine_nodes, max_machine_nodes, which, pattern.traffic == Traffic::halo ? 3 : -1});
    }
  }
  std::ranges::stable_sort(recipes, {}, &StripRecipe::priority);
  for (int i = 0; i < candidates.budget(recipes.count()); ++i) {
    StripCutter cutter{pattern, recipes[i], nodes[recipes[i].node_order]};
    cutter.cut(0, 0, cutter.nodes.nodes.count());
    candidates.offer(fill_nodes(problem.model, cutter.nodes.nodes, cutter.vertices), "strips");
  }
}

}  // namespace haloport::placement
