#include "placement/annealer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace haloport::placement {

namespace {

constexpr double most_table_entries = 1 << 22;
constexpr double heaviest_weight = 256;
constexpr int threshold_levels = 1024;
constexpr double final_temperature = 0.12;

// Every offset between two nodes of a torus has its own number in this shape.
Index offset_shape(const Model& model) {
  Index shape = model.shape;
  for (std::int64_t& extent : shape) extent = 2 * extent - 1;
  return shape;
}

// Good shapes form in the upper half of the temperature range, so cool slowly there and then quench.
double temperature_at(double first, double progress) {
  constexpr double slow_part = 0.85;
  if (progress < slow_part) return first * (1 - progress / slow_part / 2);
  return final_temperature + (first / 2 - final_temperature) * (1 - progress) / (1 - slow_part);
}

// A number below `range` from 16 random bits.
int pick_below(int range, std::uint64_t bits) {
  return static_cast<int>((bits & 0xffff) * static_cast<std::uint64_t>(range) >> 16);
}

}  // namespace

template <class Hops>
class Annealer::Run {
 public:
  Run(const Annealer& shared, Hops hops, const Assignment& start, std::uint64_t seed)
      : shared_(shared),
        model_(shared.problem_.model),
        hops_(hops),
        pinned_(shared.problem_.pinned_node >= 0 ? 1 : 0),
        large_nodes_(model_.most_slots() > 2),
        random_(seed),
        node_(start),
        held_(model_.nodes()),
        occupant_(model_.slots()),
        waiting_(static_cast<std::int64_t>(std::bit_ceil(start.size() * 4))) {
    for (int vertex = 0; vertex < start.count(); ++vertex) {
      label_.push_back(shared.label_[start[vertex]]);
      slot_.push_back(model_.first_slot[start[vertex]] + held_[start[vertex]]++);
      occupant_[slot_.back()] = vertex;
    }
  }

