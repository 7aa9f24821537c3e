// A lower bound on the cost: all traffic, minus the most that each node could keep inside.
#include "placement/loads.hpp"

#include <algorithm>
#include <cmath>

namespace haloport::placement {

namespace {

// The bound takes about quadratic time in the size of a part, so larger parts get none.
constexpr int largest_bounded_part = 2048;
constexpr double impossible = -1;

// How many vertices of earlier layers one in this layer talks to.
double earlier_partners(const Pattern& pattern, int axis, int layer) {
  if (pattern.traffic == Traffic::transpose || layer == 0) return layer;
  return pattern.periodic[axis] && layer == pattern.ranks[axis] - 1 ? 2 : 1;
}

// Extends the table of the most traffic that n vertices can keep among themselves by one more axis. Pushing a
// set against the start of an axis loses no link, so only layers of decreasing size need be tried.
Table<double> stack_layers(const Pattern& pattern, int axis, const Table<double>& within_layer) {
  const int most = within_layer.count() - 1;
  const auto layers = static_cast<int>(std::min<std::int64_t>(pattern.ranks[axis], most));
  const double weight = pattern.least_weight(axis);
  Table<double> best(most + 1, impossible);
  best[0] = 0;
  // By the layers used: the most kept by n vertices, in layers at least as large as `size`.
  Table<Table<double>> stacks(1, best);
  for (int size = most; size > 0; --size) {
    if (within_layer[size] == impossible) continue;
    for (int layer = 0; layer < layers && (layer + 1) * size <= most; ++layer) {
      if (stacks.count() == layer + 1) stacks.emplace_back(most + 1, impossible);
      const double gain = within_layer[size] + weight * earlier_partners(pattern, axis, layer) * size;
      for (int n = layer * size; n + size <= most; ++n) {
        if (stacks[layer][n] == impossible) continue;
        double& kept = stacks[layer + 1][n + size];
        kept = std::max(kept, stacks[layer][n] + gain);
        best[n + size] = std::max(best[n + size], kept);
      }
    }
  }
  return best;
}

// A lower bound on the bytes between parts whose capacities are `rooms`.
double least_between(const Pattern& pattern, Table<int> rooms) {
  std::ranges::sort(rooms, std::greater<>());
  if (rooms[0] >= pattern.size() || rooms[0] > largest_bounded_part) return 0;
  Table<double> kept(rooms[0] + 1, impossible);
  kept[0] = kept[1] = 0;
  Pattern lightest = pattern;
  for (int axis = 0; axis < pattern.axes(); ++axis) {
    kept = stack_layers(pattern, axis, kept);
    lightest.weight[axis] = pattern.least_weight(axis);
  }

  // A part that need not be full keeps, for each vertex, no more than the best of any smaller part.
  const bool full = std::accumulate(rooms.begin(), rooms.end(), 0) == pattern.size();
  Table<double> rate(kept.count());
  for (int n = 1; n < kept.count(); ++n) rate[n] = std::max(rate[n - 1], kept[n] / n);
  double between = lightest.total();
  int left = pattern.size();
  for (const int room : rooms) {
    between -= full ? kept[room] : rate[room] * std::min(room, left);
    left -= std::min(room, left);
  }
  const bool whole =
      std::ranges::all_of(lightest.weight, [](double bytes) { return bytes == std::floor(bytes); });
  return std::max(0.0, whole ? std::ceil(between - 1e-9 * lightest.total()) : between);
}

}  // namespace

double least_between_nodes(const Pattern& pattern, const Model& model) {
  Table<int> rooms;
  for (int node = 0; node < model.nodes(); ++node) rooms.push_back(model.slots(node));
  return least_between(pattern, std::move(rooms));
}

double least_cost(const Pattern& pattern, const Model& model) {
  double bound = least_between_nodes(pattern, model);
  if (!model.tree()) return bound;
  Table<int> below(model.switches.count());
  for (int node = 0; node < model.nodes(); ++node) below[model.leaf[node]] += model.slots(node);
  for (int at = below.count() - 1; at > 0; --at) below[model.switches[at].parent] += below[at];
  for (int depth = 1;; ++depth) {
    Table<int> rooms;
    for (int at = 0; at < below.count(); ++at) {
      if (model.switches[at].depth == depth) rooms.push_back(below[at]);
    }
    if (rooms.empty()) return bound;
    // Bytes between two subtrees cross two links of this level; bytes to a node attached higher up, only one.
    rooms.push_back(model.slots() - std::accumulate(rooms.begin(), rooms.end(), 0));
    bound += (rooms.back() == 0 ? 2 : 1) * least_between(pattern, rooms);
  }
}

}  // namespace haloport::placement
