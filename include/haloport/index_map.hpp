/// \file
#pragma once

#include <haloport/comm.hpp>
#include <haloport/per_axis.hpp>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace haloport {

namespace detail {

struct IndexMapState;

// Lets braces mix integer types.
struct AnyInteger {
  template <std::integral U>
  constexpr AnyInteger(U given) : value(static_cast<std::int64_t>(given)) {}
  std::int64_t value;
};

}  // namespace detail

/// A list of ids, entries or rings, from braces or from a range of any integer type. Unsigned numbers from
/// 2^63 on become negative.
struct Integers : std::vector<std::int64_t> {
  /// An empty list.
  Integers() = default;
  /// From braces.
  Integers(std::initializer_list<detail::AnyInteger> values) {
    for (const detail::AnyInteger entry : values) push_back(entry.value);
  }
  /// From a range.
  template <detail::IntegerRange R>
  Integers(const R& values) {
    if constexpr (std::ranges::sized_range<const R>) reserve(std::ranges::size(values));
    for (const auto value : values) push_back(static_cast<std::int64_t>(value));
  }
};

/// The global ids of one rank's entries: any 64-bit numbers, in the order of the caller's arrays.
struct IndexMapSpec {
  /// Those that this rank owns. They come first in its arrays.
  Integers owned{};
  /// Those that it keeps copies of, which follow. One may come twice, or be this rank's own.
  Integers ghosts{};
  /// The ring of each ghost, from 1 to 255, for `HaloSpec::layers`. By default all 1.
  Integers rings{};
};

/// What one rank exchanges with a neighbour, as positions in its own arrays.
struct NeighbourLists {
  int rank = no_rank;
  /// The owned entries that the neighbour gets, in the order of its `receive`.
  Integers send{};
  /// The ghosts that the neighbour fills.
  Integers receive{};
  /// The ring of each of those ghosts, as in `IndexMapSpec`.
  Integers rings{};
};

/// Says which entries of the ranks' arrays stand for the same cell, face or node of a mesh. Copies are cheap.
class HALOPORT_API IndexMap {
 public:
  /// No map, until one is assigned.
  IndexMap() = default;
  /// From the ids of owned entries and of ghosts. Refuses an id with two owners, or with none. Collective.
  IndexMap(const Comm& comm, const IndexMapSpec& spec);

  /// From one id for each entry, which may come any number of times on any ranks. Such a map has no ghosts,
  /// and serves `Halo::combine`. Collective.
  [[nodiscard]] static IndexMap shared(const Comm& comm, Integers ids);
  /// From a code's own lists, for arrays of `size` entries. Those in no `receive` are owned. Refuses lists
  /// whose two ends disagree. Such a map has no ids, so it serves no files or redistributions. Collective.
  [[nodiscard]] static IndexMap from_lists(const Comm& comm, std::int64_t size,
                                           const std::vector<NeighbourLists>& neighbours);

  /// The ranks.
  [[nodiscard]] const Comm& comm() const;
  /// This rank's entries, with the ghosts.
  [[nodiscard]] std::int64_t size() const;
  /// The entries that this rank owns.
  [[nodiscard]] std::int64_t owned_count() const;
  /// The entries that all ranks own together: the number of different ids.
  [[nodiscard]] std::int64_t global_count() const;
  /// Whether this rank owns an entry. In a shared map, the owner of an id is its first entry on its lowest
  /// rank.
  [[nodiscard]] bool owns(std::int64_t entry) const;
  /// The id of each entry. Empty for a map from lists.
  [[nodiscard]] std::span<const std::int64_t> ids() const;

  /// This rank's entries, and a line for each of its neighbours. Involves no other rank.
  [[nodiscard]] std::string describe() const;

  /// Whether this stands for a map.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  friend struct detail::Access;
  static constexpr const char* type_name = "IndexMap";
  std::shared_ptr<const detail::IndexMapState> state_;
};

}  // namespace haloport
