#include "grid/indexed/directory.hpp"

#include "core/hash.hpp"
#include "core/radix_sort.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace haloport::detail {

namespace {

// With fewer, chance would give some directories much more than their share.
constexpr std::int64_t blocks_a_directory = 64;

bool is_source(const Claim& claim) { return claim.entry >= 0; }

// Calls `visit` with the claims of each id.
template <class Visit>
void for_each_id(std::span<Claim> sorted, const Visit& visit) {
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].id == sorted[first].id) ++end;
    visit(sorted.subspan(first, end - first));
  }
}

// Within an id the sources come first, and both kinds go by rank and entry.
void sort_claims(std::span<Claim> claims) {
  radix_sort(claims, [](const Claim& claim) { return static_cast<std::uint64_t>(claim.id); });
  for_each_id(claims, [](std::span<Claim> same) {
    if (same.size() > 1)
      std::ranges::sort(same, {}, [](const Claim& claim) {
        return std::tuple(!is_source(claim), claim.rank, claim.entry);
      });
  });
}

void check_one_source(std::span<const Claim> same, TargetKind targets, std::string_view call) {
  const Claim& first = same.front();
  if (same.size() > 1 && is_source(same[1])) {
    if (same[1].rank == first.rank) {
      fail(call, ": rank ", first.rank, " owns id ", first.id, " twice, as entry ", first.entry,
           " and entry ", same[1].entry, "; list it once, or use IndexMap::shared");
    }
    fail(call, ": id ", first.id, " is owned by rank ", first.rank, " and by rank ", same[1].rank,
         targets == TargetKind::ghosts ? "; make it a ghost on one of them, or use IndexMap::shared"
                                       : "; give every rank a field of the same IndexMap");
  }
  if (targets == TargetKind::ghosts && !is_source(first)) {
    fail(call, ": id ", first.id, " is a ghost on rank ", first.rank,
         ", but no rank owns it; list it among the owned ids of one rank");
  }
  if (targets == TargetKind::another_map && is_source(first) == is_source(same.back())) {
    fail(call, ": the ", is_source(first) ? "source" : "target", " has id ", first.id, " on rank ",
         first.rank, ", but the ", is_source(first) ? "target" : "source",
         " has it on no rank; give fields of two maps with the same ids");
  }
}

}  // namespace

Directory::Directory(std::int64_t entries, int ranks)
    : block_bits_(static_cast<int>(
          std::bit_width(static_cast<std::uint64_t>(entries / ranks / (2 * blocks_a_directory))))),
      ranks_(static_cast<std::uint64_t>(ranks)) {}

// Blocks are dealt round the ranks, and each round starts at a rank by chance. That is even for dense ids,
// and for ids with any stride.
int Directory::rank_of(std::int64_t id) const noexcept {
  const std::uint64_t block = static_cast<std::uint64_t>(id) >> block_bits_;
  return static_cast<int>((block % ranks_ + (mixed(block / ranks_) >> 1)) % ranks_);
}

std::vector<Claim> Directory::claims(std::span<const std::int64_t> source_ids,
                                     std::span<const Interval> sources,
                                     std::span<const std::int64_t> target_ids,
                                     std::span<const Interval> targets) const {
  std::int64_t count = 0;
  for (const std::span<const Interval> runs : {sources, targets}) {
    for (const Interval& run : runs) count += run.length();
  }
  std::vector<Claim> all;
  all.reserve(static_cast<std::size_t>(count));
  const auto add = [&](std::span<const std::int64_t> ids, std::span<const Interval> runs, bool are_sources) {
    for (const Interval& run : runs) {
      for (auto entry = static_cast<EntryIndex>(run.start); entry < run.stop; ++entry) {
        const std::int64_t id = ids[static_cast<std::size_t>(entry)];
        all.push_back({id, are_sources ? entry : ~entry, rank_of(id)});
      }
    }
  };
  add(source_ids, sources, true);
  add(target_ids, targets, false);
  return all;
}

std::vector<Match> match_with_sources(std::vector<Claim> claims, TargetKind targets, std::string_view call) {
  sort_claims(claims);
  std::vector<Match> matches;
  matches.reserve(claims.size() - static_cast<std::size_t>(std::ranges::count_if(claims, is_source)));
  for_each_id(claims, [&](std::span<const Claim> same) {
    check_one_source(same, targets, call);
    for (const Claim& target : same.subspan(1))
      matches.push_back({~target.entry, same[0].rank, same[0].entry, target.rank});
  });
  return matches;
}

std::vector<Claim> distinct_claims(std::span<const std::int64_t> ids, const Directory& directory,
                                   Repeats& repeats) {
  const Interval all{0, std::ssize(ids)};
  std::vector<Claim> claims = directory.claims(ids, {&all, 1}, {}, {});
  sort_claims(claims);
  std::vector<std::pair<EntryIndex, EntryIndex>> repeated;  // each with its first
  for_each_id(claims, [&](std::span<const Claim> same) {
    for (const Claim& claim : same.subspan(1)) repeated.emplace_back(claim.entry, same[0].entry);
  });
  const auto same_id = [](const Claim& a, const Claim& b) { return a.id == b.id; };
  claims.erase(std::unique(claims.begin(), claims.end(), same_id), claims.end());
  radix_sort(std::span(repeated), [](const auto& pair) { return static_cast<std::uint64_t>(pair.first); });

  std::vector<EntryIndex> entries(repeated.size());
  std::vector<EntryIndex> firsts(repeated.size());
  for (std::size_t i = 0; i < repeated.size(); ++i) std::tie(entries[i], firsts[i]) = repeated[i];
  repeats = {EntryList(std::move(firsts)), EntryList(std::move(entries))};
  return claims;
}

std::vector<Match> match_with_all(std::vector<Claim> claims) {
  sort_claims(claims);
  std::size_t count = 0;
  for_each_id(claims, [&](std::span<const Claim> same) { count += same.size() * (same.size() - 1); });
  std::vector<Match> matches;
  matches.reserve(count);
  for_each_id(claims, [&](std::span<const Claim> same) {
    for (const Claim& one : same) {
      for (const Claim& other : same) {
        if (&one != &other) matches.push_back({one.entry, other.rank, other.entry, one.rank});
      }
    }
  });
  return matches;
}

}  // namespace haloport::detail
