// Includes mpi.h, if this copy has MPI, and refuses one whose handles are of another kind.
#ifndef HALOPORT_SAME_MPI_H
#define HALOPORT_SAME_MPI_H

#include <haloport/build.h>

#if HALOPORT_MPI
#include <mpi.h>

#if HALOPORT_OPEN_MPI && !defined(OPEN_MPI)
#error \
    "This Haloport was built with Open MPI, but mpi.h is another MPI's: use Open MPI's compiler, or rebuild"
#elif !HALOPORT_OPEN_MPI && defined(OPEN_MPI)
#error \
    "This Haloport was not built with Open MPI, but mpi.h is Open MPI's: use its MPI's compiler, or rebuild"
#endif
#endif

#endif
