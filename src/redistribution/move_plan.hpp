// The planner of redistributions. Nothing here communicates.
#pragma once

#include "redistribution/transfers_by_rank.hpp"

#include <haloport/redistribution.hpp>

#include <span>

namespace haloport::detail {

/// A source and its target, whose axes are numbered alike.
struct Move {
  Distribution from;
  Distribution to;
  ArrayPair arrays{};
};

/// All moves share their messages. `resize` has an entry for each axis whose two extents differ. `transfers`
/// are those of other pairs, which travel first.
ExchangePlan plan_moves(std::span<const Move> moves, std::span<const Resize> resize, int rank,
                        const PlanMemory& memory, TransfersByRank transfers = {});

}  // namespace haloport::detail
