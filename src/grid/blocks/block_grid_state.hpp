// The state behind a BlockGrid. Every rank knows all blocks.
#pragma once

#include "grid/blocks/block_index.hpp"
#include "grid/blocks/domain_state.hpp"

#include <haloport/block_grid.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace haloport::detail {

struct BlockGridState {
  [[nodiscard]] int rank_of(std::size_t block) const {
    return static_cast<int>(std::ranges::upper_bound(firsts, block) - firsts.begin()) - 1;
  }
  [[nodiscard]] std::size_t first_of(int rank) const { return firsts[static_cast<std::size_t>(rank)]; }

  Comm comm;
  Domain domain;
  BlockIndex index;                 ///< rank by rank
  std::vector<std::size_t> firsts;  ///< each rank's first block, and then the count of all
  std::uint64_t fingerprint = 0;
};

/// One line that tells grids apart, for messages.
std::string block_grid_text(const BlockGrid& grid);

}  // namespace haloport::detail
