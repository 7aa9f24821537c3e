/** \file
 * Blue Gene's torus and pset functions. Link `haloport::reorder`, or `-lhaloport_reorder` before MPI.
 *
 * A place is a node's coordinates x, y and z, and a slot t. Axes that the machine lacks have one node, and on
 * a cluster x is the node's number.
 */
#ifndef HALOPORT_MPIX_H
#define HALOPORT_MPIX_H

#include <haloport/same_mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The world rank at a place; `(unsigned)-1` if none runs there. Not collective. */
unsigned MPIX_torus2rank(unsigned x, unsigned y, unsigned z, unsigned t);
/** The same as a rank of `comm`; `MPI_UNDEFINED` for a process that is no member. Not collective. */
unsigned MPIX_Comm_torus2rank(MPI_Comm comm, unsigned x, unsigned y, unsigned z, unsigned t);

/** The place of a world rank. Not collective. */
void MPIX_rank2torus(unsigned rank, unsigned* x, unsigned* y, unsigned* z, unsigned* t);
/** The place of a rank of `comm`. Not collective. */
void MPIX_Comm_rank2torus(MPI_Comm comm, unsigned rank, unsigned* x, unsigned* y, unsigned* z, unsigned* t);

/** A Cartesian communicator with axes (t, z, y, x), in which a rank's coordinates are its place. Returns
 * `MPI_ERR_TOPOLOGY` unless the job fills the machine's box. Collective over the world. */
int MPIX_Cart_comm_create(MPI_Comm* comm);
/** The ranks of this rank's pset, in order of their nodes and then slots. Collective over the world. */
int MPIX_Pset_same_comm_create(MPI_Comm* comm);
/** The ranks that have this rank's number in their pset, in order of psets. Collective over the world. */
int MPIX_Pset_diff_comm_create(MPI_Comm* comm);

/* Weak aliases of the above. */
unsigned PMI_torus2rank(unsigned x, unsigned y, unsigned z, unsigned t);
unsigned PMI_Comm_torus2rank(MPI_Comm comm, unsigned x, unsigned y, unsigned z, unsigned t);
void PMI_rank2torus(unsigned rank, unsigned* x, unsigned* y, unsigned* z, unsigned* t);
void PMI_Comm_rank2torus(MPI_Comm comm, unsigned rank, unsigned* x, unsigned* y, unsigned* z, unsigned* t);
int PMI_Cart_comm_create(MPI_Comm* comm);
int PMI_Pset_same_comm_create(MPI_Comm* comm);
int PMI_Pset_diff_comm_create(MPI_Comm* comm);

#ifdef __cplusplus
}
#endif

#endif
