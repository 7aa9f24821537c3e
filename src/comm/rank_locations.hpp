#pragma once

#include <haloport/comm.hpp>
#include <haloport/machine.hpp>

#include <string_view>
#include <vector>

namespace haloport::detail {

struct RankLocations {
  Machine machine;                ///< as `Sites::machine` describes it
  std::vector<int> launch_ranks;  ///< on `machine`, of each of the communicator's ranks
  Machine own;                    ///< `machine` with only these ranks' slots, in the communicator's order
};

/// Collective.
const RankLocations& locations_of(const Comm& comm, std::string_view call);

/// The slots on which grids place a communicator's ranks, in rank order. Within an `Ensemble` they are those
/// of the first instance. Collective.
Machine machine_for_placement(const Comm& comm, std::string_view call);

}  // namespace haloport::detail
