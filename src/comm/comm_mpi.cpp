// The members of Comm that exist only in a build with MPI.
#include "comm/comm_state.hpp"
#include "transport/mpi/adopt.hpp"

namespace haloport {

Comm::Comm(MPI_Comm comm) : Comm(detail::make_comm(transport::adopt(comm))) {}

Comm Comm::from_fortran(MPI_Fint comm) { return Comm(transport::from_fortran(comm)); }

MPI_Comm Comm::mpi() const {
  detail::open_line(detail::Access::state(*this), "Comm::mpi");
  return transport::users_communicator(*state_->group);
}

}  // namespace haloport
