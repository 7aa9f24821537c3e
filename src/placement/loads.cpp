#include "placement/loads.hpp"

#include <algorithm>

namespace haloport::placement {

namespace {

constexpr double most_routed_pairs = 1 << 26;

// Counts how often each key occurs. `clear` takes time proportional to the keys that were used.
class SparseCounts {
 public:
  explicit SparseCounts(std::int64_t range) : counts_(range) {}

  void add(int key, int count = 1) {
    if (counts_[key] == 0) keys_.push_back(key);
    counts_[key] += count;
  }
  void clear() {
    for (const int key : keys_) counts_[key] = 0;
    keys_.clear();
  }
  void sort() { std::ranges::sort(keys_); }
  [[nodiscard]] const Table<int>& keys() const { return keys_; }
  int operator[](int key) const { return counts_[key]; }

 private:
  Table<int> counts_;
  Table<int> keys_;
};

// Calls `visit(a, b, bytes)` for each pair of neighbours on different nodes.
template <class Visit>
void for_each_crossing(const Pattern& pattern, const Assignment& nodes, const Visit& visit) {
  pattern.for_each_line([&](const Line& line) {
    int here = nodes[line.first];
    for (int i = 1; i < line.length + (line.closed ? 1 : 0); ++i) {
      const int next = nodes[line.first + (i < line.length ? i * line.stride : 0)];
      if (next != here) visit(here, next, line.weight);
      here = next;
    }
  });
}

// Calls `visit(line, counts)` with the number of the line's vertices on each node.
template <class Visit>
void for_each_counted_line(const Pattern& pattern, const Model& model, const Assignment& nodes,
                           const Visit& visit) {
  SparseCounts counts(model.nodes());
  pattern.for_each_line([&](const Line& line) {
    for (int i = 0; i < line.length; ++i) counts.add(nodes[line.first + i * line.stride]);
    visit(line, counts);
    counts.clear();
  });
}

// The hops between all pairs of positions on one axis, in linear time.
double hops_between_all(SparseCounts& positions, std::int64_t extent, bool wraps) {
  positions.sort();
  const Table<int>& keys = positions.keys();
  double hops = 0;
  double near_count = 0, near_sum = 0, far_count = 0, far_sum = 0;  // far ones are reached by wrapping round
  int first_near = 0;
  for (const int at : keys) {
    for (; wraps && 2 * (at - keys[first_near]) > extent; ++first_near) {
      const double count = positions[keys[first_near]];
      near_count -= count;
      near_sum -= count * keys[first_near];
      far_count += count;
      far_sum += count * keys[first_near];
    }
    const double count = positions[at];
    hops += count * (near_count * at - near_sum + far_count * static_cast<double>(extent - at) + far_sum);
    near_count += count;
    near_sum += count * at;
  }
  return hops;
}

double transposes_on_torus(const Pattern& pattern, const Model& model, const Assignment& nodes) {
  const Index strides = strides_of(model.shape);
  SparseCounts positions(std::ranges::max(model.shape));
  double cost = 0;
  for_each_counted_line(pattern, model, nodes, [&](const Line& line, const SparseCounts& counts) {
    for (int axis = 0; axis < strides.size(); ++axis) {
      for (const int node : counts.keys())
        positions.add(static_cast<int>(node / strides[axis] % model.shape[axis]), counts[node]);
      cost += line.weight * hops_between_all(positions, model.shape[axis], model.wraps[axis]);
      positions.clear();
    }
  });
  return cost;
}

// The bytes that leave each node, and those on the link above each switch.
struct TreeLoads {
  Table<double> nodes;
  Table<double> uplinks;
};

TreeLoads tree_loads(const Pattern& pattern, const Model& model, const Assignment& nodes) {
  TreeLoads loads{Table<double>(model.nodes()), Table<double>(model.switches.count())};
  if (pattern.traffic == Traffic::halo) {
    for_each_crossing(pattern, nodes, [&](int a, int b, double bytes) {
      loads.nodes[a] += bytes;
      loads.nodes[b] += bytes;
      if (!model.tree()) return;
      for (a = model.leaf[a], b = model.leaf[b]; a != b;) {
        int& deeper = model.switches[a].depth > model.switches[b].depth ? a : b;
        loads.uplinks[deeper] += bytes;
        deeper = model.switches[deeper].parent;
      }
    });
    return loads;
  }
  SparseCounts below(model.switches.count());
  for_each_counted_line(pattern, model, nodes, [&](const Line& line, const SparseCounts& counts) {
    for (const int node : counts.keys()) {
      loads.nodes[node] += line.weight * counts[node] * (line.length - counts[node]);
      for (int at = model.tree() ? model.leaf[node] : -1; at >= 0; at = model.switches[at].parent)
        below.add(at, counts[node]);
    }
    for (const int at : below.keys())
      loads.uplinks[at] += line.weight * below[at] * (line.length - below[at]);
    below.clear();
  });
  return loads;
}

// Routes go along one axis after another, the shorter way round, and upwards on a tie. A route only marks
// its two ends on each axis, so that long ones cost no more than short ones.
class TorusLinks {
 public:
  explicit TorusLinks(const Model& model)
      : model_(model),
        strides_(strides_of(model.shape)),
        steps_(strides_.size(), Table<double>(model.nodes())) {}

