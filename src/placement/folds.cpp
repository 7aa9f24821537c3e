#include "placement/folds.hpp"

#include "placement/search.hpp"
#include "placement/walks.hpp"

#include <algorithm>
#include <map>

namespace haloport::placement {

namespace {

using Shares = Table<Table<Share>>;

constexpr int blocks_folded = 24;

// The layers of one grid axis, by machine axis.
Table<Layers> layers_of(const NodeBox& box, const Shares& shares, int axis) {
  Table<Layers> all;
  for (int side = 0; side < shares.count(); ++side) {
    int spacing = 1;
    for (const Share& share : shares[side]) {
      if (share.axis == axis)
        all.push_back({share.layers, spacing, box.wraps[side] ? static_cast<int>(box.shape[side]) : 0});
      spacing *= share.layers;
    }
  }
  return all;
}

// Tries the ways to share out the machine's axes among those of a grid of blocks.
class FoldSearch {
 public:
  FoldSearch(const NodeBox& box, int count)
      : box_(box), count_(count), sides_(first_numbers(box.shape.size())) {
    std::ranges::stable_sort(sides_, {}, [&](int side) { return -box.shape[side]; });
  }

  void run(const Pattern& pattern, const Index& block, double steps) {
    blocks_ = pattern.between_blocks(block);
    floor_ = blocks_.total();
    block_ = block;
    steps_ = steps;
    shares_ = Shares(sides_.count());
    missing_ = blocks_.ranks;
    share_out(0, 0, box_.shape[sides_[0]], volume_of(box_.shape) / box_.shape[sides_[0]]);
  }

  Table<Fold> best;

 private:
  // `room` is what is left of this machine axis, and `later` the product of those still to come.
  void share_out(int turn, int axis, std::int64_t room, std::int64_t later) {
    if (--steps_ < 0 || (!best.empty() && best[0].cost <= floor_) || volume_of(missing_) > room * later)
      return;
    if (volume_of(missing_) == 1) return nest_and_keep();
    if (axis == blocks_.axes()) {
      if (turn + 1 == sides_.count()) return;
      const std::int64_t extent = box_.shape[sides_[turn + 1]];
      return share_out(turn + 1, 0, extent, later / extent);
    }
    Table<Share>& shares = shares_[sides_[turn]];
    const std::int64_t wanted = missing_[axis];
    for (std::int64_t layers = std::min(room, wanted); layers > 0; --layers) {
      missing_[axis] = divided_up(wanted, layers);
      if (missing_[axis] > later) break;
      // Of the layer counts that leave the same remainder, the smallest leaves most room for other axes.
      layers = divided_up(wanted, missing_[axis]);
      if (layers > 1) shares.push_back({axis, static_cast<int>(layers)});
      share_out(turn, axis + 1, room / layers, later);
      if (layers > 1) shares.pop_back();
    }
    missing_[axis] = wanted;
  }

  double hops_in_line(int axis, Table<Layers> layers) {
    const auto length = static_cast<int>(blocks_.ranks[axis]);
    const bool closed = blocks_.periodic[axis];
    std::ranges::sort(layers);
    Table<int> key(1, closed ? -length : length);
    for (const Layers& side : layers) key.insert(key.end(), {side.count, side.spacing, side.ring});
    const auto [entry, fresh] = known_.try_emplace(std::move(key));
    steps_ -= fresh ? 100 + length * layers.count() : 5;
    if (fresh) {
      entry->second = blocks_.traffic == Traffic::halo ? shortest_walk(layers, length, closed).hops
                                                       : mean_hops(layers) * length * length / 2;
    }
    return entry->second;
  }

  double cost_of_shares(const Shares& shares) {
    double cost = 0;
    for (int axis = 0; axis < blocks_.axes(); ++axis) {
      const double lines = blocks_.size() / static_cast<double>(blocks_.ranks[axis]);
      cost += blocks_.weight[axis] * lines * hops_in_line(axis, layers_of(box_, shares, axis));
    }
    return cost;
  }

  // Swaps the nesting of grid axes while that lowers the cost, and keeps the fold if it is among the best.
  void nest_and_keep() {
    Fold fold{block_, shares_, cost_of_shares(shares_)};
    for (double before = -1; before != fold.cost;) {
      before = fold.cost;
      for (Table<Share>& shares : fold.shares) {
        for (int i = 1; i < shares.count(); ++i) {
          std::swap(shares[i - 1], shares[i]);
          const double cost = cost_of_shares(fold.shares);
          if (cost >= fold.cost) std::swap(shares[i - 1], shares[i]);
          fold.cost = std::min(fold.cost, cost);
        }
      }
    }
    const auto place = std::ranges::lower_bound(best, fold.cost, {}, &Fold::cost);
    if (place == best.end() || place->cost != fold.cost) best.insert(place, std::move(fold));
    if (best.count() > count_) best.pop_back();
  }

  const NodeBox& box_;
  int count_;
  Table<int> sides_;  // the machine's axes, the longest first
  std::map<std::vector<int>, double> known_;

  Pattern blocks_;
  Index block_;
  double floor_ = 0;  // the cost if every neighbour is one hop away
  double steps_ = 0;
  Shares shares_;
  Index missing_;  // by how much each grid axis is still longer than its box
};

}  // namespace

Table<Fold> best_folds(const Pattern& pattern, const NodeBox& box, int count, double steps) {
  FoldSearch search(box, count);
  const Table<Index> blocks = block_shapes(pattern, box.slots, volume_of(box.shape), blocks_folded);
  for (int i = 0; i < blocks.count(); ++i)
    search.run(pattern, blocks[i], steps / std::min(blocks.count(), i + 3));
  return std::move(search.best);
}

Assignment lay_fold(const Pattern& pattern, const NodeBox& box, const Index& machine, const Fold& fold) {
  const Pattern blocks = pattern.between_blocks(fold.block);
  Table<Walk> walks;
  for (int axis = 0; axis < blocks.axes(); ++axis)
    walks.push_back(shortest_walk(layers_of(box, fold.shares, axis), static_cast<int>(blocks.ranks[axis]),
                                  blocks.periodic[axis]));

  Assignment nodes;
  Index at = Index::filled(blocks.axes(), 0);
  do {
    Index point = at;
    for (int axis = 0; axis < at.size(); ++axis) point[axis] = walks[axis].points[at[axis]];
    Index coords = box.corner;
    for (int side = coords.size() - 1; side >= 0; --side) {
      std::int64_t position = 0;
      std::int64_t spacing = 1;
      for (const Share& share : fold.shares[side]) {
        const std::int64_t layer = point[share.axis] % share.layers;
        point[share.axis] /= share.layers;
        position = layer * spacing + (layer % 2 == 0 ? position : spacing - 1 - position);
        spacing *= share.layers;
      }
      coords[side] += position;
    }
    nodes.push_back(number_in(machine, coords));
  } while (advance(at, blocks.ranks));
  return expand_blocks(pattern.ranks, fold.block, nodes);
}

std::string_view name_of(const Fold& fold) {
  Index sides = Index::filled(fold.block.size(), 0);
  bool shared = false;
  for (const Table<Share>& shares : fold.shares) {
    shared = shared || shares.count() > 1;
    for (const Share& share : shares) ++sides[share.axis];
  }
  if (!shared && std::ranges::max(sides) <= 1) return "no fold";
  return std::ranges::count(sides, 0) == sides.size() - 1 ? "snake" : "fold";
}

}  // namespace haloport::placement
