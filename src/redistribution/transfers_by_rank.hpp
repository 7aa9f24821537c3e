// Which elements go to which rank, when an array changes its distribution. Nothing here communicates.
#pragma once

#include "exchange/plan.hpp"
#include "exchange/plan_memory.hpp"
#include "redistribution/axis_overlap.hpp"
#include "redistribution/distribution.hpp"

#include <cstddef>
#include <map>
#include <span>

namespace haloport::detail {

/// This rank's own entry is among them, with a receive for each send.
using TransfersByRank = std::map<int, PeerTransfers>;

/// The transfer with one overlap on each axis, slowest first. Both of its ends lie at that place in `array`.
Transfer block_of(std::span<const AxisOverlap* const> overlaps, std::size_t array,
                  const ElementType& element);

/// The numbers of a source and a target in a plan.
struct ArrayPair {
  std::size_t from = 0;
  std::size_t to = 1;
};

/// Adds what moves the indices in `selections`, one for each axis, from one distribution to the other. In the
/// target they are larger by `displacements`, if there are any.
void add_transfers(TransfersByRank& transfers, const Distribution& from, const Distribution& to,
                   std::span<const Selection> selections, ArrayPair arrays = {},
                   std::span<const std::int64_t> displacements = {});

/// Asks for transposing kernels into the array `target`, if the two store their axes in orders that leave
/// less than a cache line contiguous in both. Tells whether they do.
bool mark_transposing(TransfersByRank& transfers, const Distribution& from, const Distribution& to,
                      std::size_t target = 1);

/// The streamed plan of `rank`, for a source and a target that do not overlap.
ExchangePlan streamed_plan(TransfersByRank transfers, int rank, const PlanMemory& memory = {});

}  // namespace haloport::detail
