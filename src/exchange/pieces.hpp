// How the transfers for a peer travel: in pieces, of which piece i uses lane i mod window of the edge.
#pragma once

#include "exchange/plan.hpp"
#include "pack/slicer.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace haloport::detail {

/// A place in a list of sliced transfers.
struct SlicePosition {
  std::size_t transfer = 0;
  std::int64_t slice = 0;
};

/// The most bytes in a peer's pieces.
struct PieceLimit {
  std::int64_t first = 0;  ///< also of a slice
  std::int64_t later = first;
};

/// A piece is as many slices as fit into its limit, and at least one. This calls `visit(transfer, slice,
/// offset in the piece)` for those of the piece at `at`, moves `at` to the next, and returns the piece's
/// bytes.
template <class Sliced, class Visit>
std::int64_t next_piece(const std::vector<Sliced>& transfers, PieceLimit limits, SlicePosition& at,
                        const Visit& visit) {
  const std::int64_t limit = at.transfer == 0 && at.slice == 0 ? limits.first : limits.later;
  std::int64_t bytes = 0;
  for (; at.transfer < transfers.size(); at = {at.transfer + 1, 0}) {
    const Sliced& transfer = transfers[at.transfer];
    for (; at.slice < transfer.count(); ++at.slice) {
      const Slice slice = transfer[at.slice];
      if (bytes > 0 && slice.bytes > limit - bytes) return bytes;
      visit(transfer, slice, bytes);
      bytes += slice.bytes;
    }
  }
  return bytes;
}

/// A `visit` that only passes over a piece.
inline constexpr auto skip_slice = [](const auto& /*transfer*/, const Slice& /*slice*/, std::int64_t /*at*/) {
};

/// The bytes that each lane of an edge holds.
using Capacities = std::vector<std::size_t>;

/// Makes each lane hold at least as much as that of `other`.
void enlarge(Capacities& lanes, const Capacities& other);
bool fits_into(const Capacities& needed, const Capacities& lanes);

/// What carries an edge's pieces.
enum class Link { memory, mpi_on_node, network };

/// Both ends of an edge come to the same.
struct Pieces {
  /// The link chooses the size of a piece and the window.
  Pieces(const PeerTransfers& peer, const ExchangePlan& plan, Link link);
  /// One piece at a time, over a lane of this capacity.
  Pieces(const PeerTransfers& peer, std::size_t capacity);

  PieceLimit limit;
  std::size_t count = 0;  ///< in each direction: the shorter one is filled up with empty pieces
  Capacities window;      ///< the lanes that they need
  /// Whether only the first piece has a mark. MPI can then move the others between the arrays themselves.
  bool one_mark = false;
};

/// Lanes for any plan that sends a peer up to `total` bytes at once, in a few transfers.
Capacities lanes_up_to(std::int64_t total, Link link);

/// The size of a piece that stays in the cache from packing to unpacking.
inline constexpr std::int64_t cached_piece = std::int64_t{32} << 10;

}  // namespace haloport::detail
