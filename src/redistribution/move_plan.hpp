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

/// The transfers of pairs on index maps or blocks, in one direction.
struct ListedMoves {
  TransfersByRank transfers{};
  std::vector<ConstantFill> fills{};
};

/// All moves share their messages. `resize` has an entry for each axis whose two extents differ. `others`
/// travel first.
ExchangePlan plan_moves(std::span<const Move> moves, std::span<const Resize> resize, int rank,
                        const PlanMemory& memory, ListedMoves others = {});

}  // namespace haloport::detail
