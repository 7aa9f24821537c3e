#include "placement/slots.hpp"

#include "placement/slicing.hpp"

#include <algorithm>
#include <array>

namespace haloport::placement {

namespace {

// The bytes between those of `vertices` that have different labels.
double between_labels(const Pattern& pattern, std::span<const int> vertices, const Table<int>& labels) {
  const Index strides = strides_of(pattern.ranks);
  const bool halo = pattern.traffic == Traffic::halo;
  struct Entry {
    int line, key, label;
  };
  Table<Entry> entries(std::ssize(vertices));
  double bytes = 0;
  for (int axis = 0; axis < pattern.axes(); ++axis) {
    if (pattern.weight[axis] == 0) continue;
    const auto stride = static_cast<int>(strides[axis]);
    const auto extent = static_cast<int>(pattern.ranks[axis]);
    for (int i = 0; const int vertex : vertices) {
      const int at = vertex / stride % extent;
      entries[i] = {vertex - at * stride, halo ? at : labels[i], labels[i]};
      ++i;
    }
    std::ranges::sort(entries, {},
                      [](const Entry& entry) { return std::int64_t{entry.line} << 32 | entry.key; });
    std::int64_t pairs = 0;
    for (int i = 1, line = 0, run = 0; i < entries.count();
         ++i) {  // where the line, and the run of one label, began
      const Entry& entry = entries[i];
      const bool new_label = entry.label != entries[i - 1].label;
      if (entry.line != entries[line].line) line = run = i;
      if (new_label) run = i;
      if (!halo) pairs += run - line;
      if (halo && i > line && new_label && entry.key == entries[i - 1].key + 1) ++pairs;
      if (halo && pattern.periodic[axis] && entry.key - entries[line].key == extent - 1 &&
          entry.label != entries[line].label)
        ++pairs;
    }
    bytes += pattern.weight[axis] * static_cast<double>(pairs);
  }
  return bytes;
}

// The group of each of `slots`, when groups of the given sizes follow each other from `first`.
Table<int> groups_of(const Table<int>& slots, const std::vector<int>& sizes, int first) {
  std::vector<int> ends(sizes.size());
  std::inclusive_scan(sizes.begin(), sizes.end(), ends.begin(), std::plus<>(), first);
  Table<int> groups;
  for (const int slot : slots)
    groups.push_back(static_cast<int>(std::ranges::upper_bound(ends, slot) - ends.begin()));
  return groups;
}

// Recursive bisection of one node's vertices, first between its packages and then between NUMA domains.
class SlotAssigner {
 public:
  // `vertices[i]` has `slots[i]`, in launch order.
  SlotAssigner(const Problem& problem, int node, Table<int> vertices, Table<int> slots)
      : pattern_(problem.pattern),
        layout_(problem.model.layout(node)),
        first_slot_(problem.model.first_slot[node]),
        pinned_slot_(problem.pinned_node == node ? slots[0] : -1),
        vertices_(std::move(vertices)),
        slots_(std::move(slots)) {}

  void improve(Table<int>& slot_of_vertex) && {
    const double before = cost();
    std::ranges::sort(slots_);
    packages_ = groups_of(slots_, layout_.packages, first_slot_);
    domains_ = groups_of(slots_, layout_.numa, first_slot_);
    divide(0, slots_.count());
    if (cost() >= before) return;
    for (int i = 0; i < slots_.count(); ++i) slot_of_vertex[vertices_[i]] = slots_[i];
  }

 private:
  [[nodiscard]] double cost() const {
    return between_labels(pattern_, vertices_, groups_of(slots_, layout_.packages, first_slot_)) +
           between_labels(pattern_, vertices_, groups_of(slots_, layout_.numa, first_slot_));
  }

  // The package boundary, or else the NUMA boundary, nearest the middle; `first` if there is none.
  [[nodiscard]] int boundary(int first, int stop) const {
    for (const Table<int>* groups : {&packages_, &domains_}) {
      int best = first;
      for (int at = first + 1; at < stop; ++at) {
        if ((*groups)[at] != (*groups)[at - 1] &&
            std::abs(2 * at - first - stop) < std::abs(2 * best - first - stop))
          best = at;
      }
      if (best > first) return best;
    }
    return first;
  }

  void keep_pinned(std::span<int> part, int first) const {
    const auto pinned = std::ranges::find(slots_, pinned_slot_) - slots_.begin() - first;
    if (pinned >= 0 && pinned < std::ssize(part))
      std::iter_swap(std::ranges::find(part, 0), part.begin() + pinned);
  }

