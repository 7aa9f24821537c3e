// Groups from MPI communicators, and back.
#pragma once

#include "transport/group.hpp"

#include <mpi.h>

#include <memory>

namespace haloport::transport {

/// A group on its own duplicate of `comm`. Collective.
std::unique_ptr<Group> adopt(MPI_Comm comm);

/// The duplicate on which users may talk.
MPI_Comm users_communicator(const Group& group);

/// Throws where converting would end the job.
MPI_Comm from_fortran(MPI_Fint handle);

}  // namespace haloport::transport
