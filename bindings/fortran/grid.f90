!> Process grids, and cells divided among them.
module haloport_grids
  use haloport_internal
  use haloport_comms
  implicit none
  private
  public :: haloport_process_grid_create, haloport_process_grid_comm, haloport_process_grid_ranks
  public :: haloport_process_grid_periodic, haloport_process_grid_coords, haloport_process_grid_rank_at
  public :: haloport_process_grid_neighbour, haloport_process_grid_along, haloport_process_grid_describe
  public :: haloport_process_grid_free
  public :: haloport_grid_create, haloport_grid_create_on, haloport_grid_from_owned, haloport_grid_processes
  public :: haloport_grid_comm, haloport_grid_cells, haloport_grid_owned, haloport_grid_owner
  public :: haloport_grid_describe, haloport_grid_free, haloport_is_empty

  !> Ranks arranged on 1 to 8 axes.
  type, public :: haloport_process_grid
    type(c_ptr) :: handle = c_null_ptr
    integer :: axes = 0
    logical :: owned = .false.
  end type

  !> A box of cells, divided among the ranks of a process grid.
  type, public :: haloport_grid
    type(c_ptr) :: handle = c_null_ptr
    integer :: axes = 0
  end type

  !> Where one axis is cut: every rank's first cell, and then one past the last cell. Without any, evenly.
  type, public :: haloport_cuts
    integer, allocatable :: first(:)
  end type

  type, bind(C) :: c_process_grid_spec
    integer(c_size_t) :: size = 0
    integer(c_int) :: axes = 0, reorder = 0
    integer(i8) :: ranks(most) = 0
    integer(c_int) :: periodic(most) = 0, numbering = 0, traffic = 0, leave_out = 0, unused = 0
  end type

  type, bind(C) :: c_grid_spec
    integer(c_size_t) :: size = 0
    integer(c_int) :: axes = 0, reorder = 0
    integer(i8) :: cells(most) = 0, ranks(most) = 0
    integer(c_int) :: periodic(most) = 0
    type(c_ptr) :: cuts(most) = c_null_ptr
    integer(c_int) :: numbering = 0, traffic = 0, divide = 0, leave_out = 0
  end type

  type :: c_cuts
    integer(i8), allocatable :: first(:)
  end type

  !> Whether this rank was left out, or the handle has not been made or has been freed.
  interface haloport_is_empty
    module procedure no_comm, no_process_grid, no_grid
  end interface

