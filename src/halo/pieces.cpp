#include "halo/pieces.hpp"

#include "core/memory.hpp"
#include "core/reversed.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace haloport::detail {

namespace {

std::int64_t total_bytes(std::span<const Transfer> transfers) {
  std::int64_t total = 0;
  for (const Transfer& transfer : transfers) total += transfer.bytes();
  return total;
}

std::int64_t piece_bytes(std::int64_t total, Route route) {
  constexpr std::int64_t kib = 1024;
  constexpr std::int64_t most_pieces = 32;
  // Both ends pack at once, so a piece hides no wait, and each costs a cache line's trip between the cores.
  if (route != Route::mpi) return std::max(128 * kib, total / most_pieces);
  // Past Open MPI's eager limit on a node a message waits for a handshake, which a few more messages beat.
  constexpr std::int64_t eager = 4000;
  return total <= 4 * eager ? eager : std::max(512 * kib, total / most_pieces);
}

class Cutter {
 public:
  Cutter(Direction direction, std::int64_t limit) : direction_(direction), limit_(limit) {}

  std::vector<Piece> cut(std::span<const Transfer> transfers) && {
    for (const Transfer& transfer : transfers) add(transfer, 0);
    return std::move(pieces_);
  }

 private:
  [[nodiscard]] std::int64_t room() const { return limit_ - static_cast<std::int64_t>(pieces_.back().bytes); }

  // Fills pieces with whole steps of the loop at `depth`, and goes deeper only if one step is too large.
  void add(Transfer part, std::size_t depth) {
    if (depth == part.loops.size()) return put(std::move(part));
    Loop& loop = part.loops[depth];
    std::int64_t left = std::exchange(loop.count, 1);
    const std::int64_t step = part.bytes();
    for (; left > 0; left -= loop.count) {
      if (step > limit_) {
        add(part, depth + 1);
      } else {
        loop.count = std::min(left, (room() >= step ? room() : limit_) / step);
        put(part);
      }
      part.from += loop.count * loop.from;
      part.to += loop.count * loop.to;
    }
  }

  void put(Transfer part) {
    if (part.bytes() > room() && pieces_.back().bytes > 0) pieces_.emplace_back();
    Piece& piece = pieces_.back();
    const bool pack = direction_ == Direction::pack;
    if (pack) part.effect = {};  // the receiver applies it
    (pack ? part.to : part.from) = static_cast<std::int64_t>(piece.bytes);
    std::int64_t dense = part.element;
    for (Loop& loop : reversed(part.loops)) {
      (pack ? loop.to : loop.from) = dense;
      dense *= loop.count;
    }
    piece.copies.emplace_back(part);
    piece.bytes += static_cast<std::size_t>(dense);
  }

  Direction direction_;
  std::int64_t limit_;
  std::vector<Piece> pieces_{1};
};

}  // namespace

transport::Lanes Pieces::lanes() const {
  transport::Lanes lanes;
  for (std::size_t lane = 0; lane < sends.size(); ++lane) {
    lanes.capacities.push_back(std::max(sends[lane].bytes, receives[lane].bytes));
  }
  lanes.alignment = lanes.capacities.front() >= 256 ? cache_line : 1;
  return lanes;
}

std::vector<Piece> cut(std::span<const Transfer> transfers, Direction direction, std::int64_t limit) {
  return Cutter(direction, limit).cut(transfers);
}

Pieces cut_into_pieces(const PeerTransfers& trade, Route route) {
  const std::int64_t limit =
      piece_bytes(std::max(total_bytes(trade.sends), total_bytes(trade.receives)), route);
  Pieces pieces{.sends = cut(trade.sends, Direction::pack, limit),
                .receives = cut(trade.receives, Direction::unpack, limit)};
  const std::size_t lanes = std::max(pieces.sends.size(), pieces.receives.size());
  pieces.sends.resize(lanes);
  pieces.receives.resize(lanes);
  return pieces;
}

}  // namespace haloport::detail
