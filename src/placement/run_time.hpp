// What a running job asks of placement: a process grid, and a new number for each rank.
#pragma once

#include "machine/table.hpp"

#include <haloport/placement.hpp>

#include <string_view>

namespace haloport::placement {

using namespace topology;

struct Renumbering {
  Index ranks;
  Table<int> new_rank;  ///< of each rank; `no_rank` for those left out
};

/// The process grid that suits the domain alone. Throws, naming `call`, if none fits `size` ranks.
Index ranks_for_domain(int size, const PlacementSpec& spec, std::string_view call);

/// Whether the job has several nodes or NUMA domains. If not, `renumber` would change nothing.
bool has_structure(const Machine& job);

/// Needs a spec with one entry per axis, and a machine with one slot for each rank. Rank 0 stays rank 0.
Renumbering renumber(const Machine& job, PlacementSpec spec, std::string_view call);

/// What `renumber` gains over the order and the grid of `ranks_for_domain`.
struct Saving {
  Index ranks;       ///< the process grid that `renumber` would choose
  double share = 0;  ///< the fraction of the cost that is saved
};
Saving saving_of_renumbering(const Machine& job, const PlacementSpec& spec);

/// Keeps the order of `size` ranks, and leaves the last out if the grid is smaller.
Renumbering in_order(const Index& ranks, int size);

/// Moves every rank but rank 0, in a way that depends on the seed and the shape of the grid.
Renumbering shuffled(const Index& ranks, int size, std::uint64_t seed);

}  // namespace haloport::placement
