#include "redistribution/move_plan.hpp"

#include "core/reversed.hpp"
#include "exchange/pieces.hpp"

#include <algorithm>

namespace haloport::detail {

namespace {

// Both arrays have the first `low` and the last `high` indices of an axis.
struct KeptIndices {
  std::int64_t low = 0;
  std::int64_t high = 0;
};

KeptIndices kept_of(std::int64_t from, std::int64_t to, Resize how) {
  const std::int64_t kept = std::min(from, to);
  // Nyquist's mode counts as a negative frequency, so the high end has it.
  const std::int64_t high = from != to && how == Resize::middle ? kept / 2 : 0;
  return {kept - high, high};
}

// One box for each choice of ends.
void add_kept(TransfersByRank& transfers, const Move& move, std::span<const KeptIndices> kept) {
  for (unsigned high_ends = 0; high_ends < 1U << kept.size(); ++high_ends) {
    std::vector<Selection> selections;
    std::vector<std::int64_t> displacements;
    for (std::size_t axis = 0; axis < kept.size(); ++axis) {
      const bool high = (high_ends >> axis & 1) != 0;
      if (high && kept[axis].high == 0) break;
      const std::int64_t extent = move.from.axes[axis].indices.extent();
      selections.push_back({high ? Interval{extent - kept[axis].high, extent} : Interval{0, kept[axis].low}});
      displacements.push_back(high ? move.to.axes[axis].indices.extent() - extent : 0);
    }
    if (selections.size() == kept.size())
      add_transfers(transfers, move.from, move.to, selections, move.arrays, displacements);
  }
}

// The source is a row of zeros, as long as the target's contiguous runs.
ConstantFill zeros_into(Transfer block) {
  std::int64_t run = block.element;
  for (Loop& loop : reversed(block.loops)) {
    const bool extends = loop.to == run && run * loop.count <= cached_piece;
    loop.from = extends ? run : 0;
    if (extends) run *= loop.count;
  }
  block.from = 0;
  return {std::move(block), std::vector<std::byte>(static_cast<std::size_t>(run))};
}

// A cell of the padding belongs to the box of the slowest axis on which it is not kept.
void add_padding(std::vector<ConstantFill>& fills, const Move& move, std::span<const KeptIndices> kept) {
  Distribution zeros{.element = move.to.element, .nesting = move.to.nesting, .ranks = {0}};
  std::vector<Selection> box;
  for (const DistributedAxis& axis : move.to.axes) {
    zeros.axes.push_back({.indices = AxisDistribution(axis.indices.extent())});
    box.push_back({{0, axis.indices.extent()}});
  }
  TransfersByRank transfers;
  for (const std::size_t axis : move.to.nesting) {
    const std::int64_t extent = move.to.axes[axis].indices.extent();
    const Interval padding{kept[axis].low, extent - kept[axis].high};
    if (padding.length() == 0) continue;
    box[axis] = {padding};
    add_transfers(transfers, zeros, move.to, box, move.arrays);
    box[axis] = {{0, padding.start}, {padding.stop, extent}};
  }
  for (Transfer& block : transfers[0].receives) fills.push_back(zeros_into(std::move(block)));
}

}  // namespace

ExchangePlan plan_moves(std::span<const Move> moves, std::span<const Resize> resize, int rank,
                        const PlanMemory& memory, ListedMoves others) {
  auto [transfers, fills] = std::move(others);
  bool transposes = !moves.empty();
  for (const Move& move : moves) {
    std::vector<KeptIndices> kept;
    for (std::size_t axis = 0; axis < move.to.axes.size(); ++axis) {
      kept.push_back(kept_of(move.from.axes[axis].indices.extent(), move.to.axes[axis].indices.extent(),
                             axis < resize.size() ? resize[axis] : Resize::none));
    }
    add_kept(transfers, move, kept);
    add_padding(fills, move, kept);
    transposes &= mark_transposing(transfers, move.from, move.to, move.arrays.to);
  }
  ExchangePlan plan = streamed_plan(std::move(transfers), rank, memory);
  plan.arrays = 2 * moves.size();
  plan.transposes = transposes;
  plan.fills = std::move(fills);
  return plan;
}

}  // namespace haloport::detail
