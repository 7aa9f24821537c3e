! A host code of SeLaLib's kind. Usage: selalib_host [a mistake]
program selalib_host
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi
  use sll_m_collective
  use sll_m_point_to_point_comms
  implicit none
  type(sll_t_collective_t), pointer :: world
  type(sll_t_p2p_comm_real64), pointer :: comm
  real(real64), pointer :: buffer(:), early(:)
  character(20) :: mistake
  integer :: me, ranks, nx, port, count, error, token

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, me, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  allocate (world, source=sll_t_collective_t(MPI_COMM_WORLD))
  call get_command_argument(1, mistake)

  ! Filled before the wiring, with counts that differ, and then echoed.
  comm => sll_f_new_comm_real64(world, 2, 5)
  early => sll_f_get_buffer(comm, 2)
  call sll_s_create_comm_real64_ring(comm)
  early = me + [0.1_real64, 0.2_real64, 0.3_real64, 0.4_real64, 0.5_real64]
  if (mistake == 'too_many') call sll_s_comm_send_real64(comm, 2, 6)
  call sll_s_comm_send_real64(comm, 2, 3)
  if (mistake == 'twice') call sll_s_comm_send_real64(comm, 2, 3)
  call sll_s_comm_send_real64(comm, 1, 0)
  call expect(.not. associated(sll_f_get_buffer(comm, 1)), 'no buffer while absent')
  if (me == 0) call sll_s_view_port(comm, 2)
  call sll_s_comm_receive_real64(comm, 2, count)
  call expect(count == 0, 'nothing from above')
  call sll_s_comm_receive_real64(comm, 1, count)
  buffer => sll_f_get_buffer(comm, 1)
  call expect(count == 3 .and. size(buffer) == 5 .and. buffer(3) == modulo(me - 1, ranks) + 0.3_real64, 'three from below')
  call sll_s_comm_send_real64(comm, 1, 2)
  call sll_s_comm_send_real64(comm, 2, 0)
  call sll_s_comm_receive_real64(comm, 2, count)
  buffer => sll_f_get_buffer(comm, 2)
  call expect(count == 2 .and. buffer(2) == me + 0.2_real64, 'the echo')

  ! Deleted with a port absent. No receive is left that could take the host's own message.
  call sll_s_delete_comm_real64(comm)
  call expect(.not. associated(comm), 'a null comm')
  token = me
  call MPI_Sendrecv_replace(token, 1, MPI_INTEGER, mod(me + 1, ranks), 0, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &
                            MPI_STATUS_IGNORE, error)
  call expect(token == modulo(me - 1, ranks), "the host's own message")

  do nx = 1, ranks
    if (mod(ranks, nx) /= 0) cycle
    comm => sll_f_new_comm_real64(world, 300, 2)
    call sll_s_configure_comm_real64_torus_2d(comm, nx, ranks/nx + merge(1, 0, mistake == 'torus'))
    do port = 1, 4
      buffer => sll_f_get_buffer(comm, port)
      buffer = [me, port]
      call sll_s_comm_send_real64(comm, port, 2)
    end do
    do port = 4, 1, -1
      call sll_s_comm_receive_real64(comm, port, count)
      buffer => sll_f_get_buffer(comm, port)
      call expect(all(buffer == [neighbour(port), port + merge(1, -1, mod(port, 2) == 1)]), 'the torus')
    end do
    call sll_s_delete_comm_real64(comm)
  end do
  call MPI_Finalize(error)
  if (me == 0) print '(a)', 'the host passed'

contains

  integer function neighbour(side)
    integer, intent(in) :: side
    integer, parameter :: di(4) = [-1, 1, 0, 0], dj(4) = [0, 0, -1, 1]
    neighbour = modulo(mod(me, nx) + di(side), nx) + nx*modulo(me/nx + dj(side), ranks/nx)
  end function

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop 'expected '//what
  end subroutine
end program
