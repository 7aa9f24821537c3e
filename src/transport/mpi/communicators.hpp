// Freeing MPI's communicators. MPI_Comm_free is collective and may synchronise, but ranks destroy a group at
// different times. So its communicators are kept here until a later collective call finds them unused on all
// members.
#pragma once

#include "transport/wait.hpp"

#include <mpi.h>

#include <cstdint>

namespace haloport::transport {

/// The communicators of one group.
struct Communicators {
  MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm users = MPI_COMM_NULL;  ///< the duplicate for the user's own messages, if there is one
  std::int64_t id = 0;             ///< the same on all members, and no other group's
};

/// A new value for `Communicators::id`. Collective.
std::int64_t agree_on_id(MPI_Comm comm, Describe what);

/// Records that this rank no longer uses them. Needs `control_lock()`.
void mark_unused(const Communicators& communicators);

/// Waits for all ranks of `comm`. Frees the communicators that lie within it and are unused on all members.
/// Collective.
void free_unused_communicators(MPI_Comm comm, Describe what);

/// For when MPI ends, and every rank has marked all of its communicators. Needs `control_lock()`.
void free_all_communicators();

}  // namespace haloport::transport
