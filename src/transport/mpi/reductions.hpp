#pragma once

#include "core/reducer.hpp"

#include <mpi.h>

namespace haloport::transport {

struct MpiReduction {
  MPI_Datatype type;
  MPI_Op op;
};

/// MPI's predefined operation where that matches `reducer.combine`; otherwise a user operation that calls it.
MpiReduction mpi_reduction(const detail::Reducer& reducer);

/// For when MPI ends. Needs `control_lock()`.
void free_custom_reductions();

}  // namespace haloport::transport
