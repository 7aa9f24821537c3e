// What a ProcessGrid and a Grid stand for.
#pragma once

#include "core/access.hpp"
#include "grid/decomposition.hpp"
#include "grid/rank_map.hpp"

#include <haloport/grid.hpp>
#include <haloport/process_grid.hpp>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string_view>

namespace haloport::detail {

struct ProcessGridState {
  Comm comm;
  std::shared_ptr<const RankMap> map;
};

struct GridState {
  ProcessGrid processes;
  Decomposition decomposition;
  Box owned;
  std::uint64_t fingerprint = 0;  ///< equal for grids that give every rank the same cells and neighbours
};

ProcessGrid make_process_grid(const Comm& comm, std::shared_ptr<const RankMap> map);

/// The length of the first list of a spec that has one. Bare values alone make one axis.
int count_axes(std::initializer_list<int> lengths);

}  // namespace haloport::detail
