! A program that starts MPI itself, and hands in both kinds of communicator.
module with_f08
  use mpi_f08
  use checks
  implicit none
  private
  public :: adopt_backwards

contains

  subroutine adopt_backwards()
    type(MPI_Comm) :: backwards
    type(haloport_comm) :: comm
    integer :: rank
    call MPI_Comm_split(MPI_COMM_WORLD, 0, -me, backwards)
    call haloport_comm_from_mpi(backwards, comm)
    call MPI_Comm_free(backwards)
    call haloport_comm_mpi(comm, backwards)
    call MPI_Comm_rank(backwards, rank)
    call expect(all([rank, haloport_comm_rank(comm)] == ranks - 1 - me), 'the order of an mpi_f08 communicator')
    call haloport_comm_free(comm)
  end subroutine
end module

program own_mpi
  use mpi
  use checks
  use with_f08
  implicit none
  integer :: handle, rank, error

  call haloport_comm_from_mpi(MPI_COMM_WORLD, world, stat, message)
  call refused('MPI has not been started')
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call haloport_comm_from_mpi(MPI_COMM_NULL, world, stat, message)
  call refused('MPI_COMM_NULL')
  call haloport_comm_from_mpi(MPI_COMM_WORLD, world)
  call haloport_comm_mpi(world, handle)
  call MPI_Comm_rank(handle, rank, error)
  call expect(all([rank, haloport_comm_rank(world)] == me), 'the order of an integer communicator')
  call adopt_backwards()
  call MPI_Finalize(error)
  call haloport_comm_free(world)
  if (me == 0) print '(a)', 'both kinds passed'
end program
