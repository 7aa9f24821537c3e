// The state behind a Machine. Slots are numbered across all nodes, node by node.
#pragma once

#include "machine/table.hpp"

#include <haloport/machine.hpp>

#include <functional>
#include <span>
#include <string>

namespace haloport::topology {

struct Switch {
  std::string name;  ///< empty for an artificial root above several real ones
  int parent = -1;
  int depth = 0;
};

/// How a node's slots are divided: the count in each package, and in each NUMA domain.
struct NodeLayout {
  std::vector<int> packages;
  std::vector<int> numa;

  friend bool operator==(const NodeLayout&, const NodeLayout&) = default;
};

/// The package and the NUMA domain of a core or a rank, under any numbering.
struct NumaDomain {
  int package = 0;
  int numa = 0;

  friend auto operator<=>(const NumaDomain&, const NumaDomain&) = default;
};

/// Tables with only default values stay empty, so that a plain machine costs one `int` for each node.
struct Model {
  Table<int> first_slot = Table<int>(1);  ///< of each node, and then the slot count
  Table<std::string> hosts;

  Index shape;
  PerAxis<bool> wraps;
  Index pset;

  Table<Switch> switches;  ///< depth first from the root
  Table<int> leaf;         ///< of each node

  Table<NodeLayout> layouts;
  Table<int> layout_of;  ///< of each node; -1, or beyond the end, if it is not divided

  Table<int> slot_of_rank;
  Table<int> rank_of_slot;

  std::string warning;

  [[nodiscard]] int nodes() const { return first_slot.count() - 1; }
  [[nodiscard]] int slots() const { return first_slot.back(); }
  [[nodiscard]] int slots(int node) const { return first_slot[node + 1] - first_slot[node]; }
  [[nodiscard]] int most_slots() const;
  [[nodiscard]] int node_of_slot(int slot) const;
  [[nodiscard]] Place place_of_slot(int slot) const;
  [[nodiscard]] int launch_slot(int rank) const { return slot_of_rank.empty() ? rank : slot_of_rank[rank]; }
  [[nodiscard]] int launch_rank(int slot) const { return rank_of_slot.empty() ? slot : rank_of_slot[slot]; }
  [[nodiscard]] bool torus() const { return !shape.empty(); }
  [[nodiscard]] bool tree() const { return !switches.empty(); }
  [[nodiscard]] NodeLayout layout(int node) const;
  [[nodiscard]] int distance(int a, int b) const;
  /// The number of switches on the path from switch `a` to switch `b`, both included.
  [[nodiscard]] int switches_between(int a, int b) const;

  /// Throws if the machine would exceed the size limits.
  void add_nodes(std::int64_t count, std::int64_t slots_each);
  void set_layout(int node, const NodeLayout& divided);
  /// Takes switches in any order, and drops those without a node below. Throws on a loop.
  void set_switches(const Table<Switch>& given, const Table<int>& leaf_of_node);
  /// Sets the launch order from distinct slots. Slots that are not listed come last.
  void set_launch(Table<int> slots_in_order);
};

inline constexpr int most_switch_levels = 32;

Machine machine_from(Model model);

/// Throws if a machine of this size is past the limits.
void check_size(std::int64_t nodes, std::int64_t slots);

/// From the domain of each slot. A new package or NUMA domain begins wherever the number changes.
NodeLayout layout_from(std::span<const NumaDomain> domains);

void check_cores_per_rank(int cores_per_rank, std::string_view call);

/// The domain of each slot that `cores` fill, which is that of its first core.
std::vector<NumaDomain> domains_of_slots(std::span<const NumaDomain> cores, int cores_per_rank);

/// The same nodes with only the slots of `ranks`, which are distinct, launched in that order.
Model subset_of(const Model& model, std::span<const int> ranks);

/// The nodes that have slots, with those under one switch together.
Table<int> nodes_in_tree_order(const Model& model);

/// Between row-major numbers and coordinates.
Index coords_in(const Index& shape, std::int64_t number);
int number_in(const Index& shape, const Index& coords);
Index strides_of(const Index& shape);

/// Steps to the next row-major coordinates; false after the last.
inline bool advance(Index& at, const Index& shape) {
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (++at[axis] < shape[axis]) return true;
    at[axis] = 0;
  }
  return false;
}

/// The number of points in a shape that is known to be small.
inline int volume_of(const Index& shape) {
  return static_cast<int>(std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>()));
}

/// Hops between two positions on one axis of a torus or mesh.
constexpr std::int64_t hops_along(std::int64_t offset, std::int64_t extent, bool wraps) {
  const std::int64_t direct = offset < 0 ? -offset : offset;
  return wraps && extent - direct < direct ? extent - direct : direct;
}

}  // namespace haloport::topology
