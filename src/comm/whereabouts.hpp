// Where the ranks of a communicator run.
#pragma once

#include <haloport/comm.hpp>
#include <haloport/machine.hpp>

#include <string_view>
#include <vector>

namespace haloport::detail {

struct Whereabouts {
  Machine machine;                ///< as `Sites::machine` describes it
  std::vector<int> launch_ranks;  ///< on `machine`, of each of the communicator's ranks
  Machine own;                    ///< only their slots, launched in the communicator's order
};

/// Collective the first time for a communicator.
const Whereabouts& whereabouts_of(const Comm& comm, std::string_view call);

}  // namespace haloport::detail
