// One block of the grid for each node. Where the blocks go is a smaller problem of the same kind.
#include "placement/search.hpp"

#include <algorithm>
#include <map>

namespace haloport::placement {

namespace {

struct BlockSearch {
  const Pattern& pattern;
  int count;
  Index block;
  std::multimap<double, Index> best{};

  void extend(int axis, std::int64_t slots, std::int64_t nodes) {
    if (axis == pattern.axes()) {
      best.emplace(pattern.between_blocks(block).total(), block);
      if (std::ssize(best) > count) best.erase(std::prev(best.end()));
      return;
    }
    const std::int64_t extent = pattern.ranks[axis];
    for (std::int64_t side = std::min(slots, extent); side > 0; --side) {
      const std::int64_t parts = divided_up(extent, side);
      if (parts > nodes) return;
      side = block[axis] = divided_up(extent, parts);  // the thinnest that makes no more parts
      extend(axis + 1, slots / side, nodes / parts);
    }
  }
};

// The machine in which every node that holds `volume` vertices has one slot.
Model one_slot_each(const Model& model, int volume) {
  Model coarse;
  coarse.shape = model.shape;
  coarse.wraps = model.wraps;
  coarse.switches = model.switches;
  coarse.leaf = model.leaf;
  for (int node = 0; node < model.nodes(); ++node) coarse.add_nodes(1, model.slots(node) >= volume ? 1 : 0);
  return coarse;
}

// With one slot on each node, the leaf switches take the part of the nodes.
void offer_leaves_as_nodes(const Problem& problem, BestCandidates& candidates) {
  const Model& model = problem.model;
  const Table<int> nodes = nodes_in_tree_order(model);
  Model lifted;
  Table<int> parents;
  for (int first = 0, stop = 0; first < nodes.count(); first = stop) {
    const int leaf = model.leaf[nodes[first]];
    while (stop < nodes.count() && model.leaf[nodes[stop]] == leaf) ++stop;
    lifted.add_nodes(1, stop - first);
    parents.push_back(std::max(model.switches[leaf].parent, 0));
  }
  if (std::ranges::max(parents) != std::ranges::min(parents)) lifted.set_switches(model.switches, parents);

  Candidate found = search(
      {.pattern = problem.pattern, .model = lifted, .effort = problem.effort / 2, .seed = problem.seed});
  for (int& node : found.nodes) node = nodes[lifted.first_slot[node]++];
  candidates.offer(std::move(found.nodes), found.strategy == "launch order" ? "blocks" : found.strategy);
}

}  // namespace

Table<Index> block_shapes(const Pattern& pattern, int slots, int nodes, int count) {
  BlockSearch search{pattern, count, pattern.ranks};
  search.extend(0, slots, nodes);
  Table<Index> shapes;
  for (const auto& entry : search.best) shapes.push_back(entry.second);
  return shapes;
}

Assignment expand_blocks(const Index& ranks, const Index& block, const Assignment& of_block) {
  const int last = ranks.size() - 1;
  Index blocks = ranks;
  for (int axis = 0; axis <= last; ++axis) blocks[axis] = divided_up(ranks[axis], block[axis]);
  Index rows = ranks;
  rows[last] = 1;
  Assignment nodes;
  nodes.reserve(static_cast<std::size_t>(volume_of(ranks)));
  Index at = Index::filled(ranks.size(), 0);
  do {
    Index within = at;
    for (int axis = 0; axis < last; ++axis) within[axis] /= block[axis];
    int number = number_in(blocks, within);
    for (std::int64_t left = ranks[last]; left > 0; left -= block[last])
      nodes.insert(nodes.end(), static_cast<std::size_t>(std::min(left, block[last])), of_block[number++]);
  } while (advance(at, rows));
  return nodes;
}

void offer_blocks(const Problem& problem, BestCandidates& candidates) {
  const Model& model = problem.model;
  const int slots = model.most_slots();
  if (slots == 1) {
    if (model.tree()) offer_leaves_as_nodes(problem, candidates);
    return;
  }
  const bool flat = !model.torus() && !model.tree();
  int largest_nodes = 0;
  for (int node = 0; node < model.nodes(); ++node) largest_nodes += model.slots(node) == slots ? 1 : 0;
  const Table<Index> shapes =
      block_shapes(problem.pattern, slots, largest_nodes, flat ? 1 : candidates.budget(3));
  for (const Index& block : shapes) {
    const Pattern pattern = problem.pattern.between_blocks(block);
    const Model coarse = one_slot_each(model, volume_of(block));
    const Candidate found =
        search({.pattern = pattern, .model = coarse, .effort = problem.effort / 12, .seed = problem.seed});
    candidates.offer(expand_blocks(problem.pattern.ranks, block, found.nodes), "blocks");
  }
}

}  // namespace haloport::placement
