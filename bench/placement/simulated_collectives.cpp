// SimGrid's non-blocking collectives send a message between every two ranks, which is slow to simulate.
// Only the set-up uses them, so the blocking ones stand in, through MPI's profiling interface.
#include <mpi.h>

namespace {

int finished(MPI_Request* request, int status) {
  *request = MPI_REQUEST_NULL;
  return status;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names
int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request) { return finished(request, MPI_Barrier(comm)); }

int MPI_Ibcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm, MPI_Request* request) {
  return finished(request, MPI_Bcast(data, count, type, root, comm));
}

int MPI_Iallreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request* request) {
  return finished(request, MPI_Allreduce(in, out, count, type, op, comm));
}

int MPI_Iallgather(const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count,
                   MPI_Datatype out_type, MPI_Comm comm, MPI_Request* request) {
  return finished(request, MPI_Allgather(in, in_count, in_type, out, out_count, out_type, comm));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
