// Recursive bisection: halves of the grid go to halves of the machine. It suits any machine.
#include "placement/search.hpp"
#include "placement/slicing.hpp"

#include <algorithm>
#include <deque>

namespace haloport::placement {

namespace {

class Bisector {
 public:
  explicit Bisector(const Problem& problem)
      : pattern_(problem.pattern),
        model_(problem.model),
        nodes_(nodes_in_tree_order(model_)),
        vertices_(first_numbers(pattern_.size())),
        assigned_(pattern_.size(), nodes_[nodes_.count() / 2]) {}

  // Level by level, so that a part knows roughly where its neighbours are.
  Assignment run() && {
    std::deque<Part> parts{{0, nodes_.count(), 0, vertices_.count()}};
    for (; !parts.empty(); parts.pop_front()) {
      const Part part = parts.front();
      if (part.stop_node - part.first_node < 2 || part.first == part.stop) continue;
      const int middle = model_.torus() ? halve_box(part) : halve_tree(part);
      Part low{part.first_node, middle, part.first, part.first};
      for (int i = part.first_node; i < middle; ++i)
        low.stop = std::min(part.stop, low.stop + model_.slots(nodes_[i]));
      const Part high{middle, part.stop_node, low.stop, part.stop};
      divide(low, high);
      parts.insert(parts.end(), {low, high});
    }
    return std::move(assigned_);
  }

 private:
  struct Part {
    int first_node;
    int stop_node;
    int first;  // of the vertices
    int stop;
  };

  // Splits the nodes at the highest switch, as near the middle as that allows.
  [[nodiscard]] int halve_tree(const Part& part) const {
    const auto merit = [&](int at) {
      const int a = model_.tree() ? model_.leaf[nodes_[at - 1]] : 0;
      const int b = model_.tree() ? model_.leaf[nodes_[at]] : 0;
      const int height =
          model_.tree() ? model_.switches_between(a, b) - model_.switches[a].depth - model_.switches[b].depth
                        : 0;
      return std::pair(height, -std::abs(2 * at - part.first_node - part.stop_node));
    };
    int best = part.first_node + 1;
    for (int at = best + 1; at < part.stop_node; ++at) best = merit(at) > merit(best) ? at : best;
    return best;
  }

  // Splits the nodes across the longest side of their bounding box.
  int halve_box(const Part& part) {
    const std::span<int> nodes = part_of(nodes_, part.first_node, part.stop_node);
    const auto [low, high] = bounds_of(nodes);
    int axis = 0;
    for (int other = 1; other < low.size(); ++other)
      axis = high[other] - low[other] > high[axis] - low[axis] ? other : axis;
    const std::int64_t stride = strides_of(model_.shape)[axis];
    const std::int64_t last = (low[axis] + high[axis]) / 2;
    const auto upper = std::stable_partition(
        nodes.begin(), nodes.end(), [&](int node) { return node / stride % model_.shape[axis] <= last; });
    return part.first_node + static_cast<int>(upper - nodes.begin());
  }

  [[nodiscard]] std::pair<Index, Index> bounds_of(std::span<const int> nodes) const {
    Index low = model_.shape;
    Index high = Index::filled(low.size(), 0);
    for (const int node : nodes) {
      const Index at = coords_in(model_.shape, node);
      for (int axis = 0; axis < at.size(); ++axis) {
        low[axis] = std::min(low[axis], at[axis]);
        high[axis] = std::max(high[axis], at[axis]);
      }
    }
    return {low, high};
  }

  // The node that stands for a part until it is divided.
  int centre_of(const Part& part) {
    if (!model_.torus()) return nodes_[part.first_node];
    auto [centre, high] = bounds_of(part_of(nodes_, part.first_node, part.stop_node));
    for (int axis = 0; axis < centre.size(); ++axis) centre[axis] = (centre[axis] + high[axis]) / 2;
    return number_in(model_.shape, centre);
  }

  // The cost saved on links that leave the part, if `vertices` were at `to` and not at `from`.
  [[nodiscard]] double pull(std::span<const int> vertices, int from, int to) const {
    const Index strides = strides_of(pattern_.ranks);
    double gain = 0;
    for (const int vertex : vertices) {
      const Index at = coords_in(pattern_.ranks, vertex);
      for (int axis = 0; axis < at.size(); ++axis) {
        const std::int64_t extent = pattern_.ranks[axis];
        for (std::int64_t next : {at[axis] - 1, at[axis] + 1}) {
          if (next < 0 || next == extent)
            next = !pattern_.periodic[axis] ? at[axis] : next < 0 ? extent - 1 : 0;
          const int there = assigned_[vertex + (next - at[axis]) * strides[axis]];
          if (there != assigned_[vertex])
            gain += pattern_.weight[axis] * (model_.distance(from, there) - model_.distance(to, there));
        }
      }
    }
    return gain;
  }

  void divide(const Part& low, const Part& high) {
    const std::span<int> all = part_of(vertices_, low.first, high.stop);
    const int count = low.stop - low.first;
    const int rest = high.stop - high.first;
    const int low_node = centre_of(low);
    const int high_node = centre_of(high);
    if (rest > 0) {
      const Index order = cheapest_cuts(pattern_, all);
      const std::array cuts{std::min(count, rest), std::max(count, rest)};
      slice(pattern_.ranks, all, order, cuts);
      // Either end may go to the low half; what lies between the two cuts goes to the larger half anyway.
      if (model_.torus() && pull(part_of(all, 0, cuts[0]), low_node, high_node) >
                                pull(part_of(all, cuts[1], count + rest), low_node, high_node)) {
        std::ranges::reverse(all);
      }
    }
    for (int i = low.first; i < high.stop; ++i) assigned_[vertices_[i]] = i < low.stop ? low_node : high_node;
  }

  const Pattern& pattern_;
  const Model& model_;
  Table<int> nodes_;
  Table<int> vertices_;
  Assignment assigned_;
};

}  // namespace

void offer_bisection(const Problem& problem, BestCandidates& candidates) {
  // On a torus it is slow and seldom beats a fold, so on a large one it is the last resort.
  const bool folded = problem.model.torus() && candidates.best()[0].strategy != "launch order";
  if (!folded || candidates.budget(50) == 50) candidates.offer(Bisector(problem).run(), "bisection");
}

}  // namespace haloport::placement
