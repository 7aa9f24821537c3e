// The planner of halos on blocks, second half: from moves to transfers.
#pragma once

#include "comm/agreement.hpp"
#include "halo/blocks/block_moves.hpp"
#include "halo/cartesian/halo_plan.hpp"

#include <vector>

namespace haloport::detail {

/// All moves that involve one rank.
struct BlockTraffic {
  std::vector<BlockMove> incoming;  ///< into its blocks, also from its own
  std::vector<BlockMove> outgoing;  ///< into other ranks' blocks
};

/// Finds this rank's moves, and tells their sources. Collective, and settles the agreement.
BlockTraffic find_traffic(BlockFields fields, const HaloSpec& spec, Agreement& agreement);

/// Block b of field f is the array f * blocks + b. Involves no other rank.
ExchangePlan plan_blocks(const BlockTraffic& traffic, BlockFields fields, Flow flow);

/// For each of the rank's blocks. Involves no other rank.
std::vector<Overlap> plan_block_overlap(const BlockTraffic& traffic, BlockFields fields, Flow flow);

}  // namespace haloport::detail
