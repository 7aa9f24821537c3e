/// \file
#pragma once

#include <haloport/config.hpp>

#include <string_view>

namespace haloport {

/// Stands for the neighbour beyond a wall.
inline constexpr int no_rank = -1;

/// How data travels between two ranks.
enum class Route {
  self,           ///< within one rank
  shared_memory,  ///< buffers trade owners on one node
  mpi,            ///< MPI messages
};

/// "self", "shared memory" or "MPI".
HALOPORT_API std::string_view to_string(Route route) noexcept;

}  // namespace haloport
