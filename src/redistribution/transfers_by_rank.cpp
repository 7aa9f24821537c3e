#include "redistribution/transfers_by_rank.hpp"

#include "core/memory.hpp"
#include "exchange/pieces.hpp"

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
    transposed = static_cast<std::size_t>(axes.rend() - ours) - 1;
  }

  std::vector<std::size_t> axes;
  std::size_t transposed = 0;  // the place of the source's fastest axis that is not the target's, or 0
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

// Cuts a block into tiles of about one piece, square in the fastest axes of the source and of the target.
void add_tiles(std::vector<Transfer>& list, Transfer block, std::size_t place) {
  const std::size_t fast = inner_loop(block, place);
  const Loop across = std::exchange(block.loops[inner_loop(block, place - 1)], {});
  block.loops.insert(block.loops.begin() + static_cast<std::ptrdiff_t>(fast), {Loop{}, Loop{}, across});
  std::int64_t cell = block.element;
  for (std::size_t i = fast + 4; i < block.loops.size(); ++i) cell *= block.loops[i].count;

  const std::int64_t cells = std::max<std::int64_t>(cached_piece / cell, 1);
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
                 std::size_t array, std::vector<Transfer> PeerTransfers::*list)
      : mine_(&mine), theirs_(&theirs), order_(&order), array_(array), list_(list) {}

  void add_to(TransfersByRank& transfers, std::span<const Selection> selections,
              std::span<const std::int64_t> displacements) {
    if (!mine_->present) return;
    for (const std::size_t axis : order_->axes) {
      Selection own = selections[axis];
      std::int64_t displacement = displacements.empty() ? 0 : displacements[axis];
      if (list_ == &PeerTransfers::receives) {
        for (Interval& part : own) part = {part.start + displacement, part.stop + displacement};
        displacement = -displacement;
      }
      shared_.push_back(axis_overlaps(mine_->axes[axis], theirs_->axes[axis].indices, own, displacement));
    }
    visit(transfers, 0);
  }

 private:
  void visit(TransfersByRank& transfers, std::int64_t slot) {
    const std::size_t place = chosen_.size();
    if (place == shared_.size()) return add_block(transfers, slot);
    for (const auto& [coord, overlaps] : shared_[place]) {
      for (const AxisOverlap& overlap : overlaps) {
        chosen_.push_back(&overlap);
        visit(transfers, slot + coord * theirs_->axes[order_->axes[place]].slot_step);
        chosen_.pop_back();
      }
    }
  }

  void add_block(TransfersByRank& transfers, std::int64_t slot) const {
    Transfer block = block_of(chosen_, array_, mine_->element);
    block.to = block.from += mine_->origin;
    for (const std::int64_t replica : theirs_->replicas) {
      const int rank = theirs_->ranks[static_cast<std::size_t>(slot + replica)];
      PeerTransfers& peer = transfers[rank];
      peer.rank = rank;
      if (order_->transposed > 0) {
        add_tiles(peer.*list_, block, order_->transposed);
      } else {
        (peer.*list_).push_back(block);
      }
      block.to = block.from += mine_->replica_stride;
    }
  }

  const Distribution* mine_;
  const Distribution* theirs_;
  const WireOrder* order_;
  std::size_t array_;
  std::vector<Transfer> PeerTransfers::*list_;
  std::vector<AxisOverlaps> shared_;
  std::vector<const AxisOverlap*> chosen_;
};

// Transposing writes short rows, whose lines the hardware cannot fetch ahead, so it gains at a smaller size.
void bypass_cache(std::span<Transfer> transfers, std::int64_t written) {
  const std::int64_t mib = written >> 20;
  for (Transfer& each : transfers) {
    if (each.traversal == Traversal::in_order && mib >= 8) each.traversal = Traversal::past_cache;
    if (each.traversal == Traversal::transposing && mib >= 2)
      each.traversal = Traversal::transposing_past_cache;
  }
}

}  // namespace

Transfer block_of(std::span<const AxisOverlap* const> overlaps, std::size_t array,
                  const ElementType& element) {
  Transfer block{.from_array = array, .to_array = array, .element = static_cast<std::int64_t>(element.size)};
  block.loops.reserve(overlaps.size() * loops_per_axis);
  for (const AxisOverlap* overlap : overlaps) {
    block.to = block.from += overlap->offset;
    block.loops.insert(block.loops.end(), overlap->loops.begin(), overlap->loops.end());
  }
  return block;
}

bool mark_transposing(TransfersByRank& transfers, const Distribution& from, const Distribution& to,
                      std::size_t target) {
  const WireOrder order(from, to);
  auto run = static_cast<double>(from.element.size);
  for (std::size_t place = order.transposed + 1; place < order.axes.size(); ++place)
    run *= static_cast<double>(from.axes[order.axes[place]].indices.extent());
  if (order.transposed == 0 || run >= cache_line) return false;
  for (auto& entry : transfers) {
    for (Transfer& receive : entry.second.receives) {
      if (receive.to_array == target) receive.traversal = Traversal::transposing;
    }
  }
  return true;
}

void add_transfers(TransfersByRank& transfers, const Distribution& from, const Distribution& to,
                   std::span<const Selection> selections, ArrayPair arrays,
                   std::span<const std::int64_t> displacements) {
  const WireOrder order(from, to);
  TransferLister(from, to, order, arrays.from, &PeerTransfers::sends)
      .add_to(transfers, selections, displacements);
  TransferLister(to, from, order, arrays.to, &PeerTransfers::receives)
      .add_to(transfers, selections, displacements);
}

ExchangePlan streamed_plan(TransfersByRank transfers, int rank, const PlanMemory& memory) {
  Stage stage;
  if (const auto own = transfers.extract(rank)) {
    for (std::size_t i = 0; i < own.mapped().sends.size(); ++i) {
      const Transfer& send = own.mapped().sends[i];
      const Transfer& receive = own.mapped().receives[i];
      // When transposing, this rank's own tiles pass through a buffer too. Read straight from the source,
      // their rows would compete for a few sets of the cache. So does what goes between the host and a
      // device.
      if (memory.packer.queue() != nullptr ? memory.packer.only_device()
                                           : receive.traversal == Traversal::in_order) {
        stage.while_sending.push_back(joined(send, receive));
        continue;
      }
      transfers[rank].rank = rank;
      transfers[rank].sends.push_back(send);
      transfers[rank].receives.push_back(receive);
    }
  }
  std::int64_t written = total_bytes(stage.while_sending);
  for (auto& entry : transfers)
    written += total_bytes(stage.peers.emplace_back(std::move(entry.second)).receives);
  // Each rank begins with the next, so that not all send to the same one at once.
  std::rotate(stage.peers.begin(), std::ranges::upper_bound(stage.peers, rank, {}, &PeerTransfers::rank),
              stage.peers.end());
  for (PeerTransfers& peer : stage.peers) bypass_cache(peer.receives, written);
  bypass_cache(stage.while_sending, written);
  // Each piece costs a GPU a launch and a wait, so its pieces are large. All peers together take 256 MiB at
  // most.
  const std::int64_t send_ahead =
      memory.has_devices() ? std::min<std::int64_t>(32 << 20, (128 << 20) / std::ssize(memory.ranks)) : 0;
  ExchangePlan plan{.arrays = 2, .ordering = Ordering::none, .send_ahead = send_ahead};
  plan.stages.push_back(std::move(stage));
  return plan;
}

}  // namespace haloport::detail
