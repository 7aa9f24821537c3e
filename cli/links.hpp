// Verifying and timing the links between neighbouring ranks.
#pragma once

#include <haloport/comm.hpp>

#include <array>
#include <vector>

namespace haloport::cli {

struct LinkResult {
  int from = 0;  ///< ranks of the whole job
  int to = 0;
  Route route = Route::self;
  bool on_node = true;
  bool right = true;     ///< whether all data arrived as it was sent, on every route
  double latency = 0;    ///< seconds of a swap of 8 bytes
  double bandwidth = 0;  ///< bytes a second in each direction, in swaps of 1 MiB that are written and read
  std::array<char, 96> fallback{};
};

/// Each rank to the next, and to its neighbours in the machine's own shape. Rank 0 gets each link once, in
/// order. Collective.
std::vector<LinkResult> try_links(const Comm& world);

}  // namespace haloport::cli
