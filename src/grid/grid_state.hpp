// The state behind a ProcessGrid and a Grid.
#pragma once

#include "core/access.hpp"
#include "grid/decomposition.hpp"
#include "grid/rank_map.hpp"
#include "transport/edge.hpp"

#include <haloport/grid.hpp>
#include <haloport/process_grid.hpp>

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace haloport::detail {

/// Channels pair up by direction and by the order in which they are made.
struct ChannelPairing {
  struct End {
    std::unique_ptr<transport::Edge> edge;
    std::size_t bytes = 0;
  };
  std::map<std::pair<int, bool>, std::uint32_t> made;     ///< counts, by direction and whether they send
  std::map<std::pair<int, std::uint64_t>, End> unpaired;  ///< channels to this rank, by direction and number
};

/// For a process grid without `reorder`: what is needed to estimate how much reordering would save.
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
  mutable ChannelPairing channels{};

  /// The rank `sign` times `step` places along an axis; `no_rank` beyond a wall.
  [[nodiscard]] int neighbour(int axis, std::int64_t step, int sign) const;
};

struct GridState {
  ProcessGrid processes;
  Decomposition decomposition;
  Box owned;
  std::uint64_t fingerprint = 0;  ///< equal for grids that give every rank the same cells and neighbours
};

/// Every rank of `comm` must call it, in the same order, but it does not communicate.
ProcessGrid make_process_grid(const Comm& comm, std::shared_ptr<const RankMap> map, bool may_reorder = false,
                              std::optional<Unplaced> unplaced = {});

/// A sentence on what `reorder` would save; empty if nothing. Runs the placement search, on this rank only.
std::string saving_text(const ProcessGrid& processes);

/// One line that tells grids apart, for messages.
std::string grid_text(const Grid& grid);

/// The number of axes: the first length that is not 0, or 1 if a spec has only bare values.
int count_axes(std::initializer_list<int> lengths);

}  // namespace haloport::detail
