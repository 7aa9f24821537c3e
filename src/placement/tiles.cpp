// The best way to cut a grid, by cuts that each run through a whole box, into boxes that fill a few equal
// nodes each. It mixes shapes where no single block divides the grid: 6x8 beside 8x6, say.
#include "placement/search.hpp"
#include "placement/slicing.hpp"

#include <algorithm>

namespace haloport::placement {

namespace {

constexpr int most_nodes_in_tile = 16;
constexpr double tiling_steps = 1e8;  // at an effort of 1
constexpr float untileable = std::numeric_limits<float>::infinity();

class Tiler {
 public:
  Tiler(const Pattern& pattern, int slots)
      : pattern_(pattern),
        slots_(slots),
        spare_(pattern.size() % slots),
        strides_(strides_of(pattern.ranks)),
        orders_(axis_orders(pattern.ranks)) {}

  // Fills in the cost of every shape, the small ones first. False if that takes more than `steps`.
  bool solve(double steps) {
    double needed = 0;
    for_each_shape([&](const Index& box, int /*number*/) {
      needed += static_cast<double>(std::accumulate(box.begin(), box.end(), std::int64_t{0})) / 2;
      if (volume_of(box) <= most_nodes_in_tile * slots_) needed += 50.0 * orders_.count();
    });
    if (needed > steps) return false;
    costs_ = Table<float>(pattern_.size(), untileable);
    for_each_shape([&](const Index& box, int number) { costs_[number] = best_step(box, number).cost; });
    return costs_.back() < untileable;
  }

  // Appends the vertices of a box, in the order in which they fill nodes.
  void lay(const Index& box, int corner, Table<int>& vertices) const {
    int number = 0;
    for (int axis = 0; axis < box.size(); ++axis)
      number += static_cast<int>((box[axis] - 1) * strides_[axis]);
    const Step step = best_step(box, number);
    if (step.axis < 0) return lay_tile(box, orders_[step.choice], corner, vertices);
    Index first = box;
    Index second = box;
    first[step.axis] = step.choice;
    second[step.axis] -= step.choice;
    if (volume_of(first) % slots_ != 0) std::swap(first, second);  // only the last node may be part full
    lay(first, corner, vertices);
    lay(second, corner + static_cast<int>(first[step.axis] * strides_[step.axis]), vertices);
  }

 private:
  struct Step {
    float cost = untileable;
    int axis = -1;   // of the cut; -1 for a tile
    int choice = 0;  // where the cut is, or the tile's order of axes
  };

  template <class Visit>
  void for_each_shape(const Visit& visit) const {
    Index at = Index::filled(pattern_.axes(), 0);
    int number = 0;
    do {
      Index box = at;
      for (std::int64_t& extent : box) ++extent;
      if (const int rest = volume_of(box) % slots_; rest == 0 || rest == spare_) visit(box, number);
      ++number;
    } while (advance(at, pattern_.ranks));
  }

  // The first cut through a ring opens it in two places.
  [[nodiscard]] double weight_across(const Index& box, int axis) const {
    return pattern_.weight[axis] * (pattern_.periodic[axis] && box[axis] == pattern_.ranks[axis] ? 2 : 1);
  }

  [[nodiscard]] double tile_cost(const Index& box, const Index& order) const {
    const int volume = volume_of(box);
    double cost = 0;
    int stride = 1;
    for (int i = order.size() - 1; i >= 0; --i) {
      const auto axis = static_cast<int>(order[i]);
      const int period = stride * static_cast<int>(box[axis]);
      int links = 0;
      for (int cut = slots_; cut < volume; cut += slots_)
        links += std::min({cut % period, stride, period - cut % period, period - stride, slots_});
      cost += links * weight_across(box, axis);
      stride = period;
    }
    return cost;
  }

  [[nodiscard]] Step best_step(const Index& box, int number) const {
    const int volume = volume_of(box);
    Step best;
    for (int i = 0; i < orders_.count() && volume <= most_nodes_in_tile * slots_; ++i) {
      if (const auto cost = static_cast<float>(tile_cost(box, orders_[i])); cost < best.cost)
        best = {cost, -1, i};
    }
    for (int axis = 0; axis < box.size(); ++axis) {
      const auto extent = static_cast<int>(box[axis]);
      const int layer = volume / extent;
      const auto face = static_cast<float>(weight_across(box, axis) * layer);
      for (int at = extent / 2; at > 0; --at) {
        const float cost =
            face + costs_[number - (extent - at) * strides_[axis]] + costs_[number - at * strides_[axis]];
        if (cost < best.cost && (at * layer % slots_ == 0 || (extent - at) * layer % slots_ == 0))
          best = {cost, axis, at};
      }
    }
    return best;
  }

  void lay_tile(const Index& box, const Index& order, int corner, Table<int>& vertices) const {
    Index shape;
    for (const std::int64_t axis : order) shape.push_back(box[static_cast<int>(axis)]);
    Index at = Index::filled(shape.size(), 0);
    do {
      std::int64_t vertex = corner;
      for (int i = 0; i < shape.size(); ++i) vertex += at[i] * strides_[static_cast<int>(order[i])];
      vertices.push_back(static_cast<int>(vertex));
    } while (advance(at, shape));
  }

  const Pattern& pattern_;
  int slots_;
  int spare_;  // vertices on the last node, if it is not full
  Index strides_;
  Table<Index> orders_;
  Table<float> costs_;  // by the vertex at a box's far corner
};

}  // namespace

void offer_tiles(const Problem& problem, BestCandidates& candidates) {
  const Model& model = problem.model;
  const int slots = model.most_slots();
  if (model.torus() || slots == 1 || problem.pattern.traffic != Traffic::halo) return;
  Table<int> nodes = nodes_in_tree_order(model);
  std::stable_partition(nodes.begin(), nodes.end(), [&](int node) { return model.slots(node) == slots; });
  const int full_nodes = problem.pattern.size() / slots;
  if (full_nodes > 0 && model.slots(nodes[full_nodes - 1]) < slots) return;

  Tiler tiler(problem.pattern, slots);
  if (!tiler.solve(tiling_steps * std::max(problem.effort, 0.01))) return;
  Table<int> vertices;
  tiler.lay(problem.pattern.ranks, 0, vertices);
  candidates.offer(fill_nodes(model, nodes, vertices), "tiles");
}

}  // namespace haloport::placement
