#include "halo/index_map_trial.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

namespace haloport::test {

namespace {

struct EntryOfRank {
  std::size_t rank;
  std::size_t entry;
};

// By id: its entries, by rank and then by entry.
using EntriesById = std::map<std::int64_t, std::vector<EntryOfRank>>;

EntriesById entries_by_id(const RandomMap& map) {
  EntriesById all;
  for (std::size_t rank = 0; rank < map.ranks.size(); ++rank) {
    for (std::size_t entry = 0; entry < map.ranks[rank].size(); ++entry)
      all[map.ranks[rank][entry].id].push_back({rank, entry});
  }
  return all;
}

// Sums of these depend on their order.
template <class T>
T first_value(const EntryOfRank& at, std::int64_t component) {
  const std::uint64_t bits = mix(at.rank << 48 | at.entry << 8 | static_cast<std::uint64_t>(component));
  const int number = static_cast<int>(bits % 1999) - 999;
  if constexpr (std::is_integral_v<T>) return static_cast<T>(number);
  return static_cast<T>(std::ldexp(number / 7.0, static_cast<int>(bits >> 32 & 63)));
}

struct MapTrial {
  [[nodiscard]] int ring_of(const EntryOfRank& at) const { return problem.ranks[at.rank][at.entry].ring; }

  // The definition. Without `how` it is that of an exchange.
  template <class T>
  [[nodiscard]] T expected(std::size_t entry, std::int64_t component, std::optional<Reduction> how) const {
    const EntryOfRank here{rank, entry};
    const auto value = [&](const EntryOfRank& at) { return first_value<T>(at, component); };
    const auto reduce = [&](std::optional<T>& total, T term) {
      total = !total                  ? term
              : how == Reduction::sum ? static_cast<T>(*total + term)
              : how == Reduction::min ? std::min(*total, term)
                                      : std::max(*total, term);
    };
    if (!spec.components.empty() && std::ranges::count(spec.components, component) == 0) return value(here);
    std::vector<EntryOfRank> same = by_id.at(problem.ranks[rank][entry].id);
    std::optional<T> total;
    if (problem.kind == MapKind::shared) {
      std::map<std::size_t, std::optional<T>> of_ranks;
      for (const EntryOfRank& at : same) reduce(of_ranks[at.rank], value(at));
      for (const auto& each : of_ranks) reduce(total, each.second.value_or(0));
      return total.value_or(0);
    }
    const int last_ring = spec.layers.low.empty() ? 255 : static_cast<int>(spec.layers.low[0]);
    std::ranges::stable_sort(same, {}, [&](const EntryOfRank& at) {
      return std::tuple(ring_of(at) > 0, at.rank != rank, at.rank, ring_of(at));
    });
    if (!how) return value(ring_of(here) <= last_ring ? same.front() : here);
    if (ring_of(here) > 0) return value(here);
    for (const EntryOfRank& at : same) {
      if (ring_of(at) <= last_ring) reduce(total, value(at));
    }
    return total.value_or(0);
  }

  [[nodiscard]] std::vector<std::int64_t> entries_on_rim(bool wanted) const {
    std::vector<std::int64_t> entries;
    for (std::size_t entry = 0; entry < problem.ranks[rank].size(); ++entry) {
      const bool elsewhere =
          std::ranges::any_of(by_id.at(problem.ranks[rank][entry].id), [&](const EntryOfRank& at) {
            return at.rank != rank && (spec.layers.low.empty() || ring_of(at) <= spec.layers.low[0]);
          });
      if (ring_of({rank, entry}) == 0 && elsewhere == wanted)
        entries.push_back(static_cast<std::int64_t>(entry));
    }
    return entries;
  }

  RandomMap problem;
  std::size_t rank;
  EntriesById by_id = entries_by_id(problem);
  HaloSpec spec{};
};

// A field with a copy on the host, whose padding is checked too.
template <class T>
struct TrialField {
  TrialField(const IndexMap& map, const FieldSpec& spec, const TrialMemory& its_memory, std::size_t number)
      : memory(&its_memory), on_host(map, spec), view(on_host) {
    if (memory->allocate) elsewhere = memory->allocate(number, on_host.storage().size_bytes());
    if (elsewhere)
      view = {map, std::span(reinterpret_cast<T*>(elsewhere.get()), on_host.storage().size()), spec};
  }

