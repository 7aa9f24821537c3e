!> Ports, whose buffers trade owners. Both ends of an edge send once a round.
module haloport_port_sets
  use haloport_internal
  use haloport_comms
  use haloport_grids
  implicit none
  private
  public :: haloport_ports_create, haloport_ports_ring, haloport_ports_fan, haloport_ports_torus, haloport_ports_free
  public :: haloport_ports_size, haloport_ports_peer, haloport_ports_present, haloport_ports_send
  public :: haloport_ports_test, haloport_ports_wait_any, haloport_ports_describe

  !> A rank's ports, all of one `element` type, such as `haloport_float64`, and one capacity.
  type, public :: haloport_ports
    type(c_ptr) :: handle = c_null_ptr
    integer :: element = 0, capacity = 0, count = 0
  end type

  !> Where a port leads: to a port of some rank, which must lead back, or to `haloport_no_rank`.
  type, public :: haloport_wire
    integer :: rank = haloport_no_rank, port = 1
  end type

  type, bind(C) :: c_wire
    integer(c_int) :: rank = haloport_no_rank, port = 0
  end type

contains

  subroutine note(ports, element, capacity)
    type(haloport_ports), intent(inout) :: ports
    integer, intent(in) :: element, capacity
    integer(c_int) :: count(1)
    if (.not. c_associated(ports%handle)) return
    call check(c_ports_size(ports%handle, count))
    ports = haloport_ports(ports%handle, element, capacity, count(1))
  end subroutine

  !> Any graph: port p of this rank leads to `wires(p)`. Collective.
  subroutine haloport_ports_create(comm, element, capacity, wires, ports, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    integer, intent(in) :: element, capacity
    type(haloport_wire), intent(in) :: wires(:)
    type(haloport_ports), intent(out) :: ports
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_wire), target :: list(size(wires) + 1)
    integer :: port
    do port = 1, size(wires)
      list(port) = c_wire(narrow(wires(port)%rank), narrow(wires(port)%port - 1))
    end do
    call check(c_ports_create(comm%handle, narrow(element), int(capacity, i8), size(wires, kind=c_int), list(1), &
                              ports%handle), stat, errmsg)
    call note(ports, element, capacity)
  end subroutine

  !> Port 1 leads to rank - 1 and port 2 to rank + 1, wrapping round. Collective.
  subroutine haloport_ports_ring(comm, element, capacity, ports, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    integer, intent(in) :: element, capacity
    type(haloport_ports), intent(out) :: ports
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_ports_ring(comm%handle, narrow(element), int(capacity, i8), ports%handle), stat, errmsg)
    call note(ports, element, capacity)
  end subroutine

  !> The root has a port for each other rank, in rank order; each of those has one. Collective.
  subroutine haloport_ports_fan(comm, element, capacity, ports, root, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    integer, intent(in) :: element, capacity
    type(haloport_ports), intent(out) :: ports
    integer, intent(in), optional :: root
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_ports_fan(comm%handle, narrow(element), int(capacity, i8), given_or(root, 0), ports%handle), &
               stat, errmsg)
    call note(ports, element, capacity)
  end subroutine

  !> Port `2 * axis - 1` leads to the low neighbour and the next to the high one, wrapping round. Collective.
  subroutine haloport_ports_torus(processes, element, capacity, ports, stat, errmsg)
    type(haloport_process_grid), intent(in) :: processes
    integer, intent(in) :: element, capacity
    type(haloport_ports), intent(out) :: ports
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_ports_torus(processes%handle, narrow(element), int(capacity, i8), ports%handle), stat, errmsg)
    call note(ports, element, capacity)
  end subroutine

  !> Never waits, and takes an empty handle. What was made from it lives on.
  subroutine haloport_ports_free(ports)
    type(haloport_ports), intent(inout) :: ports
    call c_ports_free(ports%handle)
    ports = haloport_ports()
  end subroutine

  !> The number of ports on this rank.
  integer function haloport_ports_size(ports)
    type(haloport_ports), intent(in) :: ports
    haloport_ports_size = ports%count
  end function

  !> The other end.
  type(haloport_wire) function haloport_ports_peer(ports, port, stat, errmsg) result(peer)
    type(haloport_ports), intent(in) :: ports
    integer, intent(in) :: port
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_wire) :: found
    if (no_such('haloport_ports_peer', 'port', port, ports%count, stat, errmsg)) return
    call check(c_ports_peer(ports%handle, int(port - 1, c_int), found), stat, errmsg)
    peer = haloport_wire(found%rank, found%port + 1)
  end function

  !> Whether the buffer is here.
  logical function haloport_ports_present(ports, port, stat, errmsg) result(here)
    type(haloport_ports), intent(in) :: ports
    integer, intent(in) :: port
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: answer(1)
    answer = 0
    if (.not. no_such('haloport_ports_present', 'port', port, ports%count, stat, errmsg)) &
      call check(c_ports_present(ports%handle, int(port - 1, c_int), answer), stat, errmsg)
    here = answer(1) /= 0
  end function

  !> Gives the buffer away with its first `count` elements, and returns at once. Pointers into it are dead.
  subroutine haloport_ports_send(ports, port, count, stat, errmsg)
    type(haloport_ports), intent(in) :: ports
    integer, intent(in) :: port, count
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (no_such('haloport_ports_send', 'port', port, ports%count, stat, errmsg)) return
    call check(c_ports_send(ports%handle, int(port - 1, c_int), int(count, i8)), stat, errmsg)
  end subroutine

  !> Whether receiving would return without waiting.
  subroutine haloport_ports_test(ports, port, done, stat, errmsg)
    type(haloport_ports), intent(in) :: ports
    integer, intent(in) :: port
    logical, intent(out) :: done
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: answer(1)
    answer = 0
    if (.not. no_such('haloport_ports_test', 'port', port, ports%count, stat, errmsg)) &
      call check(c_ports_test(ports%handle, int(port - 1, c_int), answer), stat, errmsg)
    done = answer(1) /= 0
  end subroutine

  !> Waits until some absent port can receive at once, and gives its number. Ports take turns.
  subroutine haloport_ports_wait_any(ports, port, stat, errmsg)
    type(haloport_ports), intent(in) :: ports
    integer, intent(out) :: port
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: found(1)
    found = -1
    call check(c_ports_wait_any(ports%handle, found), stat, errmsg)
    port = found(1) + 1
  end subroutine

  !> A port's state in one line. The text counts from 0.
  function haloport_ports_describe(ports, port, stat, errmsg) result(text)
    type(haloport_ports), intent(in) :: ports
    integer, intent(in) :: port
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: text
    type(c_ptr) :: lent
    lent = c_null_ptr
    if (.not. no_such('haloport_ports_describe', 'port', port, ports%count, stat, errmsg)) &
      call check(c_ports_describe(ports%handle, int(port - 1, c_int), lent), stat, errmsg)
    allocate (text, source=from_c(lent))
  end function
end module
