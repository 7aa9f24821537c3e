#include <mpi.h>
#include <mpix.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  unsigned x, y, z, t;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPIX_rank2torus((unsigned)rank, &x, &y, &z, &t);
  printf("rank %d is at %u %u %u %u\n", rank, x, y, z, t);
  return MPI_Finalize();
}
