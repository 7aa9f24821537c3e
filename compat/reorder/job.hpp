// What MPI_Init learns about the job, so that later calls need no other rank.
#pragma once

#include <haloport/same_mpi.h>
#include <haloport/machine.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace haloport::reorder {

/// A job waits for each search, so it gets the effort that Haloport's own grids take.
inline constexpr double search_effort = 0.1;

struct Job {
  Machine machine;            ///< world ranks take its first slots in launch order
  int size = 0;               ///< of the world
  int rank = 0;               ///< this process's
  bool report = false;        ///< HALOPORT_REPORT
  std::uint64_t shuffle = 0;  ///< HALOPORT_SHUFFLE
};

/// Finds the job once, or ends it with the cause. Collective over the world.
void survey() noexcept;

/// Null unless MPI was started through this library.
const Job* surveyed() noexcept;

/// Why `surveyed()` is null, and the remedy.
inline constexpr const char* not_surveyed =
    "the MPI_Init of libhaloport_reorder has not run; call MPI_Init first, and link or preload this library "
    "before MPI and before any tool that wraps MPI_Init";

/// 0, 1, and so on.
std::vector<int> first_ranks(int count);

/// The numbers in `to` of some ranks of `from`, or MPI_UNDEFINED.
std::vector<int> translated(MPI_Comm from, std::span<const int> ranks, MPI_Comm to);

}  // namespace haloport::reorder
