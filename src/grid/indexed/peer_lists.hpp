// From a directory's matches to the lists of entries for each peer. Nothing here communicates.
#pragma once

#include "grid/indexed/directory.hpp"

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace haloport::detail {

using Ring = std::uint8_t;

/// Entries in the order in which they travel: ring by ring, so that the first rings are the start of the
/// list.
struct RingedList {
  EntryList entries;
  std::map<int, std::int64_t> ring_ends;

  [[nodiscard]] EntryList up_to_ring(std::int64_t ring) const;
};

/// One rank's `send` has the length and the order of the other's `receive`.
struct PeerLists {
  RingedList send;
  RingedList receive;
};

/// This rank may be among them.
using ListsByRank = std::map<int, PeerLists>;

/// Asks a rank to send one of its entries.
struct EntryRequest {
  EntryIndex entry = 0;
  int ring = 1;
  int rank = 0;
};

/// Sets each `receive`, and returns what to ask of the partners. `rings` is empty, or has one for each entry.
std::vector<EntryRequest> list_receives(std::vector<Match> matches, std::span<const Ring> rings,
                                        ListsByRank& lists);
/// Sets each `send`, from the requests that were delivered.
void list_sends(const std::vector<EntryRequest>& requests, ListsByRank& lists);
/// For matches from `match_with_all`: each `send` is the `receive` too.
ListsByRank list_shared(std::vector<Match> matches, int rank);

/// The runs of entries that are not excluded.
std::vector<Interval> runs_without(const std::vector<bool>& excluded);

}  // namespace haloport::detail
