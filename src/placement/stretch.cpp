// Offers folds on a torus. A grid that no fold suits, such as 37x27 in 10x10x10, is first stretched to a
// nearby shape that one does.
#include "placement/choose_ranks.hpp"
#include "placement/folds.hpp"
#include "placement/search.hpp"
#include "placement/slicing.hpp"

#include <algorithm>
#include <cmath>

namespace haloport::placement {

namespace {

constexpr double folding_steps = 3e6;  // at an effort of 1
constexpr std::int64_t shortest_ripple = 4;

NodeBox box_of_nodes_with_slots(const Model& model) {
  NodeBox box{model.shape, Index::filled(model.shape.size(), 0), model.wraps, model.most_slots()};
  Index at = box.shape;
  for (int node = 0; node < model.nodes(); ++node, advance(at, model.shape)) {
    for (int axis = 0; axis < at.size() && model.slots(node) > 0; ++axis) {
      box.corner[axis] = std::min(box.corner[axis], at[axis]);
      box.shape[axis] = std::max(box.shape[axis], at[axis] + 1);
    }
  }
  for (int axis = 0; axis < at.size(); ++axis) {
    box.shape[axis] -= box.corner[axis];
    box.wraps[axis] = box.wraps[axis] && box.shape[axis] == model.shape[axis];
  }
  return box;
}

// Drops from `shape` the layers that the grid does not need, where it is most stretched.
Index trimmed_to(const Index& ranks, Index shape) {
  const std::int64_t vertices = volume_of(ranks);
  Table<int> axes = first_numbers(ranks.size());
  std::ranges::stable_sort(axes, [&](int a, int b) { return shape[a] * ranks[b] > shape[b] * ranks[a]; });
  for (const int axis : axes) {
    const std::int64_t needed = divided_up(vertices, volume_of(shape) / shape[axis]);
    shape[axis] = std::max(needed, std::min(shape[axis], ranks[axis]));
  }
  return shape;
}

// Shapes that fill the box, those most like the grid first.
Table<Index> shapes_near(const Index& ranks, const NodeBox& box, int count) {
  const std::int64_t slots = std::int64_t{volume_of(box.shape)} * box.slots;
  Table<Index> shapes;
  if (slots > max_machine_ranks) return shapes;
  Index open = ranks;
  for (std::int64_t& extent : open) extent = extent > 1 ? 0 : 1;
  // The shapes that would give a domain of `ranks` the smallest halo are those in proportion to it.
  Index domain = ranks;
  const auto scale = std::int64_t{1} << (36 / ranks.size());
  for (std::int64_t& extent : domain) extent *= scale;
  for (const Index& full : best_shapes(static_cast<int>(slots), open, domain, false, 2 * count)) {
    const Index shape = trimmed_to(ranks, full);
    if (shape != ranks && shapes.count() < count && std::ranges::count(shapes, shape) == 0)
      shapes.push_back(shape);
  }
  return shapes;
}

// Distributes the vertices evenly over the layers of `shape`, axis by axis. Flat cuts keep most neighbours
// together, but shift a layer against the next by up to its length. Rippled cuts keep the layers aligned.
struct Stretcher {
  const Index& ranks;
  const Index& shape;
  const Index& order;
  const Assignment& folded;  // of the points of `shape`
  bool rippled;
  Index strides = strides_of(shape);
  Assignment nodes = Assignment(volume_of(ranks));

  void distribute(std::span<int> vertices, int level, std::int64_t point) {
    if (vertices.size() < 2) {
      for (const int vertex : vertices) nodes[vertex] = folded[point];
      return;
    }
    const auto axis = static_cast<int>(order[level]);
    const std::int64_t parts = std::min(shape[axis], std::ssize(vertices));
    Table<int> cuts;
    for (std::int64_t part = 0; part <= parts; ++part)
      cuts.push_back(static_cast<int>(std::ssize(vertices) * part / parts));
    const std::span<const int> inner = part_of(cuts, 1, cuts.count() - 1);
    if (rippled && shape[axis] != ranks[axis] && level + 1 < order.size()) {
      // Half a ripple is as long as it takes for the stretch to add up to one vertex.
      const std::int64_t period = 2 * ranks[axis] / std::abs(shape[axis] - ranks[axis]);
      slice_rippled(ranks, vertices, axis, static_cast<int>(order[level + 1]),
                    static_cast<int>(std::max(period, shortest_ripple)), inner);
    } else {
      slice(ranks, vertices, rotated(order, level), inner);
    }
    for (std::int64_t part = 0; part < parts; ++part)
      distribute(part_of(vertices, cuts[part], cuts[part + 1]), level + 1, point + part * strides[axis]);
  }
};

void offer_stretched(const Problem& problem, const NodeBox& box, double steps, BestCandidates& candidates) {
  const Index& ranks = problem.pattern.ranks;
  const Table<Index> orders = axis_orders(ranks);
  const Table<Index> shapes = shapes_near(ranks, box, candidates.budget(48) / 2);
  for (const Index& shape : shapes) {
    const Pattern stretched{
        shape, problem.pattern.periodic, problem.pattern.traffic, problem.pattern.weight, {}};
    for (const Fold& fold : best_folds(stretched, box, 1, steps / shapes.count())) {
      const Assignment folded = lay_fold(stretched, box, problem.model.shape, fold);
      for (int i = 0; i < candidates.budget(2 * orders.count()); ++i) {
        Stretcher stretcher{ranks, shape, orders[i / 2], folded, i % 2 == 0};
        Table<int> vertices = first_numbers(volume_of(ranks));
        stretcher.distribute(vertices, 0, 0);
        candidates.offer(std::move(stretcher.nodes), "stretched fold");
      }
    }
  }
}

}  // namespace

void offer_folds(const Problem& problem, BestCandidates& candidates) {
  if (!problem.model.torus()) return;
  const NodeBox box = box_of_nodes_with_slots(problem.model);
  const double steps = folding_steps * std::max(problem.effort, 0.03);
  for (const Fold& fold : best_folds(problem.pattern, box, candidates.budget(8), steps))
    candidates.offer(lay_fold(problem.pattern, box, problem.model.shape, fold), name_of(fold));
  if (!candidates.at_lower_bound()) offer_stretched(problem, box, steps, candidates);
}

}  // namespace haloport::placement
