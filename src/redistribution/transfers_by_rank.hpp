// Which blocks go to which rank, when an array changes its spread. Nothing here communicates.
#pragma once

#include "halo/pieces.hpp"
#include "redistribution/axis_overlap.hpp"
#include "redistribution/distribution.hpp"

#include <cstddef>
#include <map>
#include <span>

namespace haloport::detail {

/// By rank. This rank's own is among them, with a receive for each send.
using TransfersByRank = std::map<int, PeerTransfers>;

/// The block with a strand on each axis, slowest first, for the storage numbered `field`.
Transfer block_of(std::span<const AxisOverlap* const> overlaps, std::size_t field,
                  const ElementType& element);

/// Whether the two store their axes in orders that leave less than a cache line contiguous in both.
bool transposes_short_runs(const Distribution& from, const Distribution& to);

/// Adds what moves the indices in `selections`, one for each axis, from one spread to the other.
void add_transfers(TransfersByRank& trades, const Distribution& from, const Distribution& to,
                   std::span<const Selection> selections, std::size_t field);

}  // namespace haloport::detail
