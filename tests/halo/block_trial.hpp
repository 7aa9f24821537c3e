// A case on blocks, set up on real ranks and compared with the reference.
#pragma once

#include "halo/block_reference.hpp"
#include "halo/options_trial.hpp"

namespace haloport::test {

/// The exchange, its overlap, the accumulation and the sums. Collective.
void try_blocks(const Comm& comm, const BlockCase& problem, const TrialMemory& memory = {});

/// The values of one row of a tile, from `first` on, as the blocks that own the cells below or at it store
/// them. Every rank gets them. Collective.
std::vector<double> stored_row(const BlockField<double>& u, int tile, const Index& first, std::int64_t count);

}  // namespace haloport::test
