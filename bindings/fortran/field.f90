! From the arguments of haloport_field_create to a field, whatever the array's type.
module haloport_field_making
  use haloport_internal
  use haloport_grids
  use haloport_walls
  implicit none

  !> Whether the dimensions of the components lead or trail.
  integer, parameter :: haloport_innermost = 0, haloport_outermost = 1

  !> A field or a matrix.
  type :: haloport_array
    type(c_ptr) :: handle = c_null_ptr
    integer :: element = 0, axes = 0
    integer(i8) :: domain(most) = 0  ! the extents of what all ranks own
  end type

  !> An array of the caller's, and where each cell of a grid lies in it.
  type, extends(haloport_array) :: haloport_field
    integer :: components = 0, dimensions = 0
    integer :: first(most) = 1  ! the array's indices of the first owned cell
    integer(i8) :: extents(15) = 0
  end type

  type, bind(C) :: c_wall
    integer(c_int) :: kind = 0, count = 0
    type(c_ptr) :: values = c_null_ptr
    type(c_funptr) :: call = c_null_funptr, context = c_null_funptr
  end type

  type, bind(C) :: c_field_spec
    integer(c_size_t) :: size = 0
    integer(i8) :: ghosts_low(most) = 0, ghosts_high(most) = 0, components = 1
    integer(c_int) :: order = haloport_column_major, component_order = 0
    integer(i8) :: strides(most) = 0, component_stride = 0
    integer(c_int) :: staggered(most) = 0, owned_face = 0, unused = 0
    type(c_wall) :: walls(2, most)
    complex(c_double) :: factors(most) = (1, 0)
  end type

