// Making index maps from ids.
#include "comm/comm_state.hpp"
#include "comm/sparse_exchange.hpp"
#include "core/hash.hpp"
#include "grid/indexed/index_map_state.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace haloport {

namespace detail {

namespace {

Directory directory_for(std::int64_t own_entries, Agreement& agreement) {
  agreement.settle();
  auto entries = static_cast<std::uint64_t>(own_entries);
  agreement.group().all_reduce_words({&entries, 1}, Reduction::sum, [&] { return agreement.waiting(); });
  return {static_cast<std::int64_t>(entries), agreement.group().size()};
}

// Three rounds: the claims go to their directories, the matches to the targets, and their requests to the
// sources.
ListsByRank lists_from_claims(std::vector<Claim> claims, TargetKind targets, std::span<const Ring> rings,
                              Agreement& agreement) {
  claims = deliver(agreement, std::move(claims));
  std::vector<Match> matches;
  agreement.attempt_for_others(
      [&] { matches = match_with_sources(std::move(claims), targets, agreement.call()); });
  matches = deliver(agreement, std::move(matches));
  ListsByRank lists;
  std::vector<EntryRequest> requests;
  agreement.attempt([&] { requests = list_receives(std::move(matches), rings, lists); });
  requests = deliver(agreement, std::move(requests));
  agreement.attempt([&] { list_sends(requests, lists); });
  agreement.settle();
  return lists;
}

// The owner of a shared id is its first entry on its lowest rank.
std::vector<Interval> owned_of_shared(const IndexMapState& map) {
  std::vector<bool> is_copy(static_cast<std::size_t>(map.size));
  const auto mark = [&](const EntryList& copies) {
    for (const EntryIndex entry : copies) is_copy[static_cast<std::size_t>(entry)] = true;
  };
  mark(map.repeats.entries);
  for (const auto& [rank, lists] : map.lists) {
    if (rank < map.comm.rank()) mark(lists.send.entries);
  }
  return runs_without(is_copy);
}

std::uint64_t hash_of_rank(const IndexMapState& map) {
  std::uint64_t hash = 0;
  const auto add = [&](auto... values) {
    ((hash = mixed(hash + static_cast<std::uint64_t>(values) + 1)), ...);
  };
  add(map.kind, map.size, map.comm.rank(), Access::state(map.comm).fingerprint);
  for (const std::int64_t id : map.ids) add(id);
  for (const auto& [rank, lists] : map.lists) {
    for (const RingedList* list : {&lists.send, &lists.receive}) {
      add(rank, list->entries.size());
      for (const EntryIndex entry : list->entries) add(entry);
      for (const auto& [ring, end] : list->ring_ends) add(ring, end);
    }
  }
  return hash;
}

}  // namespace

void check_entry_count(std::int64_t count, std::string_view call) {
  if (count < 0 || count > std::numeric_limits<EntryIndex>::max())
    fail(call, ": there are ", count, " entries; give each rank from 0 to 2^31 - 1");
}

void check_rings(const Integers& rings, std::size_t ghosts, std::string_view call) {
  if (!rings.empty() && rings.size() != ghosts) {
    fail(call, ": rings has ", counted(std::ssize(rings), "number"), " for ",
         counted(static_cast<std::int64_t>(ghosts), "ghost"), "; give the ring of each ghost");
  }
  for (const std::int64_t ring : rings) {
    if (ring < 1 || ring > std::numeric_limits<Ring>::max())
      fail(call, ": a ghost is in ring ", ring, "; number the rings from 1, up to 255");
  }
}

IndexMap finished_map(IndexMapState state, Agreement& agreement) {
  agreement.settle();
  std::uint64_t rings = 1;
  for (const Interval& run : state.owned) state.owned_count += run.length();
  for (const auto& entry : state.lists) {
    for (const auto& ring : entry.second.receive.ring_ends)
      rings = std::max(rings, static_cast<std::uint64_t>(ring.first));
  }
  std::array sums{static_cast<std::uint64_t>(state.owned_count), hash_of_rank(state)};
  agreement.group().all_reduce_words(sums, Reduction::sum, [&] { return agreement.waiting(); });
  agreement.group().all_reduce_words({&rings, 1}, Reduction::max, [&] { return agreement.waiting(); });
  state.global_count = static_cast<std::int64_t>(sums[0]);
  state.fingerprint = sums[1];
  state.rings = static_cast<int>(rings);
  return Access::wrap<IndexMap>(std::make_shared<IndexMapState>(std::move(state)));
}

ListsByRank lists_between(const IndexMapState* from, const IndexMapState* to, Agreement& agreement) {
  const IndexMapState none;
  const IndexMapState& source = from != nullptr ? *from : none;
  const IndexMapState& target = to != nullptr ? *to : none;
  const Directory directory = directory_for(source.owned_count, agreement);
  std::vector<Claim> claims;
  agreement.attempt(
      [&] { claims = directory.claims(source.ids, source.owned, target.ids, target.without_ghosts()); });
  return lists_from_claims(std::move(claims), TargetKind::another_map, {}, agreement);
}

}  // namespace detail

using namespace detail;

IndexMap::IndexMap(const Comm& comm, const IndexMapSpec& spec) {
  Agreement agreement(group_of(comm), "IndexMap");
  IndexMapState map{.comm = comm, .size = std::ssize(spec.owned) + std::ssize(spec.ghosts)};
  std::vector<Ring> rings;
  agreement.attempt([&] {
    check_entry_count(map.size, agreement.call());
    check_rings(spec.rings, spec.ghosts.size(), agreement.call());
    map.ids.reserve(static_cast<std::size_t>(map.size));
    for (const Integers* ids : {&spec.owned, &spec.ghosts})
      map.ids.insert(map.ids.end(), ids->begin(), ids->end());
    if (!spec.owned.empty()) map.owned = {{0, std::ssize(spec.owned)}};
    if (!spec.rings.empty()) rings.resize(spec.owned.size());
    for (const std::int64_t ring : spec.rings) rings.push_back(static_cast<Ring>(ring));
  });
  const Directory directory = directory_for(std::ssize(spec.owned), agreement);
  const Interval ghosts{std::ssize(spec.owned), map.size};
  std::vector<Claim> claims;
  agreement.attempt([&] { claims = directory.claims(map.ids, map.owned, map.ids, {&ghosts, 1}); });
  map.lists = lists_from_claims(std::move(claims), TargetKind::ghosts, rings, agreement);
  *this = finished_map(std::move(map), agreement);
}

IndexMap IndexMap::shared(const Comm& comm, Integers ids) {
  Agreement agreement(group_of(comm), "IndexMap::shared");
  const std::int64_t size = std::ssize(ids);
  IndexMapState map{.kind = IndexMapState::Kind::shared, .comm = comm, .size = size, .ids = std::move(ids)};
  agreement.attempt([&] { check_entry_count(map.size, agreement.call()); });
  const Directory directory = directory_for(map.size, agreement);
  std::vector<Claim> claims;
  agreement.attempt([&] { claims = distinct_claims(map.ids, directory, map.repeats); });
  claims = deliver(agreement, std::move(claims));
  std::vector<Match> matches;
  agreement.attempt([&] { matches = match_with_all(std::move(claims)); });
  matches = deliver(agreement, std::move(matches));
  agreement.attempt([&] {
    map.lists = list_shared(std::move(matches), comm.rank());
    map.owned = owned_of_shared(map);
  });
  return finished_map(std::move(map), agreement);
}

}  // namespace haloport