  void divide(int first, int stop) {
    const std::span<int> part = part_of(vertices_, first, stop);
    const int middle = boundary(first, stop);
    if (middle == first) {
      std::ranges::sort(part);
      return keep_pinned(part, first);
    }
    Table<int> sides(stop - first);
    std::fill(sides.begin() + (middle - first), sides.end(), 1);
    const Index order = cheapest_cuts(pattern_, part);
    std::vector<int> trial(part.begin(), part.end());
    double least = std::numeric_limits<double>::infinity();
    for (int turn = 0; turn < order.size(); ++turn) {
      // Vertex 0 comes first along every axis, so it goes to the high side only if the ends change places.
      const bool reversed = pinned_slot_ >= slots_[middle];
      slice(pattern_.ranks, trial, rotated(order, turn),
            std::array{reversed ? stop - middle : middle - first});
      if (reversed) std::ranges::reverse(trial);
      keep_pinned(trial, first);
      if (const double bytes = between_labels(pattern_, trial, sides); bytes < least) {
        least = bytes;
        std::ranges::copy(trial, part.begin());
      }
    }
    divide(first, middle);
    divide(middle, stop);
  }

  const Pattern& pattern_;
  NodeLayout layout_;
  int first_slot_;
  int pinned_slot_;  // the slot that vertex 0 must keep, if it is on this node
  Table<int> vertices_;
  Table<int> slots_;
  Table<int> packages_;  // of each of `slots_`
  Table<int> domains_;
};

// Calls `visit(node, vertices, slots)` for the nodes with several NUMA domains, in launch order.
template <class Visit>
void for_each_divided_node(const Model& model, const Table<int>& slot_of_vertex, const Visit& visit) {
  if (model.layouts.empty()) return;
  Table<int> occupant(model.slots(), -1);
  for (int vertex = 0; vertex < slot_of_vertex.count(); ++vertex) occupant[slot_of_vertex[vertex]] = vertex;
  for (int node = 0; node < model.nodes(); ++node) {
    Table<int> slots;
    for (int slot = model.first_slot[node]; slot < model.first_slot[node + 1]; ++slot) {
      if (occupant[slot] >= 0) slots.push_back(slot);
    }
    if (slots.count() < 2 || model.layout(node).numa.size() < 2) continue;
    std::ranges::sort(slots, {}, [&](int slot) { return model.launch_rank(slot); });
    Table<int> vertices;
    for (const int slot : slots) vertices.push_back(occupant[slot]);
    visit(node, vertices, slots);
  }
}

}  // namespace

Table<int> assign_slots(const Problem& problem, const Assignment& nodes) {
  const Model& model = problem.model;
  Table<int> queue(model.slots());  // each node's slots, in launch order
  Table<int> next = model.first_slot;
  for (int rank = 0; rank < model.slots(); ++rank) {
    const int slot = model.launch_slot(rank);
    queue[model.slot_of_rank.empty() ? slot : next[model.node_of_slot(slot)]++] = slot;
  }
  next = model.first_slot;
  Table<int> slots(nodes.count());
  for (int rank = 0; rank < nodes.count(); ++rank) {
    const int vertex = vertex_of(problem.pattern.ranks, problem.order, rank);
    slots[vertex] = queue[next[nodes[vertex]]++];
  }
  for_each_divided_node(model, slots, [&](int node, const Table<int>& vertices, const Table<int>& theirs) {
    SlotAssigner(problem, node, vertices, theirs).improve(slots);
  });
  return slots;
}

double between_domains(const Pattern& pattern, const Model& model, const Table<int>& slots) {
  double bytes = 0;
  if (model.layouts.empty()) return bytes;
  Table<int> domains(slots.count());  // counted within each node
  for_each_divided_node(model, slots, [&](int node, const Table<int>& vertices, const Table<int>& theirs) {
    const Table<int> groups = groups_of(theirs, model.layout(node).numa, model.first_slot[node]);
    for (int i = 0; i < groups.count(); ++i) domains[vertices[i]] = groups[i];
    if (pattern.traffic == Traffic::transpose) bytes += between_labels(pattern, vertices, groups);
  });
  if (pattern.traffic == Traffic::transpose) return bytes;
  // Faces may differ in size, which `between_labels` does not see.
  pattern.for_each_line([&](const Line& line) {
    for (int i = 0; i < line.length - (line.closed ? 0 : 1); ++i) {
      const int a = line.first + i * line.stride;
      const int b = line.first + (i + 1) % line.length * line.stride;
      if (domains[a] != domains[b] && model.node_of_slot(slots[a]) == model.node_of_slot(slots[b]))
        bytes += line.weight;
    }
  });
  return bytes;
}

}  // namespace haloport::placement
