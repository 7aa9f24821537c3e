#include "grid/indexed/peer_lists.hpp"

#include "core/radix_sort.hpp"

#include <algorithm>

namespace haloport::detail {

namespace {

// The entries of each peer, from records that are sorted by peer and then by ring.
template <class Record, class RingOf>
void fill_lists(const std::vector<Record>& records, int Record::*peer, const RingOf& ring_of,
                RingedList PeerLists::*direction, ListsByRank& lists) {
  for (auto first = records.begin(); first != records.end();) {
    const auto end = std::ranges::upper_bound(first, records.end(), (*first).*peer, {}, peer);
    RingedList& list = lists[(*first).*peer].*direction;
    std::vector<EntryIndex> entries;
    entries.reserve(static_cast<std::size_t>(end - first));
    for (; first != end; ++first) {
      entries.push_back(first->entry);
      if (first + 1 == end || ring_of(first[1]) != ring_of(*first))
        list.ring_ends[ring_of(*first)] = std::ssize(entries);
    }
    list.entries = EntryList(std::move(entries));
  }
}

// A machine has at most 2^24 ranks, so the three fit.
std::uint64_t key_of(int peer, int ring, EntryIndex entry) {
  return static_cast<std::uint64_t>(peer) << 39 | static_cast<std::uint64_t>(ring) << 31 |
         static_cast<std::uint64_t>(entry);
}

}  // namespace

EntryList RingedList::up_to_ring(std::int64_t ring) const {
  std::int64_t count = 0;
  for (const auto& [each, end] : ring_ends) {
    if (each <= ring) count = end;
  }
  return entries.part(0, count);
}

std::vector<EntryRequest> list_receives(std::vector<Match> matches, std::span<const Ring> rings,
                                        ListsByRank& lists) {
  const auto ring_of = [&](const Match& match) -> int {
    return rings.empty() ? 1 : rings[static_cast<std::size_t>(match.entry)];
  };
  radix_sort(std::span(matches),
             [&](const Match& match) { return key_of(match.partner, ring_of(match), match.entry); });
  fill_lists(matches, &Match::partner, ring_of, &PeerLists::receive, lists);
  std::vector<EntryRequest> requests;
  requests.reserve(matches.size());
  for (const Match& match : matches) requests.push_back({match.partner_entry, ring_of(match), match.partner});
  return requests;
}

void list_sends(const std::vector<EntryRequest>& requests, ListsByRank& lists) {
  fill_lists(
      requests, &EntryRequest::rank, [](const EntryRequest& request) { return request.ring; },
      &PeerLists::send, lists);
}

// Both ranks of a pair go by the entries of the lower one.
ListsByRank list_shared(std::vector<Match> matches, int rank) {
  radix_sort(std::span(matches), [&](const Match& match) {
    return key_of(match.partner, 1, rank < match.partner ? match.entry : match.partner_entry);
  });
  ListsByRank lists;
  fill_lists(
      matches, &Match::partner, [](const Match& /*match*/) { return 1; }, &PeerLists::send, lists);
  for (auto& entry : lists) entry.second.receive = entry.second.send;
  return lists;
}

std::vector<Interval> runs_without(const std::vector<bool>& excluded) {
  std::vector<Interval> runs;
  for (std::int64_t entry = 0; entry < std::ssize(excluded); ++entry) {
    if (excluded[static_cast<std::size_t>(entry)]) continue;
    if (runs.empty() || runs.back().stop != entry) runs.push_back({entry, entry});
    ++runs.back().stop;
  }
  return runs;
}

}  // namespace haloport::detail
