// Keeps what MPI still needs after its owner is gone, and lets go of all of it when MPI ends.
#pragma once

#include "transport/wait.hpp"

#include <mpi.h>

#include <chrono>
#include <memory>
#include <mutex>

namespace haloport::transport {

class ConnectionManager;

/// Guards the opening and closing of edges, on all groups. Sending and receiving take no lock.
[[nodiscard]] std::unique_lock<std::recursive_mutex> control_lock();

/// A switchboard that takes over these communicators. Collective.
std::shared_ptr<ConnectionManager> open_connection_manager(MPI_Comm own, MPI_Comm users, Describe what);
/// Closes the switchboards that have no user, and ends those that nothing is left in flight on. Needs
/// `control_lock()`.
void retire_unused_managers();

/// How long a rank that an exception has struck waits for others, who may never come.
inline constexpr std::chrono::seconds grace(2);

/// After an exception: `MPI_Finalize` gives what is in flight only the time of grace.
void hurry_finalize();

/// For a destructor that knows the job to be lost, while the user's handler has yet to print. The job ends at
/// this rank's next long wait, or when MPI does.
void abort_at_next_wait(const char* reason) noexcept;
void abort_if_requested();

/// Whether `MPI_Finalize` has closed every switchboard.
bool mpi_has_ended() noexcept;

[[noreturn]] void refuse_after_finalize();

}  // namespace haloport::transport