  template <class Value>
  void set(Field<T>& field, const Value& value) const {
    std::ranges::fill(field.storage(), T{77});
    for (std::size_t entry = 0; std::cmp_less(entry, field.index_map().size()); ++entry) {
      for (std::int64_t component = 0; component < field.components(); ++component)
        field(entry, component) = value(entry, component);
    }
  }

  void reset(const MapTrial& trial) {
    set(on_host, [&](std::size_t entry, std::int64_t component) {
      return first_value<T>({trial.rank, entry}, component);
    });
    if (elsewhere) memory->copy(view.data(), on_host.data(), view.storage().size_bytes());
  }

  bool is_right(const MapTrial& trial, std::optional<Reduction> how) {
    if (elsewhere) memory->copy(on_host.data(), view.data(), view.storage().size_bytes());
    Field<T> wanted = on_host;
    set(wanted,
        [&](std::size_t entry, std::int64_t component) { return trial.expected<T>(entry, component, how); });
    return std::ranges::equal(on_host.storage(), wanted.storage());
  }

  const TrialMemory* memory;
  Field<T> on_host;
  std::shared_ptr<std::byte> elsewhere;
  FieldView<T> view;
};

// Some ranks pad theirs, or store the components in another way than the others.
FieldSpec random_layout(Random& random, std::int64_t components, const IndexMap& map) {
  FieldSpec spec{.components = components,
                 .component_order = random.pick({ComponentOrder::innermost, ComponentOrder::outermost})};
  const std::uint64_t choice =
      random.one_in(2) ? 0 : mix(random.bits() + static_cast<std::uint64_t>(map.comm().rank())) % 3;
  if (choice == 1) spec.strides = {components + 2}, spec.component_stride = 1;
  if (choice == 2) spec.strides = {1}, spec.component_stride = map.size() + 3;
  return spec;
}

}  // namespace

RandomMap::RandomMap(MapKind its_kind, int rank_count, std::int64_t ids, std::uint64_t salt)
    : kind(its_kind), ranks(static_cast<std::size_t>(rank_count)) {
  Random random(salt);
  const auto id = [](std::int64_t number) {
    return number % 3 == 0 ? static_cast<std::int64_t>(mix(static_cast<std::uint64_t>(number))) : number - 2;
  };
  const auto any_of = [&](std::int64_t count) {
    return static_cast<std::size_t>(random.between(0, count - 1));
  };
  // Runs of ids give lists with strides. Some ranks stay without owned entries, or without any.
  const std::int64_t run = random.pick<std::int64_t>({1, 1, 1 + ids / 5});
  const std::int64_t owners = random.between(1, 2 * rank_count);
  std::size_t owner = 0;
  for (std::int64_t number = 0; number < ids; ++number) {
    if (number % run == 0) owner = any_of(std::min<std::int64_t>(owners, rank_count));
    ranks[owner].push_back({id(number)});
  }
  const std::int64_t most_rings = random.between(1, 3);
  for (std::vector<Entry>& entries : ranks) {
    if (run == 1) random.shuffle(entries);
    const std::int64_t step = random.pick({1, 1, -1, 2, 0});
    for (std::int64_t copy = random.one_in(4)
                                 ? 0
                                 : random.between(0, step == 0 ? std::min<std::int64_t>(ids, 5) : ids),
                      number = 0;
         copy > 0; --copy) {
      number = run == 1 ? random.between(0, ids - 1) : (number + step + ids) % ids;
      entries.push_back(
          {id(number), kind == MapKind::shared ? 0 : static_cast<int>(random.between(1, most_rings))});
      rings = std::max(rings, entries.back().ring);
    }
    if (kind != MapKind::ghosts && run == 1) random.shuffle(entries);
  }
}

IndexMap RandomMap::make(const Comm& comm) const {
  const auto here = static_cast<std::size_t>(comm.rank());
  IndexMapSpec spec;
  for (const Entry& entry : ranks[here]) {
    (entry.ring == 0 ? spec.owned : spec.ghosts).push_back(entry.id);
    if (entry.ring > 0) spec.rings.push_back(entry.ring);
  }
  if (kind == MapKind::ghosts) return {comm, spec};
  if (kind == MapKind::shared) return IndexMap::shared(comm, spec.owned);

  std::vector<NeighbourLists> neighbours;
  for (int rank = comm.size(); rank-- > 0;) neighbours.push_back({rank});
  const auto lists_for = [&](std::size_t rank) -> NeighbourLists& {
    return neighbours[ranks.size() - 1 - rank];
  };
  for (const auto& each : entries_by_id(*this)) {
    const auto ring_of = [&](const EntryOfRank& at) { return ranks[at.rank][at.entry].ring; };
    const EntryOfRank owner = *std::ranges::find(each.second, 0, ring_of);
    for (const EntryOfRank& ghost : each.second) {
      if (ring_of(ghost) == 0) continue;
      if (owner.rank == here) lists_for(ghost.rank).send.push_back(static_cast<std::int64_t>(owner.entry));
      if (ghost.rank != here) continue;
      lists_for(owner.rank).receive.push_back(static_cast<std::int64_t>(ghost.entry));
      lists_for(owner.rank).rings.push_back(ring_of(ghost));
    }
  }
  return IndexMap::from_lists(comm, std::ssize(ranks[here]), neighbours);
}

void try_index_map(const Comm& comm, MapKind kind, std::int64_t ids, std::uint64_t seed,
                   const TrialMemory& memory) {
  SCOPED_TRACE(testing::Message() << "kind " << static_cast<int>(kind) << ", seed " << seed);
  Random random(~seed);
  MapTrial trial{{kind, comm.size(), ids, seed}, static_cast<std::size_t>(comm.rank())};
  const IndexMap map = trial.problem.make(comm);
  EXPECT_EQ(map.global_count(), ids);
  const std::int64_t components = ids > 1000 ? 5 : random.pick({1, 1, 2, 3, 5, 8, 60});
  if (components >= 5 && random.one_in(2)) trial.spec.components = {4, 1, 2};
  if (kind != MapKind::shared && random.one_in(2)) trial.spec.layers = random.between(0, trial.problem.rings);

  // Bytes come first, so that the numbers lie unaligned in the messages.
  TrialField<std::int8_t> bytes(map, random_layout(random, std::min<std::int64_t>(components, 5), map),
                                memory, 0);
  TrialField<double> reals(map, random_layout(random, components, map), memory, 1);
  Halo halo(trial.spec, bytes.view, reals.view);
  if (memory.stream != nullptr) halo.set_stream(memory.stream);
  EXPECT_TRUE(std::ranges::equal(halo.rim_entries(), trial.entries_on_rim(true)));
  EXPECT_TRUE(std::ranges::equal(halo.interior_entries(), trial.entries_on_rim(false)));

  using How = std::optional<Reduction>;
  for (const How how : {How(), How(Reduction::sum), How(random.pick({Reduction::min, Reduction::max}))}) {
    if (!how && kind == MapKind::shared) continue;
    bytes.reset(trial);
    reals.reset(trial);
    if (!how && mix(seed + trial.rank) % 2 == 0) {
      halo.exchange(bytes.view, reals.view);
    } else {
      PendingExchange pending = !how ? halo.start(bytes.view, reals.view)
                                : kind == MapKind::shared
                                    ? halo.start_combine(*how, bytes.view, reals.view)
                                    : halo.start_accumulate(*how, bytes.view, reals.view);
      if (!pending.test()) pending.finish();
    }
    EXPECT_TRUE(bytes.is_right(trial, how));
    EXPECT_TRUE(reals.is_right(trial, how)) << (how ? static_cast<int>(*how) : -1);
  }
}

}  // namespace haloport::test
