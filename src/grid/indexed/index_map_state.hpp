// The state behind an IndexMap.
#pragma once

#include "comm/agreement.hpp"
#include "core/access.hpp"
#include "grid/indexed/peer_lists.hpp"

#include <haloport/index_map.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace haloport::detail {

struct IdOrder;

struct IndexMapState {
  enum class Kind { owned_and_ghosts, shared, lists };

  Kind kind = Kind::owned_and_ghosts;
  Comm comm{};
  std::int64_t size = 0;
  std::vector<std::int64_t> ids{};
  std::vector<Interval> owned{};  ///< runs of entries
  ListsByRank lists{};  ///< of a shared map: the first entries of the ids that each other rank has too
  Repeats repeats{};    ///< only of a shared map

  std::int64_t owned_count = 0;
  std::int64_t global_count = 0;
  int rings = 1;                  ///< the last one of any rank
  std::uint64_t fingerprint = 0;  ///< equal for maps that give every rank the same entries and lists
  mutable std::shared_ptr<const IdOrder> id_order{};  ///< from the first file, gather or scatter on

  /// The runs of entries that are no ghosts.
  [[nodiscard]] std::vector<Interval> without_ghosts() const {
    return kind == Kind::shared ? std::vector{Interval{0, size}} : owned;
  }
};

/// Throws unless a rank's entries can be numbered with an `EntryIndex`.
void check_entry_count(std::int64_t count, std::string_view call);
/// Throws unless there is none, or one for each of `ghosts`, from 1 to 255.
void check_rings(const Integers& rings, std::size_t ghosts, std::string_view call);

/// Adds what needs all ranks. Collective, and settles the agreement.
IndexMap finished_map(IndexMapState state, Agreement& agreement);

/// The lists that copy the owned entries of `from` to the entries of `to` that have their ids and are no
/// ghosts. Either is null on a rank without it. Collective over the agreement's ranks, and settles it.
ListsByRank lists_between(const IndexMapState* from, const IndexMapState* to, Agreement& agreement);

/// One line that tells maps apart, for messages.
std::string map_text(const IndexMap& map);

}  // namespace haloport::detail
