// Cutting what two ranks trade into the pieces that travel one by one.
#pragma once

#include "pack/copy.hpp"
#include "pack/transfer.hpp"
#include "transport/edge.hpp"

#include <haloport/per_axis.hpp>
#include <haloport/route.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace haloport::detail {

/// An exchange, or its transpose.
enum class Flow { to_ghosts, to_owners };

/// What goes to one peer and what comes from it. Both ranks list the blocks of a direction in the same
/// order and with the same counts. Only the field's side of each has a meaning.
struct PeerTransfers {
  int rank = no_rank;
  std::vector<Transfer> sends{};
  std::vector<Transfer> receives{};
  Index bearing{};  ///< by axis, where the peer lies: -1, 0, 1, or `on_both_sides`
};

inline constexpr std::int64_t on_both_sides = 2;

/// The copies into or out of one buffer.
struct Piece {
  std::vector<Copy> copies{};
  std::size_t bytes = 0;
};

/// One piece for each lane, in both directions.
struct Pieces {
  std::vector<Piece> sends;
  std::vector<Piece> receives;

  [[nodiscard]] transport::Lanes lanes() const;
};

enum class Direction { pack, unpack };

/// At least one piece, each of at most `limit` bytes unless one element is larger.
std::vector<Piece> cut(std::span<const Transfer> transfers, Direction direction, std::int64_t limit);

/// Both ranks cut alike, since the cuts depend only on the counts.
Pieces cut_into_pieces(const PeerTransfers& trade, Route route);

}  // namespace haloport::detail
