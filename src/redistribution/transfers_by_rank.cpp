#include "redistribution/transfers_by_rank.hpp"

#include "core/memory.hpp"
#include "redistribution/stream_plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace haloport::detail {

namespace {

constexpr std::size_t loops_per_axis = std::tuple_size_v<decltype(AxisOverlap::loops)>;

// The order in which the axes travel: the source's, except that the target's fastest axis comes just outside
// the source's. Tiles of those two keep the rows long in both storages.
struct WireOrder {
  WireOrder(const Distribution& from, const Distribution& to) {
    std::vector<std::size_t> wanted;
    const auto counts = [&](std::size_t axis) { return from.axes[axis].indices.extent() != 1; };
    axes = from.nesting;
    std::ranges::copy_if(to.nesting, std::back_inserter(wanted), counts);
    std::stable_sort(axes.begin(), axes.end(), [&](auto a, auto b) { return !counts(a) && counts(b); });
    const auto [ours, theirs] = std::mismatch(axes.rbegin(), axes.rend(), wanted.rbegin(), wanted.rend());
    if (theirs == wanted.rend()) return;
    const auto place = std::find(ours, axes.rend(), *theirs);
    std::rotate(ours + 1, place, place + 1);
    turned = static_cast<std::size_t>(axes.rend() - ours) - 1;
  }

  std::vector<std::size_t> axes;
  std::size_t turned = 0;  // the place of the source's fastest axis that is not the target's, or 0
};

// The fastest loop of more than one step that the axis at `place` has.
std::size_t inner_loop(const Transfer& block, std::size_t place) {
  std::size_t loop = (place + 1) * loops_per_axis - 1;
  while (loop % loops_per_axis > 0 && block.loops[loop].count == 1) --loop;
  return loop;
}

// Shortens a loop to `side` steps, which a new loop at `outer` repeats, and gives the rest a block of its
// own.
void split_loop(std::vector<Transfer>& blocks, std::size_t loop, std::size_t outer, std::int64_t side) {
  for (std::size_t i = 0, count = blocks.size(); i < count; ++i) {
    const Loop whole = blocks[i].loops[loop];
    if (const std::int64_t rest = whole.count % side; rest > 0 && whole.count > side) {
      Transfer last = blocks[i];
      last.loops[loop].count = rest;
      last.to = last.from += (whole.count - rest) * whole.from;
      blocks.push_back(std::move(last));
    }
    if (whole.count <= side) continue;
    blocks[i].loops[loop].count = side;
    blocks[i].loops[outer] = {whole.count / side, side * whole.from, side * whole.to};
  }
}

void add_tiles(std::vector<Transfer>& list, Transfer block, std::size_t place) {
  const std::size_t fast = inner_loop(block, place);
  const Loop across = std::exchange(block.loops[inner_loop(block, place - 1)], {});
  block.loops.insert(block.loops.begin() + static_cast<std::ptrdiff_t>(fast), {Loop{}, Loop{}, across});
  std::int64_t cell = block.element;
  for (std::size_t i = fast + 4; i < block.loops.size(); ++i) cell *= block.loops[i].count;

  const std::int64_t cells = std::max<std::int64_t>(stream_piece / cell, 1);
  const auto height = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::sqrt(cells))));
  const std::int64_t length = std::min(block.loops[fast + 3].count, cells / std::min(across.count, height));
  std::vector<Transfer> tiles{std::move(block)};
  split_loop(tiles, fast + 3, fast + 1, length);
  split_loop(tiles, fast + 2, fast, cells / length);
  list.insert(list.end(), std::make_move_iterator(tiles.begin()), std::make_move_iterator(tiles.end()));
}

// One end's view of a move: its sends or its receives.
class TransferLister {
 public:
  TransferLister(const Distribution& mine, const Distribution& theirs, const WireOrder& order,
                 std::size_t field, std::vector<Transfer> PeerTransfers::*list)
      : mine_(&mine), theirs_(&theirs), order_(&order), field_(field), list_(list) {}

  void add_to(TransfersByRank& trades, std::span<const Selection> selections) {
    if (!mine_->present) return;
    for (const std::size_t axis : order_->axes)
      shared_.push_back(axis_overlaps(mine_->axes[axis], theirs_->axes[axis].indices, selections[axis]));
    visit(trades, 0);
  }

 private:
  void visit(TransfersByRank& trades, std::int64_t slot) {
    const std::size_t place = chosen_.size();
    if (place == shared_.size()) return add_block(trades, slot);
    for (const auto& [coord, overlaps] : shared_[place]) {
      for (const AxisOverlap& overlap : overlaps) {
        chosen_.push_back(&overlap);
        visit(trades, slot + coord * theirs_->axes[order_->axes[place]].slot_step);
        chosen_.pop_back();
      }
    }
  }

  void add_block(TransfersByRank& trades, std::int64_t slot) const {
    Transfer block = block_of(chosen_, field_, mine_->element);
    block.to = block.from += mine_->origin;
    for (const std::int64_t replica : theirs_->replicas) {
      const int rank = theirs_->ranks[static_cast<std::size_t>(slot + replica)];
      PeerTransfers& trade = trades[rank];
      trade.rank = rank;
      if (order_->turned > 0) {
        add_tiles(trade.*list_, block, order_->turned);
      } else {
        (trade.*list_).push_back(block);
      }
      block.to = block.from += mine_->replica_stride;
    }
  }

  const Distribution* mine_;
  const Distribution* theirs_;
  const WireOrder* order_;
  std::size_t field_;
  std::vector<Transfer> PeerTransfers::*list_;
  std::vector<AxisOverlaps> shared_;
  std::vector<const AxisOverlap*> chosen_;
};

}  // namespace

Transfer block_of(std::span<const AxisOverlap* const> overlaps, std::size_t field,
                  const ElementType& element) {
  Transfer block{.array = field, .element = static_cast<std::int64_t>(element.size)};
  block.loops.reserve(overlaps.size() * loops_per_axis);
  for (const AxisOverlap* overlap : overlaps) {
    block.to = block.from += overlap->offset;
    block.loops.insert(block.loops.end(), overlap->loops.begin(), overlap->loops.end());
  }
  // No piece may outgrow a port.
  if (block.element > stream_piece) block.loops.push_back({std::exchange(block.element, 1), 1, 1});
  return block;
}

bool transposes_short_runs(const Distribution& from, const Distribution& to) {
  const WireOrder order(from, to);
  auto run = static_cast<double>(from.element.size);
  for (std::size_t place = order.turned + 1; place < order.axes.size(); ++place)
    run *= static_cast<double>(from.axes[order.axes[place]].indices.extent());
  return order.turned > 0 && run < cache_line;
}

void add_transfers(TransfersByRank& trades, const Distribution& from, const Distribution& to,
                   std::span<const Selection> selections, std::size_t field) {
  const WireOrder order(from, to);
  TransferLister(from, to, order, field, &PeerTransfers::sends).add_to(trades, selections);
  TransferLister(to, from, order, field, &PeerTransfers::receives).add_to(trades, selections);
}

}  // namespace haloport::detail
