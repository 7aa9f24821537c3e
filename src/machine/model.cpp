#include "machine/model.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace haloport::topology {

using namespace detail;

namespace {

// Appends a switch and its subtree, and records their new numbers.
void add_subtree(const Table<Switch>& given, const Table<Table<int>>& children, int top, int parent,
                 Table<Switch>& ordered, Table<int>& number) {
  number[top] = ordered.count();
  ordered.push_back({given[top].name, parent, parent < 0 ? 0 : ordered[parent].depth + 1});
  for (const int child : children[top]) add_subtree(given, children, child, number[top], ordered, number);
}

// How many of `kept`, which are sorted, lie in each of the consecutive groups that start at `first`.
std::vector<int> kept_in_groups(const std::vector<int>& groups, int first, const Table<int>& kept) {
  std::vector<int> counts;
  for (const int size : groups) {
    const auto count = std::ranges::lower_bound(kept, first + size) - std::ranges::lower_bound(kept, first);
    if (count > 0) counts.push_back(static_cast<int>(count));
    first += size;
  }
  return counts;
}

}  // namespace

int Model::most_slots() const {
  int most = 0;
  for (int node = 0; node < nodes(); ++node) most = std::max(most, slots(node));
  return most;
}

int Model::node_of_slot(int slot) const {
  return static_cast<int>(std::ranges::upper_bound(first_slot, slot) - first_slot.begin()) - 1;
}

Place Model::place_of_slot(int slot) const {
  const int node = node_of_slot(slot);
  return {node, slot - first_slot[node]};
}

NodeLayout Model::layout(int node) const {
  if (node < layout_of.count() && layout_of[node] >= 0) return layouts[layout_of[node]];
  return {{slots(node)}, {slots(node)}};
}

int Model::switches_between(int a, int b) const {
  int count = 1;
  for (; a != b; ++count) {
    int& deeper = switches[a].depth > switches[b].depth ? a : b;
    deeper = switches[deeper].parent;
  }
  return count;
}

int Model::distance(int a, int b) const {
  if (a == b) return 0;
  if (!torus()) return tree() ? switches_between(leaf[a], leaf[b]) : 1;
  std::int64_t hops = 0;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    const auto extent = static_cast<int>(shape[axis]);
    hops += hops_along(a % extent - b % extent, extent, wraps[axis]);
    a /= extent;
    b /= extent;
  }
  return static_cast<int>(hops);
}

void Model::add_nodes(std::int64_t count, std::int64_t slots_each) {
  check_size(count, slots_each);
  check_size(nodes() + count, slots() + count * slots_each);
  for (std::int64_t i = 0; i < count; ++i) first_slot.push_back(slots() + static_cast<int>(slots_each));
}

void Model::set_layout(int node, const NodeLayout& divided) {
  if (divided.packages.size() < 2 && divided.numa.size() < 2) return;
  if (layouts.empty() || layouts.back() != divided) layouts.push_back(divided);
  layout_of.resize(static_cast<std::size_t>(nodes()), -1);
  layout_of[node] = layouts.count() - 1;
}

void Model::set_switches(const Table<Switch>& given, const Table<int>& leaf_of_node) {
  Table<Table<int>> children(given.count());
  Table<int> roots;
  Table<char> used(given.count());
  for (const int first : leaf_of_node) {
    int levels = 0;
    for (int at = first; at >= 0; at = given[at].parent) {
      if (++levels > most_switch_levels) {
        fail("the switches above ", quoted(given[first].name), " form a loop, or more than ",
             most_switch_levels, " levels");
      }
      if (std::exchange(used[at], 1) == 0)
        (given[at].parent < 0 ? roots : children[given[at].parent]).push_back(at);
    }
  }
  switches.clear();
  if (roots.count() > 1) switches.emplace_back();
  Table<int> number(given.count());
  for (const int root : roots)
    add_subtree(given, children, root, roots.count() > 1 ? 0 : -1, switches, number);
  leaf = leaf_of_node;
  for (int& at : leaf) at = number[at];
}

