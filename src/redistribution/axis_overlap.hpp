// The intersection of two distributions of one axis.
#pragma once

#include "pack/transfer.hpp"
#include "redistribution/distribution.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <vector>

namespace haloport::detail {

/// Indices that this rank shares with a peer, as loops over its own storage.
struct AxisOverlap {
  std::int64_t offset = 0;
  std::array<Loop, 3> loops{};  ///< over periods, over runs, and within a run
};

/// By the peer's coordinate.
using AxisOverlaps = std::map<std::int64_t, std::vector<AxisOverlap>>;

/// For each peer, this rank's indices in `selection` that the peer owns in `theirs`, where an index is
/// `displacement` larger. The peer's own call gives the same counts in the same order.
AxisOverlaps axis_overlaps(const DistributedAxis& mine, const AxisDistribution& theirs,
                           const Selection& selection, std::int64_t displacement = 0);

}  // namespace haloport::detail