contains

  subroutine call_filler(context, data, box, axis, side) bind(C, name='')
    type(c_funptr), value :: context
    type(c_ptr), value :: data
    type(c_box), intent(in) :: box
    integer(c_int), value :: axis, side
    procedure(haloport_wall_filler), pointer :: fill
    call c_f_procpointer(context, fill)
    call fill(data, box_from(box, from_one - 1), axis + 1, int(side))
  end subroutine

  type(c_wall) function c_wall_of(wall) result(made)
    type(haloport_wall), intent(in), target :: wall
    made = c_wall(int(wall%kind, c_int), call=c_funloc(call_filler), context=wall%fill)
    if (allocated(wall%values)) made = c_wall(made%kind, size(wall%values, kind=c_int), address(wall%values))
    if (allocated(wall%signs)) made = c_wall(made%kind, size(wall%signs, kind=c_int), address(wall%signs))
  end function

  ! A bare rule is for the axes that have walls. If none has, the plan refuses it.
  subroutine take_walls(name, given, periodic, list, fault)
    character(*), intent(in) :: name
    type(haloport_wall), intent(in), optional, target :: given(..)
    logical, intent(in) :: periodic(:)
    type(c_wall), intent(inout) :: list(:)
    character(:), allocatable, intent(inout) :: fault
    if (.not. present(given)) return
    if (.not. fits(name, rank(given), size(given), size(periodic), fault)) return
    select rank (given)
    rank (0)
      where (all(periodic) .or. .not. periodic) list(:size(periodic)) = c_wall_of(given)
    rank (1)
      call take_each(given)
    end select
  contains
    ! Inside `select rank`, gfortran counts the elements of an array constructor from 0.
    subroutine take_each(walls)
      type(haloport_wall), intent(in), target :: walls(:)
      integer :: axis
      do axis = 1, size(walls)
        list(axis) = c_wall_of(walls(axis))
      end do
    end subroutine
  end subroutine

  subroutine make_field(grid, element, data, lower, extents, field, ghosts, ghosts_low, ghosts_high, component_order, &
                        padded, staggered, owned_face, walls, walls_low, walls_high, factors, stat, errmsg)
    type(haloport_grid), intent(in) :: grid
    integer, intent(in) :: element
    type(c_ptr), intent(in) :: data
    integer(i8), intent(in) :: lower(:), extents(:)
    type(haloport_field), intent(out) :: field
    integer, intent(in), optional :: ghosts(..), ghosts_low(..), ghosts_high(..), component_order, owned_face
    logical, intent(in), optional :: padded, staggered(..)
    type(haloport_wall), intent(in), optional, target :: walls(..), walls_low(..), walls_high(..)
    complex(c_double), intent(in), optional :: factors(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    type(c_field_spec) :: spec
    type(c_box) :: domain
    logical :: periodic(grid%axes)
    integer :: axes, skipped
    axes = grid%axes
    if (axes > 0) periodic = haloport_process_grid_periodic(haloport_grid_processes(grid))
    if (axes == 0) call complain(fault, 'the grid is empty; make fields only on the ranks of a grid')
    if (any(lower < -huge(axes) .or. lower - 1 > huge(axes) - extents)) &
      call complain(fault, "the array's bounds do not fit into the default integers of a box; give smaller ones")
    spec%size = c_sizeof(spec)
    spec%component_order = given_or(component_order, haloport_innermost)
    spec%owned_face = given_or(owned_face, haloport_low)
    call take('ghosts', ghosts, spec%ghosts_low(:axes), fault)
    spec%ghosts_high = spec%ghosts_low
    call take('ghosts_low', ghosts_low, spec%ghosts_low(:axes), fault)
    call take('ghosts_high', ghosts_high, spec%ghosts_high(:axes), fault)
    call take('staggered', staggered, spec%staggered(:axes), fault)
    call take_walls('walls', walls, periodic, spec%walls(1, :), fault)
    spec%walls(2, :) = spec%walls(1, :)
    call take_walls('walls_low', walls_low, periodic, spec%walls(1, :), fault)
    call take_walls('walls_high', walls_high, periodic, spec%walls(2, :), fault)
    if (present(factors)) then
      if (fits('factors', 1, size(factors), axes, fault)) spec%factors(:axes) = factors
    end if
    if (refused('haloport_field_create', fault, stat, errmsg)) return

    if (size(extents) >= axes) then
      skipped = merge(size(extents) - axes, 0, spec%component_order == haloport_innermost)
      field%first(:axes) = int(lower(skipped + 1:skipped + axes) + spec%ghosts_low(:axes))
      field%components = int(product(extents(:skipped))*product(extents(skipped + axes + 1:)))
    end if
    call check(c_fortran_field_create(grid%handle, int(element, c_int), size(extents, kind=c_int), extents, &
                                      int(field%first, i8), flag(padded, .false.), data, spec, field%handle), &
               stat, errmsg)
    if (.not. c_associated(field%handle)) return
    field%element = element
    field%axes = axes
    call check(c_field_domain(field%handle, domain))
    field%domain = domain%stop - domain%start
    field%dimensions = size(extents)
    field%extents(:size(extents)) = extents
  end subroutine

  ! Whether a bare array differs from a plan's own field. This runs in every exchange, so it makes no text unless
  ! it fails. An array of assumed size, whose last extent is -1, is taken to be long enough.
  logical function misfit(call_name, field, element, array, stat, errmsg)
    character(*), intent(in) :: call_name
    type(haloport_field), intent(in) :: field
    integer(c_int), intent(in) :: element
    type(*), intent(in) :: array(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(i8) :: extent
    integer :: each
    misfit = field%element /= element .or. field%dimensions /= rank(array)
    do each = 1, rank(array)
      extent = size(array, each, i8)
      if (extent /= -1 .or. each < rank(array)) misfit = misfit .or. field%extents(each) /= max(extent, 0_i8)
    end do
    if (misfit) call refuse_array(call_name, field, int(element), shape(array, i8), stat, errmsg)
  end function

  ! Points a plan's own field at `data` and exchanges it, or with `how` accumulates it.
  subroutine run_at(halo, field, data, how, stat, errmsg)
    type(c_ptr), intent(in) :: halo, data
    type(haloport_field), intent(in) :: field
    integer(c_int), intent(in), optional :: how
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: status
    status = c_field_rebind(field%handle, data)
    if (status == haloport_ok .and. present(how)) then
      status = c_halo_accumulate(halo, how, 1_c_int, [field%handle])
    else if (status == haloport_ok) then
      status = c_halo_exchange(halo, 1_c_int, [field%handle])
    end if
    call check(status, stat, errmsg)
  end subroutine

  subroutine refuse_array(call_name, field, element, extents, stat, errmsg)
    character(*), intent(in) :: call_name
    type(haloport_field), intent(in) :: field
    integer, intent(in) :: element
    integer(i8), intent(in) :: extents(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    if (field%element == 0) call complain(fault, 'a bare array needs a plan that was made for one field; give fields')
    call complain(fault, 'the array is '//array_text(element, extents)//', but the plan was made for '// &
                  array_text(field%element, field%extents(:field%dimensions))//'; give the whole array')
    call report(int(haloport_error, c_int), 'haloport: '//call_name//': '//fault, stat, errmsg)
  end subroutine

  function array_text(element, extents) result(text)
    integer, intent(in) :: element
    integer(i8), intent(in) :: extents(:)
    character(:), allocatable :: text
    character(400) :: list
    integer :: last
    write (list, '(*(i0, :, ", "))') max(extents, 0_i8)
    last = len_trim(list)
    if (any(extents(max(size(extents), 1):) == -1)) list(last:last) = '*'
    allocate (text, source=type_name(element)//' of shape ('//trim(list)//')')
  end function
end module

!> Fields on the caller's arrays. A field's boxes are in the bounds that its array had when it was made.
module haloport_fields
  use haloport_internal
  use haloport_field_making
  implicit none
  private
  public :: haloport_array, haloport_field, haloport_innermost, haloport_outermost
  public :: haloport_field_local, haloport_field_owned, haloport_field_free

contains

  !> The owned cells, or the owned points of a staggered field, as indices of the array.
  type(haloport_box) function haloport_field_local(field) result(box)
    type(haloport_field), intent(in) :: field
    type(c_box) :: found
    call check(c_field_local(field%handle, found))
    box = box_from(found, field%first)
  end function

  !> The same in global indices.
  type(haloport_box) function haloport_field_owned(field) result(box)
    type(haloport_field), intent(in) :: field
    type(c_box) :: found
    call check(c_field_owned(field%handle, found))
    box = box_from(found, from_one)
  end function

  !> Never waits, and takes an empty handle. What was made from it lives on.
  subroutine haloport_field_free(field)
    type(haloport_field), intent(inout) :: field
    call c_field_free(field%handle)
    field = haloport_field()
  end subroutine
end module
