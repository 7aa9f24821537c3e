// Partitions for the benchmark of index maps.
#pragma once

#include <haloport/comm.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace haloport::bench {

struct Ghost {
  int owner = 0;
  int entry = 0;  ///< in the owner's array
};

/// One rank's part. Its ghosts come owner by owner, so that MPI can receive them in place.
struct MeshCase {
  std::string label;
  int owned = 0;
  std::vector<Ghost> ghosts{};
};

/// The vertices of a graph in METIS's format without weights, cut by METIS, with one ring of ghosts.
MeshCase cut_graph(const Comm& comm, const std::string& folder, const std::string& name);

/// Ghosts that are drawn from the next rank's entries.
MeshCase random_lists(const Comm& comm, int owned, int ghosts);

}  // namespace haloport::bench
