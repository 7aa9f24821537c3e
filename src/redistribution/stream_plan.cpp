#include "redistribution/stream_plan.hpp"

#include "core/function_ref.hpp"
#include "core/reversed.hpp"

#include <algorithm>
#include <utility>

namespace haloport::detail {

namespace {

// Parts of at most `limit` bytes, which depend only on the counts.
void add_slices(std::vector<Transfer>& slices, Transfer block, std::int64_t limit, std::size_t depth = 0) {
  if (depth == block.loops.size() || block.bytes() <= limit) return slices.push_back(std::move(block));
  Loop& loop = block.loops[depth];
  const std::int64_t steps = std::max<std::int64_t>(limit / (block.bytes() / loop.count), 1);
  for (std::int64_t left = loop.count; left > 0; left -= loop.count) {
    loop.count = std::min(left, steps);
    add_slices(slices, block, limit, depth + 1);
    block.from += loop.count * loop.from;
    block.to += loop.count * loop.to;
  }
}

// What each piece holds. Unlike `cut`, it never splits a tile to fill one up.
std::vector<std::vector<Transfer>> whole_tiles(std::span<const Transfer> blocks) {
  std::vector<Transfer> tiles;
  for (const Transfer& block : blocks) add_slices(tiles, block, stream_piece);
  std::vector<std::vector<Transfer>> pieces;
  std::int64_t room = 0;
  for (Transfer& tile : tiles) {
    if (tile.bytes() > room) {
      pieces.emplace_back();
      room = stream_piece;
    }
    room -= tile.bytes();
    pieces.back().push_back(std::move(tile));
  }
  return pieces;
}

StreamRound turning_round(int rank, std::span<const Transfer> sends, std::vector<Transfer> receives,
                          bool past_cache) {
  StreamRound round{rank, std::move(cut(sends, Direction::pack, stream_piece).front())};
  for (Transfer& tile : receives) {
    tile.from = static_cast<std::int64_t>(round.receive.bytes);
    std::int64_t dense = tile.element;
    for (Loop& loop : reversed(tile.loops)) loop.from = std::exchange(dense, dense * loop.count);
    round.turns.emplace_back(tile, past_cache);
    round.receive.bytes += static_cast<std::size_t>(dense);
  }
  return round;
}

// Each rank begins with the next, so that not all send to the same one at once, and ends with itself.
void each_trade(const TransfersByRank& trades, int rank, FunctionRef<void(const PeerTransfers&)> visit) {
  const auto next = trades.upper_bound(rank);
  for (auto peer = next; peer != trades.end(); ++peer) visit(peer->second);
  for (auto peer = trades.begin(); peer != next; ++peer) visit(peer->second);
}

}  // namespace

void StreamPlan::raise(Capacities& capacities) const {
  for (const StreamStep& step : steps) {
    for (const StreamRound& round : step.rounds) {
      std::size_t& capacity = capacities[round.rank];
      capacity = std::max({capacity, round.send.bytes, round.receive.bytes});
    }
  }
}

void StreamPlan::add(const PeerTransfers& trade, std::size_t first_step, std::int64_t limit) {
  std::vector<Piece> sends = cut(trade.sends, Direction::pack, limit);
  std::vector<Piece> receives = cut(trade.receives, Direction::unpack, limit);
  const std::size_t rounds = std::max(sends.size(), receives.size());
  sends.resize(rounds);
  receives.resize(rounds);
  if (steps.size() < first_step + rounds) steps.resize(first_step + rounds);
  for (std::size_t i = 0; i < rounds; ++i)
    steps[first_step + i].rounds.push_back({trade.rank, std::move(sends[i]), std::move(receives[i])});
}

StreamPlan plan_stream(const TransfersByRank& trades, int rank, std::int64_t limit) {
  StreamPlan plan;
  each_trade(trades, rank, [&](const PeerTransfers& trade) {
    if (trade.rank != rank) return plan.add(trade, 0, limit);
    // Short copies, so that no peer waits long for its next piece.
    std::vector<Transfer> slices;
    for (std::size_t i = 0; i < trade.sends.size(); ++i)
      add_slices(slices, joined(trade.sends[i], trade.receives[i]), limit);
    for (const Transfer& slice : slices) plan.local.emplace_back(slice);
  });
  return plan;
}

StreamPlan plan_turning_stream(const TransfersByRank& trades, int rank) {
  constexpr std::int64_t least_bytes_past_cache = std::int64_t{2} << 20;
  std::int64_t bytes = 0;
  for (const auto& entry : trades) {
    for (const Transfer& block : entry.second.receives) bytes += block.bytes();
  }
  StreamPlan plan;
  each_trade(trades, rank, [&](const PeerTransfers& trade) {
    std::vector<std::vector<Transfer>> sends = whole_tiles(trade.sends);
    std::vector<std::vector<Transfer>> receives = whole_tiles(trade.receives);
    const std::size_t rounds = std::max(sends.size(), receives.size());
    sends.resize(rounds);
    receives.resize(rounds);
    if (plan.steps.size() < rounds) plan.steps.resize(rounds);
    for (std::size_t i = 0; i < rounds; ++i)
      plan.steps[i].rounds.push_back(
          turning_round(trade.rank, sends[i], std::move(receives[i]), bytes >= least_bytes_past_cache));
  });
  return plan;
}

Transfer joined(Transfer send, const Transfer& receive) {
  send.to = receive.to;
  for (std::size_t i = 0; i < send.loops.size(); ++i) send.loops[i].to = receive.loops[i].to;
  return send;
}

}  // namespace haloport::detail
