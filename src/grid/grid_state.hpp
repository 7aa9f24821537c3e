// What a ProcessGrid and a Grid stand for.
#pragma once

#include "core/access.hpp"
#include "grid/decomposition.hpp"
#include "grid/rank_map.hpp"

#include <haloport/grid.hpp>
#include <haloport/process_grid.hpp>

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace haloport::detail {

/// What pairs this rank's channels with those of its neighbours.
struct ChannelLedger {
  struct Block {
    std::shared_ptr<std::byte> block;
    std::size_t bytes = 0;
  };
  std::map<std::pair<int, bool>, std::uint32_t> made;  ///< by direction, and whether they send
  std::map<std::pair<int, std::uint64_t>, Block>
      unpaired;  ///< of channels within this rank, by direction and number
};

/// What a process grid that kept its order would have been placed by.
struct Unplaced {
  Machine machine;
  PlacementSpec spec;
};

struct ProcessGridState {
  Comm comm;
  std::shared_ptr<const RankMap> map;
  Index coords;
  std::uint32_t serial = 0;  ///< among the process grids on `comm`
  bool may_reorder = false;  ///< whether it was allowed to renumber its ranks
  std::optional<Unplaced> unplaced{};
  mutable std::map<unsigned, Comm> sub_grids{};  ///< by a bit for each axis
  mutable ChannelLedger channels{};

  /// The rank `sign` times `step` places along an axis; `no_rank` beyond a wall.
  [[nodiscard]] int neighbour(int axis, std::int64_t step, int sign) const;
};

struct GridState {
  ProcessGrid processes;
  Decomposition decomposition;
  Box owned;
  std::uint64_t fingerprint = 0;  ///< equal for grids that give every rank the same cells and neighbours
};

/// Every rank of `comm` calls it, in the same order, but none waits.
ProcessGrid make_process_grid(const Comm& comm, std::shared_ptr<const RankMap> map, bool may_reorder = false,
                              std::optional<Unplaced> unplaced = {});

/// What `reorder` would save, as a sentence; empty if nothing. It runs the search, and involves no other
/// rank.
std::string saving_text(const ProcessGrid& processes);

/// One line that tells grids apart, for messages.
std::string grid_text(const Grid& grid);

/// The length of the first list of a spec that has one. Bare values alone make one axis.
int count_axes(std::initializer_list<int> lengths);

}  // namespace haloport::detail