  Assignment cool(double temperature, int sweeps) && {
    Assignment best = node_;
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      const double now = temperature_at(temperature, (sweep + 1.0) / sweeps);
      for (int vertex = pinned_; vertex < node_.count(); ++vertex) try_to_move(vertex, now);
      if (rise_ < least) {
        least = rise_;
        best = node_;
      }
    }
    return best;
  }

 private:
  std::uint64_t next_bits() {
    random_ = random_ * 6364136223846793005U + 1442695040888963407U;
    const std::uint64_t mixed = (random_ ^ (random_ >> 32)) * 0xd6e8feb86659fd93U;
    return mixed ^ (mixed >> 32);
  }

  [[nodiscard]] std::int64_t rise_of(int vertex, int to) const {
    const int* const partners = &shared_.partners_[std::int64_t{vertex} * shared_.degree_];
    const int from = label_[vertex];
    std::int64_t rise = 0;
    for (int i = 0; i < shared_.degree_; ++i) {
      const int there = label_[partners[i]];
      if (partners[i] != vertex) rise += shared_.weights_[i] * (hops_(to, there) - hops_(from, there));
    }
    return rise;
  }

  // Picks a target: a partner's node, on a torus often a neighbour of that, and rarely any node.
  [[nodiscard]] int pick_node(int vertex, std::uint64_t bits) const {
    const auto dice = static_cast<int>(bits >> 16 & 63);
    if (dice == 0) return static_cast<int>((bits >> 32) % static_cast<std::uint64_t>(model_.nodes()));
    const int node =
        node_[shared_.partners_[std::int64_t{vertex} * shared_.degree_ + pick_below(shared_.degree_, bits)]];
    if (shared_.adjacent_.empty() || dice >= (large_nodes_ ? 16 : 52)) return node;
    const int ways = 2 * model_.shape.size();
    return shared_.adjacent_[std::int64_t{node} * ways + pick_below(ways, bits >> 32)];
  }

  // On large nodes a random swap seldom gains. So remember the last vertex that wanted to move from `from` to
  // `to`, as the partner for one that wants to move the other way.
  int& waiting(int from, int to) {
    return waiting_[(std::int64_t{from} * 40503 + to) & (waiting_.count() - 1)];
  }

  void try_to_move(int vertex, double temperature) {
    const std::uint64_t bits = next_bits();
    const int from = node_[vertex];
    const int to = pick_node(vertex, bits);
    if (to == from) return;
    const double allowed =
        temperature * shared_.thresholds_[static_cast<int>(bits >> 22) & (threshold_levels - 1)];
    const std::int64_t first = rise_of(vertex, shared_.label_[to]);
    if (static_cast<double>(first) > allowed || model_.slots(to) == 0) return;
    if (held_[to] < model_.slots(to)) return move(vertex, to, first);

    int other = large_nodes_ ? waiting(to, from) : 0;
    if (large_nodes_) waiting(from, to) = vertex;
    if (!large_nodes_ || node_[other] != to || (bits >> 46 & 3) == 0)
      other = occupant_[model_.first_slot[to] + pick_below(held_[to], bits >> 48)];
    if (other < pinned_) return;
    label_[vertex] = shared_.label_[to];
    const std::int64_t both = first + rise_of(other, shared_.label_[from]);
    if (static_cast<double>(both) > allowed) {
      label_[vertex] = shared_.label_[from];
      return;
    }
    label_[other] = shared_.label_[from];
    std::swap(node_[vertex], node_[other]);
    std::swap(slot_[vertex], slot_[other]);
    std::swap(occupant_[slot_[vertex]], occupant_[slot_[other]]);
    rise_ += both;
  }

  void move(int vertex, int to, std::int64_t rise) {
    const int last = occupant_[model_.first_slot[node_[vertex]] + --held_[node_[vertex]]];
    occupant_[slot_[last] = slot_[vertex]] = last;
    occupant_[slot_[vertex] = model_.first_slot[to] + held_[to]++] = vertex;
    node_[vertex] = to;
    label_[vertex] = shared_.label_[to];
    rise_ += rise;
  }

  const Annealer& shared_;
  const Model& model_;
  Hops hops_;
  int pinned_;  // vertices below this stay
  bool large_nodes_;
  std::uint64_t random_;
  std::int64_t rise_ = 0;  // of the cost, since the start

  Assignment node_;
  Table<int> label_;
  Table<int> slot_;      // the slot of each vertex; those of a node are in use from its first on
  Table<int> held_;      // the number of vertices on each node
  Table<int> occupant_;  // of each slot
  Table<int> waiting_;
};

int Annealer::degree(const Pattern& pattern) {
  std::int64_t partners = 0;
  for (int axis = 0; axis < pattern.axes(); ++axis) {
    if (pattern.weight[axis] > 0) partners += pattern.traffic == Traffic::halo ? 2 : pattern.ranks[axis] - 1;
  }
  return static_cast<int>(partners);
}

bool Annealer::suits(const Problem& problem) {
  const Model& model = problem.model;
  const double switches = model.switches.count();
  double entries = model.torus() ? 1 : switches * switches;
  for (const std::int64_t extent : offset_shape(model)) entries *= static_cast<double>(extent);
  const double partners = static_cast<double>(problem.pattern.size()) * degree(problem.pattern);
  const bool short_ways = std::accumulate(model.shape.begin(), model.shape.end(), std::int64_t{0}) < 1 << 16;
  const double slots = std::max(model.slots(), model.nodes());
  return std::max({entries, partners, slots}) <= most_table_entries && short_ways;
}

