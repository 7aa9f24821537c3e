#include "halo/indexed/list_plan.hpp"

#include <algorithm>
#include <numeric>

namespace haloport::detail {

namespace {

// Pairs of entries, while they are collected.
struct EntryPairs {
  void add(EntryIndex source, EntryIndex target) {
    sources.push_back(source);
    targets.push_back(target);
  }

  std::vector<EntryIndex> sources;
  std::vector<EntryIndex> targets;
};

struct PairedLists {
  explicit PairedLists(EntryPairs pairs) : from(std::move(pairs.sources)), to(std::move(pairs.targets)) {}

  EntryList from;
  EntryList to;
};

std::vector<bool> find_rim(const IndexMapState& map, int rank, std::int64_t rings) {
  std::vector<bool> on_rim(static_cast<std::size_t>(map.size));
  for (const auto& [peer, lists] : map.lists) {
    if (peer == rank) continue;
    for (const EntryIndex entry : lists.send.up_to_ring(rings))
      on_rim[static_cast<std::size_t>(entry)] = true;
  }
  for (std::int64_t i = 0; i < map.repeats.entries.size(); ++i) {
    on_rim[static_cast<std::size_t>(map.repeats.entries.at_step(i))] =
        on_rim[static_cast<std::size_t>(map.repeats.firsts.at_step(i))];
  }
  return on_rim;
}

PairedLists repeats_where(const Repeats& repeats, const std::vector<bool>& on_rim, bool wanted) {
  EntryPairs pairs;
  for (std::int64_t i = 0; i < repeats.entries.size(); ++i) {
    const EntryIndex entry = repeats.entries.at_step(i);
    if (on_rim[static_cast<std::size_t>(entry)] == wanted) pairs.add(entry, repeats.firsts.at_step(i));
  }
  return PairedLists(std::move(pairs));
}

// The peers' terms lie one after another in scratch. Those of the lower ranks are reduced there first. Since
// a + b is b + a, adding their total to this rank's own term then keeps the order of the ranks.
std::pair<PairedLists, PairedLists> order_terms(const IndexMapState& map, int rank) {
  EntryPairs among_lower;
  EntryPairs into_entries;
  std::vector<EntryIndex> lowest_term(static_cast<std::size_t>(map.size), -1);
  EntryIndex term = 0;
  for (const auto& [peer, lists] : map.lists) {
    check_entry_count(term + lists.receive.entries.size(), "Halo");
    for (const EntryIndex entry : lists.receive.entries) {
      EntryIndex& lowest = lowest_term[static_cast<std::size_t>(entry)];
      peer < rank&& lowest >= 0 ? among_lower.add(term, lowest) : into_entries.add(lowest = term, entry);
      ++term;
    }
  }
  return {PairedLists(std::move(among_lower)), PairedLists(std::move(into_entries))};
}

// Room for `terms` entries with all of the field's components up to the last one that travels.
ListedStorage add_terms(ExchangePlan& plan, const EntryContent& content, std::int64_t terms) {
  const auto size = static_cast<std::int64_t>(content.element.size);
  const std::int64_t components = content.components.back().stop;
  return {.array = plan.add_scratch(terms * components * size),
          .entry_stride = content.together ? components * size : size,
          .component_stride = content.together ? size : terms * size};
}

}  // namespace

ExchangePlan plan_ghosts(const ListsByRank& lists, int rank, std::span<const ListedField> fields,
                         std::int64_t rings) {
  ExchangePlan plan{.arrays = fields.size()};
  Stage& stage = plan.stages.emplace_back();
  for (const auto& [other, both] : lists) {
    const EntryList send = both.send.up_to_ring(rings);
    const EntryList receive = both.receive.up_to_ring(rings);
    PeerTransfers peer{.rank = other};
    for (const auto& [storage, content] : fields) {
      if (other == rank) {
        add_listed(stage.while_sending, content, storage, send, storage, receive);
      } else {
        add_listed(peer.sends, content, storage, send, storage, send);
        add_listed(peer.receives, content, storage, receive, storage, receive);
      }
    }
    if (!peer.sends.empty() || !peer.receives.empty()) stage.peers.push_back(std::move(peer));
  }
  return plan;
}

ExchangePlan plan_combination(const IndexMapState& map, int rank, std::span<const ListedField> fields) {
  const std::vector<bool> on_rim = find_rim(map, rank, 1);
  const PairedLists rim_repeats = repeats_where(map.repeats, on_rim, true);
  const PairedLists interior_repeats = repeats_where(map.repeats, on_rim, false);
  const auto [among_lower, into_entries] = order_terms(map, rank);
  std::vector<EntryIndex> numbers(
      static_cast<std::size_t>(among_lower.from.size() + into_entries.from.size()));
  std::iota(numbers.begin(), numbers.end(), 0);
  const EntryList all_terms(std::move(numbers));

  ExchangePlan plan{.arrays = fields.size(), .stages = std::vector<Stage>(2)};
  Stage& last = plan.stages.back();
  for (const auto& entry : map.lists) last.peers.push_back({.rank = entry.first});
  for (const auto& [field, content] : fields) {
    const ListedStorage terms = add_terms(plan, content, all_terms.size());
    add_listed(plan.stages.front().while_sending, content, field, rim_repeats.from, field, rim_repeats.to,
               Reduction::sum);
    for (std::int64_t first = 0; PeerTransfers & peer : last.peers) {
      const EntryList& entries = map.lists.at(peer.rank).send.entries;
      const EntryList places = all_terms.part(std::exchange(first, first + entries.size()), entries.size());
      add_listed(peer.sends, content, field, entries, field, entries);
      add_listed(peer.receives, content, terms, places, terms, places);
    }
    add_listed(last.after_receiving, content, terms, among_lower.from, terms, among_lower.to, Reduction::sum);
    add_listed(last.after_receiving, content, terms, into_entries.from, field, into_entries.to,
               Reduction::sum);
    add_listed(last.after_receiving, content, field, interior_repeats.from, field, interior_repeats.to,
               Reduction::sum);
    add_listed(last.after_receiving, content, field, map.repeats.firsts, field, map.repeats.entries);
  }
  return plan;
}

EntryOverlap plan_entry_overlap(const IndexMapState& map, int rank, std::int64_t rings) {
  const std::vector<bool> on_rim = find_rim(map, rank, rings);
  EntryOverlap overlap;
  for (const Interval& run : map.without_ghosts()) {
    for (std::int64_t entry = run.start; entry < run.stop; ++entry)
      (on_rim[static_cast<std::size_t>(entry)] ? overlap.rim : overlap.interior).push_back(entry);
  }
  return overlap;
}

}  // namespace haloport::detail