  // Each direction has its own route, and half of the bytes.
  void route(int a, int b, double bytes) {
    send(a, b, bytes / 2);
    send(b, a, bytes / 2);
  }

  double busiest() && {
    double most = 0;
    for (int axis = 0; axis < strides_.size(); ++axis) {
      Table<double>& load = steps_[axis];
      for (int node = 0; node < model_.nodes(); ++node) {
        if (node / strides_[axis] % model_.shape[axis] > 0) load[node] += load[node - strides_[axis]];
        most = std::max(most, load[node]);
      }
    }
    return most;
  }

 private:
  void send(std::int64_t from, std::int64_t to, double bytes) {
    for (int axis = 0; axis < strides_.size(); ++axis) {
      const std::int64_t extent = model_.shape[axis];
      const std::int64_t a = from / strides_[axis] % extent;
      const std::int64_t b = to / strides_[axis] % extent;
      const std::int64_t up = b >= a ? b - a : b - a + extent;
      const bool upwards = model_.wraps[axis] ? 2 * up <= extent : b >= a;
      const std::int64_t low = upwards ? a : b;
      const std::int64_t high = upwards ? b : a;
      const std::int64_t origin = from - a * strides_[axis];
      steps_[axis][origin + low * strides_[axis]] += bytes;
      steps_[axis][origin + high * strides_[axis]] -= bytes;
      if (high < low) steps_[axis][origin] += bytes;
      from = origin + b * strides_[axis];
    }
  }

  const Model& model_;
  Index strides_;
  Table<Table<double>> steps_;  // how much more the link above a node carries than the one below
};

std::optional<double> busiest_torus_link(const Pattern& pattern, const Model& model,
                                         const Assignment& nodes) {
  TorusLinks links(model);
  if (pattern.traffic == Traffic::halo) {
    for_each_crossing(pattern, nodes, [&](int a, int b, double bytes) { links.route(a, b, bytes); });
    return std::move(links).busiest();
  }
  double pairs = 0;
  for_each_counted_line(pattern, model, nodes, [&](const Line& /*line*/, const SparseCounts& counts) {
    pairs += counts.keys().count() * (counts.keys().count() - 1.0) / 2;
  });
  if (pairs > most_routed_pairs) return std::nullopt;
  for_each_counted_line(pattern, model, nodes, [&](const Line& line, const SparseCounts& counts) {
    const Table<int>& keys = counts.keys();
    for (int i = 0; i < keys.count(); ++i) {
      for (int j = i + 1; j < keys.count(); ++j)
        links.route(keys[i], keys[j], line.weight * counts[keys[i]] * counts[keys[j]]);
    }
  });
  return std::move(links).busiest();
}

}  // namespace

double cost_of(const Pattern& pattern, const Model& model, const Assignment& nodes) {
  if (pattern.traffic == Traffic::halo) {
    double cost = 0;
    for_each_crossing(pattern, nodes,
                      [&](int a, int b, double bytes) { cost += bytes * model.distance(a, b); });
    return cost;
  }
  if (model.torus()) return transposes_on_torus(pattern, model, nodes);
  // A path through n switches has two links at nodes, and n - 1 between switches.
  const TreeLoads loads = tree_loads(pattern, model, nodes);
  return std::accumulate(loads.nodes.begin(), loads.nodes.end(), 0.0) / 2 +
         std::accumulate(loads.uplinks.begin(), loads.uplinks.end(), 0.0);
}

Loads loads_of(const Pattern& pattern, const Model& model, const Assignment& nodes) {
  const TreeLoads tree = tree_loads(pattern, model, nodes);
  Loads loads{.cost = cost_of(pattern, model, nodes), .busiest_node = std::ranges::max(tree.nodes)};
  if (model.torus()) {
    loads.busiest_link = busiest_torus_link(pattern, model, nodes);
  } else {
    loads.busiest_link = std::max(loads.busiest_node, model.tree() ? std::ranges::max(tree.uplinks) : 0);
  }
  return loads;
}

}  // namespace haloport::placement
