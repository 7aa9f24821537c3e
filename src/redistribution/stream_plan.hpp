// The plan of a redistribution, a shift or a product's panels: pieces in steps. Plain data.
#pragma once

#include "halo/pieces.hpp"
#include "pack/copy.hpp"
#include "pack/transpose_copy.hpp"
#include "redistribution/transfers_by_rank.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace haloport::detail {

/// The bytes of a piece. It stays in the cache from packing to unpacking.
inline constexpr std::int64_t stream_piece = std::int64_t{32} << 10;

/// One piece to a rank and one back. Either may be empty.
struct StreamRound {
  int rank = no_rank;
  Piece send{};
  Piece receive{};
  std::vector<TransposeCopy> turns{};  ///< into the first target, in place of the copies of `receive`
};

/// A step's pieces are unpacked only after all of its own, and of the steps before, are packed. That is what
/// lets an array be both source and target.
struct StreamStep {
  std::vector<StreamRound> rounds{};  ///< at most one for a rank
  std::vector<Copy> saves{};          ///< run after the packing
};

/// Bytes by rank.
using Capacities = std::map<int, std::size_t>;

struct StreamPlan {
  std::vector<StreamStep> steps{};
  std::vector<Copy> local{};  ///< run whenever there is time

  /// Raises each peer's entry to its largest piece, in either direction.
  void raise(Capacities& capacities) const;
  /// Adds pieces of at most `limit` bytes, one to each step from `first_step` on.
  void add(const PeerTransfers& trade, std::size_t first_step, std::int64_t limit);
};

/// The plan of `rank` for sources and targets that do not overlap.
StreamPlan plan_stream(const TransfersByRank& trades, int rank, std::int64_t limit = stream_piece);

/// The same, for a change of storage order. This rank's own tiles go through a buffer too: turned straight
/// from the source, their rows would fight for a few sets of the cache.
StreamPlan plan_turning_stream(const TransfersByRank& trades, int rank);

/// The block that goes from where `send` lies straight to where `receive` does.
Transfer joined(Transfer send, const Transfer& receive);

}  // namespace haloport::detail
