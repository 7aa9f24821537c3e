// The planner of halos on an index map. Nothing here communicates.
#pragma once

#include "exchange/plan.hpp"
#include "field/listed_transfers.hpp"
#include "grid/indexed/index_map_state.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace haloport::detail {

struct ListedField {
  ListedStorage storage;
  EntryContent content;
};

/// Fills the ghosts up to the ring `rings`. Its reverse adds a rank's own ghosts first, and then its peers'
/// in the order of their ranks.
ExchangePlan plan_ghosts(const ListsByRank& lists, int rank, std::span<const ListedField> fields,
                         std::int64_t rings);

/// For a shared map. Each rank reduces its own entries of an id in their order, and then every rank reduces
/// those results in the order of the ranks. Its start touches only the entries whose ids other ranks have
/// too.
ExchangePlan plan_combination(const IndexMapState& map, int rank, std::span<const ListedField> fields);

/// The entries that are no ghosts, divided for work that overlaps with the messages.
struct EntryOverlap {
  std::vector<std::int64_t> interior;
  std::vector<std::int64_t> rim;  ///< those that another rank has a ghost or a copy of
};

EntryOverlap plan_entry_overlap(const IndexMapState& map, int rank, std::int64_t rings);

}  // namespace haloport::detail