Annealer::Annealer(const Problem& problem)
    : problem_(problem), degree_(degree(problem.pattern)), label_(first_numbers(problem.model.nodes())) {
  list_partners();
  const double mean_weight = std::accumulate(weights_.begin(), weights_.end(), 0.0) / degree_;
  // With transposes a vertex has many partners, so a move changes the cost by more.
  const double unit = mean_weight * (problem.pattern.traffic == Traffic::halo ? 1 : std::sqrt(degree_) / 2);
  for (int level = 0; level < threshold_levels; ++level)
    thresholds_.push_back(-unit * std::log((level + 0.5) / threshold_levels));
  if (problem.model.torus()) tabulate_torus();
  if (problem.model.tree()) tabulate_tree();
}

void Annealer::list_partners() {
  const Pattern& pattern = problem_.pattern;
  const bool halo = pattern.traffic == Traffic::halo;
  const Index strides = strides_of(pattern.ranks);
  const double scale = heaviest_weight / std::ranges::max(pattern.weight);
  Index at = Index::filled(pattern.axes(), 0);
  for (int vertex = 0; vertex < pattern.size(); ++vertex, advance(at, pattern.ranks)) {
    for (int axis = 0; axis < pattern.axes(); ++axis) {
      const std::int64_t extent = pattern.ranks[axis];
      for (std::int64_t i = 0; pattern.weight[axis] > 0 && i < (halo ? 2 : extent - 1); ++i) {
        const std::int64_t beyond = at[axis] + (halo ? 2 * i - 1 : i + 1);
        const std::int64_t there = (beyond + extent) % extent;
        const bool wall = halo && there != beyond && !pattern.periodic[axis];
        partners_.push_back(wall ? vertex : static_cast<int>(vertex + (there - at[axis]) * strides[axis]));
        if (vertex == 0) weights_.push_back(static_cast<int>(std::ceil(pattern.weight[axis] * scale)));
      }
    }
  }
}

// The difference of two labels tells the offset between the nodes, so one look-up gives their distance.
void Annealer::tabulate_torus() {
  const Model& model = problem_.model;
  const Index offsets = offset_shape(model);
  Index at = Index::filled(offsets.size(), 0);
  do {
    std::int64_t hops = 0;
    for (int axis = 0; axis < at.size(); ++axis)
      hops += hops_along(at[axis] - model.shape[axis] + 1, model.shape[axis], model.wraps[axis]);
    hops_.push_back(static_cast<std::uint16_t>(hops));
  } while (advance(at, offsets));

  for (int node = 0; node < model.nodes(); ++node, advance(at, model.shape)) {
    label_[node] = number_in(offsets, at);
    for (int way = 0; way < 2 * at.size(); ++way) {
      const int axis = way / 2;
      Index next = at;
      next[axis] += way % 2 == 0 ? -1 : 1;
      const std::int64_t wrapped = (next[axis] + model.shape[axis]) % model.shape[axis];
      next[axis] = wrapped == next[axis] || model.wraps[axis] ? wrapped : at[axis];
      adjacent_.push_back(number_in(model.shape, next));
    }
  }
}

void Annealer::tabulate_tree() {
  const Model& model = problem_.model;
  for (int a = 0; a < model.switches.count(); ++a) {
    for (int b = 0; b < model.switches.count(); ++b)
      hops_.push_back(static_cast<std::uint16_t>(model.switches_between(a, b)));
  }
}

Assignment Annealer::run(const Assignment& start, double temperature, int sweeps, std::uint64_t seed) const {
  const auto with = [&](auto hops) {
    return Run<decltype(hops)>(*this, hops, start, seed).cool(temperature, sweeps);
  };
  const Model& model = problem_.model;
  if (model.torus())
    return with([centre = &hops_[hops_.count() / 2]](int a, int b) -> int { return centre[a - b]; });
  if (!model.tree()) return with([](int a, int b) { return a != b ? 1 : 0; });
  return with([table = hops_.data(), leaf = model.leaf.data(), row = model.switches.count()](int a, int b) {
    return a != b ? table[leaf[a] * row + leaf[b]] : 0;
  });
}

}  // namespace haloport::placement
