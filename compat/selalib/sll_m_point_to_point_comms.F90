!> SeLaLib's ports, on Haloport's. This file replaces the one of the same name; link Haloport's Fortran module.
!! Ports count from 1. Misuse ends the job with a message.
module sll_m_point_to_point_comms
  use, intrinsic :: iso_fortran_env, only: real64
  use sll_m_collective, only: sll_t_collective_t
  use haloport
  implicit none
  private
  public :: sll_f_new_comm_real64, sll_s_create_comm_real64_ring, sll_s_configure_comm_real64_torus_2d
  public :: sll_f_get_buffer, sll_s_comm_send_real64, sll_s_comm_receive_real64, sll_s_view_port
  public :: sll_s_delete_comm_real64

  type :: unwired_buffer
    real(real64), pointer :: data(:) => null()
  end type

  type, public :: sll_t_p2p_comm_real64
    integer :: num_ports = 0
    integer :: comm_size = 0
    integer :: rank = 0
    integer :: buffer_size = 0
    type(sll_t_collective_t), pointer :: collective => null()
    type(haloport_comm), private :: ranks
    type(haloport_ports), private :: ports
    ! The buffers can be filled before the ports are wired.
    type(unwired_buffer), allocatable, private :: unwired(:)
  end type

contains

  !> Ports that are present, but lead nowhere yet. Collective.
  function sll_f_new_comm_real64(collective, num_ports, buffer_size) result(comm)
    type(sll_t_collective_t), pointer :: collective
    integer, intent(in) :: num_ports, buffer_size
    type(sll_t_p2p_comm_real64), pointer :: comm
    integer :: port
    if (.not. associated(collective)) call fail('sll_f_new_comm_real64: the collective is null; boot it first')
    if (num_ports < 0 .or. buffer_size < 0) call fail('sll_f_new_comm_real64: num_ports or buffer_size is negative')
    allocate (comm)
    call haloport_comm_from_mpi(collective%comm, comm%ranks)
    comm%collective => collective
    comm%num_ports = num_ports
    comm%buffer_size = buffer_size
    comm%comm_size = haloport_comm_size(comm%ranks)
    comm%rank = haloport_comm_rank(comm%ranks)
    allocate (comm%unwired(num_ports))
    do port = 1, num_ports
      allocate (comm%unwired(port)%data(buffer_size), source=0.0_real64)
    end do
  end function

  !> Port 1 leads to rank - 1, and port 2 to rank + 1. Collective.
  subroutine sll_s_create_comm_real64_ring(comm)
    type(sll_t_p2p_comm_real64), pointer :: comm
    call check_comm(comm, 'sll_s_create_comm_real64_ring')
    call wire(comm, 'sll_s_create_comm_real64_ring', [haloport_wire(modulo(comm%rank - 1, comm%comm_size), 2), &
                                                      haloport_wire(modulo(comm%rank + 1, comm%comm_size), 1)])
  end subroutine

  !> Ports 1 to 4 lead to -x, +x, -y and +y, where rank = i + nprocx*j. Collective.
  subroutine sll_s_configure_comm_real64_torus_2d(comm, nprocx, nprocy)
    type(sll_t_p2p_comm_real64), pointer :: comm
    integer, intent(in) :: nprocx, nprocy
    character(*), parameter :: name = 'sll_s_configure_comm_real64_torus_2d'
    character(200) :: text
    call check_comm(comm, name)
    if (min(nprocx, nprocy) < 1 .or. real(nprocx, real64)*nprocy /= comm%comm_size) then
      write (text, '(a, i0, a, i0, a, i0, a)') ': a torus of ', nprocx, ' x ', nprocy, ' does not fit the ', &
        comm%comm_size, ' ranks of the collective; give extents with that product'
      call fail(name//text)
    end if
    call wire(comm, name, [haloport_wire(beside(-1, 0), 2), haloport_wire(beside(1, 0), 1), &
                           haloport_wire(beside(0, -1), 4), haloport_wire(beside(0, 1), 3)])
  contains
    integer function beside(di, dj)
      integer, intent(in) :: di, dj
      beside = modulo(mod(comm%rank, nprocx) + di, nprocx) + nprocx*modulo(comm%rank/nprocx + dj, nprocy)
    end function
  end subroutine

  !> The whole buffer; null while the port is absent.
  function sll_f_get_buffer(comm, port) result(buffer)
    type(sll_t_p2p_comm_real64), pointer :: comm
    integer, intent(in) :: port
    real(real64), pointer :: buffer(:)
    call check_port(comm, port, 'sll_f_get_buffer')
    buffer => comm%unwired(port)%data
    if (associated(buffer)) return
    if (haloport_ports_present(comm%ports, port)) call haloport_ports_buffer(comm%ports, port, buffer)
  end function

  !> Gives the buffer away with its first `size` elements, and returns at once.
  subroutine sll_s_comm_send_real64(comm, port, size)
    type(sll_t_p2p_comm_real64), pointer :: comm
    integer, intent(in) :: port, size
    call check_wired(comm, port, 'sll_s_comm_send_real64')
    call take_unwired(comm, port)
    call haloport_ports_send(comm%ports, port, size)
  end subroutine

  !> Waits for the peer's buffer, and tells how many elements it sent.
  subroutine sll_s_comm_receive_real64(comm, port, count)
    type(sll_t_p2p_comm_real64), pointer :: comm
    integer, intent(in) :: port
    integer, intent(out) :: count
    real(real64), pointer :: received(:)
    call check_wired(comm, port, 'sll_s_comm_receive_real64')
    call haloport_ports_receive(comm%ports, port, received)
    count = size(received)
  end subroutine

  !> Prints the port's state.
  subroutine sll_s_view_port(comm, port)
    type(sll_t_p2p_comm_real64), pointer :: comm
    integer, intent(in) :: port
    type(haloport_wire) :: peer
    call check_port(comm, port, 'sll_s_view_port')
    if (port > haloport_ports_size(comm%ports)) then
      print '(2(a, i0), a)', 'port ', port, ' of rank ', comm%rank, ': not wired'
    else
      peer = haloport_ports_peer(comm%ports, port)
      print '(4(a, i0), 3a, i0)', 'port ', port, ' of rank ', comm%rank, ' to port ', peer%port, ' of rank ', peer%rank, &
        ': ', trim(merge('present', 'absent ', haloport_ports_present(comm%ports, port))), ', capacity ', comm%buffer_size
    end if
  end subroutine

  !> Never waits, and leaves nothing that could take a later message.
  subroutine sll_s_delete_comm_real64(comm)
    type(sll_t_p2p_comm_real64), pointer :: comm
    integer :: port
    call check_comm(comm, 'sll_s_delete_comm_real64')
    do port = 1, comm%num_ports
      if (associated(comm%unwired(port)%data)) deallocate (comm%unwired(port)%data)
    end do
    call haloport_ports_free(comm%ports)
    call haloport_comm_free(comm%ranks)
    deallocate (comm)
  end subroutine

  subroutine wire(comm, name, wires)
    type(sll_t_p2p_comm_real64), intent(inout) :: comm
    character(*), intent(in) :: name
    type(haloport_wire), intent(in) :: wires(:)
    character(200) :: text
    if (haloport_ports_size(comm%ports) > 0) call fail(name//': the ports are wired already; make a new comm')
    if (comm%num_ports < size(wires)) then
      write (text, '(2(a, i0), a)') ': it needs ', size(wires), ' ports, but num_ports is ', comm%num_ports, '; make more'
      call fail(name//text)
    end if
    call haloport_ports_create(comm%ranks, haloport_float64, comm%buffer_size, wires, comm%ports)
  end subroutine

  ! Before the first send, so that a pointer from before the wiring stays good as long as any other.
  subroutine take_unwired(comm, port)
    type(sll_t_p2p_comm_real64), intent(inout) :: comm
    integer, intent(in) :: port
    real(real64), pointer :: buffer(:)
    if (.not. associated(comm%unwired(port)%data)) return
    call haloport_ports_buffer(comm%ports, port, buffer)
    buffer = comm%unwired(port)%data
    deallocate (comm%unwired(port)%data)
  end subroutine

  subroutine check_comm(comm, name)
    type(sll_t_p2p_comm_real64), pointer :: comm
    character(*), intent(in) :: name
    if (.not. associated(comm)) call fail(name//': the comm is null; make one with sll_f_new_comm_real64')
  end subroutine

  subroutine check_port(comm, port, name)
    type(sll_t_p2p_comm_real64), pointer :: comm
    integer, intent(in) :: port
    character(*), intent(in) :: name
    character(100) :: text
    call check_comm(comm, name)
    if (port >= 1 .and. port <= comm%num_ports) return
    write (text, '(2(a, i0))') ': there is no port ', port, '; give 1 to ', comm%num_ports
    call fail(name//text)
  end subroutine

  subroutine check_wired(comm, port, name)
    type(sll_t_p2p_comm_real64), pointer :: comm
    integer, intent(in) :: port
    character(*), intent(in) :: name
    call check_port(comm, port, name)
    if (port > haloport_ports_size(comm%ports)) call fail(name//': the port leads nowhere; make a ring or a torus first')
  end subroutine

  subroutine fail(message)
    character(*), intent(in) :: message
    call haloport_comm_abort(haloport_comm(), message)
  end subroutine
end module
