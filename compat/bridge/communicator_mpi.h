/// \file
/// What the rest of Bridge++ takes from this folder. It needs none of Haloport's headers.
#ifndef COMMUNICATOR_MPI_INCLUDED
#define COMMUNICATOR_MPI_INCLUDED

#include <mpi.h>

// Bridge++'s sources count on getting these from here.
#include <cstdarg>
#include <cstring>
#include <exception>

#include "Communicator/communicator.h"
#include "channel.h"

/// The way from `Communicator` to MPI.
class Communicator_impl {
 public:
  Communicator_impl() = delete;

  /// The ranks of `Communicator::self()`, for the caller's own MPI calls. The next `setup` replaces it; do
  /// not free it. Not collective.
  static MPI_Comm& world();
};

#endif
