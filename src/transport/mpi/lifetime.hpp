// Keeps what MPI still needs after its owner is destroyed, and frees all of it in MPI_Finalize.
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

/// Makes a ConnectionManager that owns these communicators. Collective.
std::shared_ptr<ConnectionManager> open_connection_manager(MPI_Comm own, MPI_Comm users, Describe what);
/// Closes the managers that have no user, and frees those with nothing in flight. Needs `control_lock()`.
void retire_unused_managers();

/// After an exception, how long a rank waits for the others, which may never arrive.
inline constexpr std::chrono::seconds grace_period(2);

/// Makes `MPI_Finalize` wait only `grace_period` for what is in flight. For use after an exception.
void limit_finalize_wait();

/// Aborts the job at this rank's next long wait, or in MPI_Finalize. For destructors during an exception,
/// where aborting at once would keep the user's handler from printing it.
void abort_at_next_wait(const char* reason) noexcept;
void abort_if_requested();

/// Whether `MPI_Finalize` has closed every ConnectionManager.
bool mpi_has_ended() noexcept;

[[noreturn]] void refuse_after_finalize();

}  // namespace haloport::transport