contains

  pure logical function no_comm(handle)
    type(haloport_comm), intent(in) :: handle
    no_comm = .not. c_associated(handle%handle)
  end function

  pure logical function no_process_grid(handle)
    type(haloport_process_grid), intent(in) :: handle
    no_process_grid = handle%axes == 0
  end function

  pure logical function no_grid(handle)
    type(haloport_grid), intent(in) :: handle
    no_grid = handle%axes == 0
  end function

  !> Entries of `ranks` that are 0 are chosen. Ranks are numbered as by `MPI_Cart_create`, unless `numbering` is
  !! `haloport_column_major`. With `reorder` they are placed on the machine, and get new numbers. Collective.
  subroutine haloport_process_grid_create(comm, processes, ranks, periodic, reorder, numbering, traffic, leave_out, &
                                          stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    type(haloport_process_grid), intent(out) :: processes
    integer, intent(in) :: ranks(:)
    logical, intent(in), optional :: periodic(..), reorder, leave_out
    integer, intent(in), optional :: numbering, traffic
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    type(c_process_grid_spec) :: spec
    spec = c_process_grid_spec(c_sizeof(spec), axes_in('ranks', size(ranks), fault), flag(reorder, .false.), &
                               numbering=given_or(numbering, haloport_row_major), &
                               traffic=given_or(traffic, haloport_traffic_halo), leave_out=flag(leave_out, .false.))
    call take('ranks', ranks, spec%ranks(:spec%axes), fault)
    call take('periodic', periodic, spec%periodic(:spec%axes), fault)
    if (refused('haloport_process_grid_create', fault, stat, errmsg)) return
    call check(c_process_grid_create(comm%handle, spec, processes%handle), stat, errmsg)
    if (c_associated(processes%handle)) processes = haloport_process_grid(processes%handle, spec%axes, .true.)
  end subroutine

  !> The communicator to which every rank number here refers.
  type(haloport_comm) function haloport_process_grid_comm(processes) result(comm)
    type(haloport_process_grid), intent(in) :: processes
    call check(c_process_grid_comm(processes%handle, comm%handle))
  end function

  !> Ranks along each axis.
  function haloport_process_grid_ranks(processes) result(ranks)
    type(haloport_process_grid), intent(in) :: processes
    integer :: ranks(processes%axes)
    integer(i8) :: found(most)
    call check(c_process_grid_ranks(processes%handle, found))
    ranks = int(found(:size(ranks)))
  end function

  !> Which axes wrap round.
  function haloport_process_grid_periodic(processes) result(periodic)
    type(haloport_process_grid), intent(in) :: processes
    logical :: periodic(processes%axes)
    integer(c_int) :: found(most)
    call check(c_process_grid_periodic(processes%handle, found))
    periodic = found(:size(periodic)) /= 0
  end function

  !> A rank's coordinates, from 0. By default this rank's.
  function haloport_process_grid_coords(processes, rank, stat, errmsg) result(coords)
    type(haloport_process_grid), intent(in) :: processes
    integer, intent(in), optional :: rank
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: coords(processes%axes)
    integer(i8) :: found(most)
    found = -1
    if (present(rank)) then
      call check(c_process_grid_coords_of(processes%handle, narrow(rank), found), stat, errmsg)
    else
      call check(c_process_grid_coords(processes%handle, found), stat, errmsg)
    end if
    coords = int(found(:size(coords)))
  end function

  !> The rank at `coords`, wrapped on periodic axes; `haloport_no_rank` beyond a wall.
  integer function haloport_process_grid_rank_at(processes, coords, stat, errmsg) result(rank)
    type(haloport_process_grid), intent(in) :: processes
    integer, intent(in) :: coords(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    integer(i8) :: at(most)
    integer(c_int) :: found(1)
    found = haloport_no_rank
    call take('coords', coords, at(:processes%axes), fault)
    if (.not. refused('haloport_process_grid_rank_at', fault, stat, errmsg)) &
      call check(c_process_grid_rank_at(processes%handle, at, found), stat, errmsg)
    rank = found(1)
  end function

  !> The rank `step` places from this one along an axis; `haloport_no_rank` beyond a wall.
  integer function haloport_process_grid_neighbour(processes, axis, step, stat, errmsg) result(rank)
    type(haloport_process_grid), intent(in) :: processes
    integer, intent(in) :: axis, step
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: found(1)
    found = haloport_no_rank
    if (.not. no_such('haloport_process_grid_neighbour', 'axis', axis, processes%axes, stat, errmsg)) &
      call check(c_process_grid_neighbour(processes%handle, int(axis - 1, c_int), int(step, i8), found), stat, errmsg)
    rank = found(1)
  end function

  !> The ranks whose coordinates differ from this rank's only on `axes`. Not collective.
  type(haloport_comm) function haloport_process_grid_along(processes, axes, stat, errmsg) result(comm)
    type(haloport_process_grid), intent(in) :: processes
    integer, intent(in) :: axes(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    call check_numbers('axis', axes, processes%axes, fault)
    if (refused('haloport_process_grid_along', fault, stat, errmsg)) return
    call check(c_process_grid_along(processes%handle, size(axes, kind=c_int), int(axes - 1, c_int), comm%handle), &
               stat, errmsg)
  end function

  !> The grid's shape, this rank's place, and its routes. The text counts from 0.
  function haloport_process_grid_describe(processes) result(text)
    type(haloport_process_grid), intent(in) :: processes
    character(:), allocatable :: text
    type(c_ptr) :: lent
    call check(c_process_grid_describe(processes%handle, lent))
    allocate (text, source=from_c(lent))
  end function

  !> Never waits, and takes an empty handle. What was made from it lives on.
  subroutine haloport_process_grid_free(processes)
    type(haloport_process_grid), intent(inout) :: processes
    if (processes%owned) call c_process_grid_free(processes%handle)
    processes = haloport_process_grid()
  end subroutine

  subroutine take_cells(cells, cuts, spec, lists, fault)
    integer, intent(in) :: cells(:)
    type(haloport_cuts), intent(in), optional :: cuts(:)
    type(c_grid_spec), intent(inout) :: spec
    type(c_cuts), intent(out), target :: lists(most)
    character(:), allocatable, intent(inout) :: fault
    integer :: axis
    call take('cells', cells, spec%cells(:spec%axes), fault)
    if (.not. present(cuts)) return
    if (.not. fits('cuts', 1, size(cuts), int(spec%axes), fault)) return
    do axis = 1, spec%axes
      if (.not. allocated(cuts(axis)%first)) cycle
      allocate (lists(axis)%first, source=cuts(axis)%first - 1_i8)
      if (spec%ranks(axis) == 0) spec%ranks(axis) = size(lists(axis)%first) - 1
      if (size(lists(axis)%first) /= max(spec%ranks(axis), 1_i8) + 1) then
        call complain(fault, 'the cuts of axis '//digits_of(axis)//' have '//digits_of(size(lists(axis)%first))// &
                      " entries; give every rank's first cell, and then one past the last cell")
      else
        spec%cuts(axis) = c_loc(lists(axis)%first)
      end if
    end do
  end subroutine

  !> Entries of `ranks` that are 0, as by default, are chosen for the cells. With `reorder` they are chosen for the
  !! machine too, and the ranks are placed on it and get new numbers. Collective.
  subroutine haloport_grid_create(comm, grid, cells, ranks, periodic, cuts, reorder, numbering, traffic, divide, &
                                  leave_out, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    type(haloport_grid), intent(out) :: grid
    integer, intent(in) :: cells(:)
    integer, intent(in), optional :: ranks(..), numbering, traffic
    logical, intent(in), optional :: periodic(..), reorder, divide, leave_out
    type(haloport_cuts), intent(in), optional :: cuts(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    type(c_grid_spec) :: spec
    type(c_cuts), target :: lists(most)
    spec = c_grid_spec(c_sizeof(spec), axes_in('cells', size(cells), fault), flag(reorder, .false.), &
                       numbering=given_or(numbering, haloport_row_major), divide=flag(divide, .false.), &
                       traffic=given_or(traffic, haloport_traffic_halo), leave_out=flag(leave_out, .false.))
    call take('ranks', ranks, spec%ranks(:spec%axes), fault)
    call take('periodic', periodic, spec%periodic(:spec%axes), fault)
    call take_cells(cells, cuts, spec, lists, fault)
    if (refused('haloport_grid_create', fault, stat, errmsg)) return
    call check(c_grid_create(comm%handle, spec, grid%handle), stat, errmsg)
    if (c_associated(grid%handle)) grid%axes = spec%axes
  end subroutine

  !> Keeps the ranks, their order and the periodicity of `processes`. Collective.
  subroutine haloport_grid_create_on(processes, grid, cells, cuts, stat, errmsg)
    type(haloport_process_grid), intent(in) :: processes
    type(haloport_grid), intent(out) :: grid
    integer, intent(in) :: cells(:)
    type(haloport_cuts), intent(in), optional :: cuts(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    type(c_grid_spec) :: spec
    type(c_cuts), target :: lists(most)
    spec = c_grid_spec(c_sizeof(spec), axes_in('cells', size(cells), fault))
    call take_cells(cells, cuts, spec, lists, fault)
    if (refused('haloport_grid_create_on', fault, stat, errmsg)) return
    call check(c_grid_create_on(processes%handle, spec, grid%handle), stat, errmsg)
    if (c_associated(grid%handle)) grid%axes = spec%axes
  end subroutine

  !> The grid of a code with its own decomposition, from each rank's first and last global cell. Ranks keep their
  !! numbers. Collective.
  subroutine haloport_grid_from_owned(comm, first, last, grid, periodic, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    type(haloport_grid), intent(out) :: grid
    integer, intent(in) :: first(:), last(:)
    logical, intent(in), optional :: periodic(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    type(c_box) :: owned
    integer(c_int) :: wraps(most)
    wraps = 0
    owned%axes = axes_in('first', size(first), fault)
    call take('first', first - 1, owned%start(:owned%axes), fault)
    call take('last', last, owned%stop(:owned%axes), fault)
    call take('periodic', periodic, wraps(:owned%axes), fault)
    if (refused('haloport_grid_from_owned', fault, stat, errmsg)) return
    call check(c_grid_from_owned(comm%handle, owned, wraps, grid%handle), stat, errmsg)
    if (c_associated(grid%handle)) grid%axes = owned%axes
  end subroutine

  !> The ranks and their arrangement, for as long as `grid` lives.
  type(haloport_process_grid) function haloport_grid_processes(grid) result(processes)
    type(haloport_grid), intent(in) :: grid
    processes%axes = grid%axes
    call check(c_grid_processes(grid%handle, processes%handle))
  end function

  !> The communicator to which every rank number here refers.
  type(haloport_comm) function haloport_grid_comm(grid) result(comm)
    type(haloport_grid), intent(in) :: grid
    call check(c_grid_comm(grid%handle, comm%handle))
  end function

  !> Cells along each axis.
  function haloport_grid_cells(grid) result(cells)
    type(haloport_grid), intent(in) :: grid
    integer :: cells(grid%axes)
    integer(i8) :: found(most)
    call check(c_grid_cells(grid%handle, found))
    cells = int(found(:size(cells)))
  end function

  !> A rank's cells, in global indices. By default this rank's.
  type(haloport_box) function haloport_grid_owned(grid, rank, stat, errmsg) result(owned)
    type(haloport_grid), intent(in) :: grid
    integer, intent(in), optional :: rank
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_box) :: found
    if (present(rank)) then
      call check(c_grid_owned_by(grid%handle, narrow(rank), found), stat, errmsg)
    else
      call check(c_grid_owned(grid%handle, found), stat, errmsg)
    end if
    owned = box_from(found, from_one)
  end function

  !> The rank that owns a cell, wrapped on periodic axes; `haloport_no_rank` beyond a wall.
  integer function haloport_grid_owner(grid, cell, stat, errmsg) result(rank)
    type(haloport_grid), intent(in) :: grid
    integer, intent(in) :: cell(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    integer(i8) :: at(most)
    integer(c_int) :: found(1)
    at = 0
    found = haloport_no_rank
    call take('cell', cell, at(:grid%axes), fault)
    if (.not. refused('haloport_grid_owner', fault, stat, errmsg)) &
      call check(c_grid_owner(grid%handle, at - 1, found), stat, errmsg)
    rank = found(1)
  end function

  !> Who owns what, and this rank's routes. The text counts from 0.
  function haloport_grid_describe(grid) result(text)
    type(haloport_grid), intent(in) :: grid
    character(:), allocatable :: text
    type(c_ptr) :: lent
    call check(c_grid_describe(grid%handle, lent))
    allocate (text, source=from_c(lent))
  end function

  !> Never waits, and takes an empty handle. What was made from it lives on.
  subroutine haloport_grid_free(grid)
    type(haloport_grid), intent(inout) :: grid
    call c_grid_free(grid%handle)
    grid = haloport_grid()
  end subroutine
end module