void Model::set_launch(Table<int> slots_in_order) {
  rank_of_slot = Table<int>(slots(), -1);
  for (int rank = 0; rank < slots_in_order.count(); ++rank) rank_of_slot[slots_in_order[rank]] = rank;
  for (int slot = 0; slot < slots(); ++slot) {
    if (rank_of_slot[slot] >= 0) continue;
    rank_of_slot[slot] = slots_in_order.count();
    slots_in_order.push_back(slot);
  }
  slot_of_rank = std::move(slots_in_order);
  if (std::ranges::is_sorted(slot_of_rank)) slot_of_rank = rank_of_slot = Table<int>();
}

void check_size(std::int64_t nodes, std::int64_t slots) {
  if (nodes > max_machine_nodes) fail("that is more than the limit of ", max_machine_nodes, " nodes");
  if (slots > max_machine_ranks) fail("that is more than the limit of ", max_machine_ranks, " ranks");
}

NodeLayout layout_from(std::span<const NumaDomain> domains) {
  NodeLayout layout;
  const NumaDomain* last = nullptr;
  for (const NumaDomain& domain : domains) {
    if (last == nullptr || domain.package != last->package) layout.packages.push_back(0);
    if (last == nullptr || domain.numa != last->numa) layout.numa.push_back(0);
    ++layout.packages.back();
    ++layout.numa.back();
    last = &domain;
  }
  return layout;
}

void check_cores_per_rank(int cores_per_rank, std::string_view call) {
  if (cores_per_rank < 1) fail(call, ": cores_per_rank is ", cores_per_rank, "; give at least 1");
}

std::vector<NumaDomain> domains_of_slots(std::span<const NumaDomain> cores, int cores_per_rank) {
  std::vector<NumaDomain> slots;
  const auto step = static_cast<std::size_t>(cores_per_rank);
  for (std::size_t core = 0; core + step <= cores.size(); core += step) slots.push_back(cores[core]);
  return slots;
}

Model subset_of(const Model& model, std::span<const int> ranks) {
  Table<int> launch;
  for (const int rank : ranks) launch.push_back(model.launch_slot(rank));
  Table<int> kept = launch;
  std::ranges::sort(kept);
  if (const auto twice = std::ranges::adjacent_find(kept); twice != kept.end())
    fail("Machine::subset: rank ", model.launch_rank(*twice), " is listed twice; list each once");
  const auto renumber = [&](int& slot) {
    slot = static_cast<int>(std::ranges::lower_bound(kept, slot) - kept.begin());
  };

  Model part = model;
  std::ranges::for_each(part.first_slot, renumber);
  std::ranges::for_each(launch, renumber);
  part.set_launch(std::move(launch));
  part.layouts.clear();
  part.layout_of.clear();
  for (int node = 0; node < model.layout_of.count(); ++node) {
    const NodeLayout whole = model.layout(node);
    part.set_layout(node, {kept_in_groups(whole.packages, model.first_slot[node], kept),
                           kept_in_groups(whole.numa, model.first_slot[node], kept)});
  }
  return part;
}

Table<int> nodes_in_tree_order(const Model& model) {
  Table<int> order = first_numbers(model.nodes());
  std::erase_if(order, [&](int node) { return model.slots(node) == 0; });
  if (model.tree()) std::ranges::stable_sort(order, {}, [&](int node) { return model.leaf[node]; });
  return order;
}

Index coords_in(const Index& shape, std::int64_t number) {
  Index coords = shape;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    coords[axis] = number % shape[axis];
    number /= shape[axis];
  }
  return coords;
}

int number_in(const Index& shape, const Index& coords) {
  std::int64_t number = 0;
  for (int axis = 0; axis < shape.size(); ++axis) number = number * shape[axis] + coords[axis];
  return static_cast<int>(number);
}

Index strides_of(const Index& shape) {
  Index strides = Index::filled(shape.size(), 1);
  for (int axis = shape.size() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

}  // namespace haloport::topology
