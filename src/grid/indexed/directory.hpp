// Finding the entries that have the same id. Each id is sent to one rank, its directory, so no rank sees them
// all. Nothing here communicates: the records are for `deliver`.
#pragma once

#include "grid/decomposition.hpp"
#include "pack/entry_list.hpp"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace haloport::detail {

/// Tells a directory that an entry has an id.
struct Claim {
  std::int64_t id = 0;
  EntryIndex entry = 0;  ///< of a source; that of a target is stored as its complement, which is negative
  int rank = 0;
};

/// Tells the rank of `entry` of another entry with its id.
struct Match {
  EntryIndex entry = 0;
  int partner = 0;
  EntryIndex partner_entry = 0;
  int rank = 0;
};

/// Ids that are close have one directory, so that a rank with a compact part of a mesh asks few others.
class Directory {
 public:
  /// `entries` counts those of all ranks.
  Directory(std::int64_t entries, int ranks);

  [[nodiscard]] int rank_of(std::int64_t id) const noexcept;

  /// Entry i has the id `ids[i]`.
  [[nodiscard]] std::vector<Claim> claims(std::span<const std::int64_t> source_ids,
                                          std::span<const Interval> sources,
                                          std::span<const std::int64_t> target_ids,
                                          std::span<const Interval> targets) const;

 private:
  int block_bits_;
  std::uint64_t ranks_;
};

/// Whether the targets are ghosts, or the entries of another map, which must have all the ids of the sources.
enum class TargetKind { ghosts, another_map };

/// At a directory: a match of each target with its source. Throws unless it has exactly one.
std::vector<Match> match_with_sources(std::vector<Claim> claims, TargetKind targets, std::string_view call);

/// The entries whose id an earlier entry of the same rank has too.
struct Repeats {
  EntryList firsts;  ///< the first entry with the id of each
  EntryList entries;
};

/// A claim for the first entry of each id.
std::vector<Claim> distinct_claims(std::span<const std::int64_t> ids, const Directory& directory,
                                   Repeats& repeats);
/// At a directory: a match of each entry with each other one of its id.
std::vector<Match> match_with_all(std::vector<Claim> claims);

}  // namespace haloport::detail
