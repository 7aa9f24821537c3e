// Keeps what MPI still needs after its owner is gone, and lets go of all of it when MPI ends.
#pragma once

#include <mpi.h>

#include <memory>
#include <mutex>

namespace haloport::transport {

class Switchboard;

/// Guards the opening and closing of edges, on all groups. Sending and receiving take no lock.
[[nodiscard]] std::unique_lock<std::recursive_mutex> control_lock();

/// A switchboard that takes over these communicators.
std::shared_ptr<Switchboard> open_switchboard(MPI_Comm own, MPI_Comm users);

/// Whether `MPI_Finalize` has closed every switchboard.
bool mpi_has_ended() noexcept;

[[noreturn]] void refuse_after_finalize();

}  // namespace haloport::transport
