program other_mpi
  use mpi
  use haloport
  implicit none
  type(haloport_comm) :: comm
  character(300) :: message
  integer :: error
  call MPI_Init(error)
  call haloport_comm_from_mpi(MPI_COMM_WORLD, comm, error, message)
  if (error /= haloport_ok) print '(a)', trim(message)
  call MPI_Finalize(error)
end program
