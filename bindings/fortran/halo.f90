!> Halo exchange. Each call takes one field or a list of them.
module haloport_halos
  use haloport_internal
  use haloport_fields
  implicit none
  private
  public :: haloport_halo_create, haloport_halo_exchange, haloport_halo_accumulate, haloport_halo_start
  public :: haloport_halo_start_accumulate, haloport_halo_test, haloport_halo_finish, haloport_halo_interior
  public :: haloport_halo_cancel, haloport_halo_rims, haloport_halo_describe, haloport_halo_free

  !> Which ghosts an exchange fills: faces, edges and corners, or faces only.
  integer, parameter, public :: haloport_stencil_box = 0, haloport_stencil_star = 1
  !> On which sides of each axis.
  integer, parameter, public :: haloport_sides_both = 0, haloport_sides_low = 1, haloport_sides_high = 2
  !> A colour of the checkerboard, by the sum of a cell's global indices, which count from 1.
  integer, parameter, public :: haloport_parity_both = 0, haloport_parity_even = 1, haloport_parity_odd = 2
  !> How edges and corners reach their ranks.
  integer, parameter, public :: haloport_corners_automatic = 0, haloport_corners_direct = 1
  integer, parameter, public :: haloport_corners_axis_by_axis = 2

  !> A plan for filling the ghosts of one or more fields. It serves any fields that are laid out the same.
  type, public :: haloport_halo
    type(c_ptr) :: handle = c_null_ptr
    type(haloport_field) :: only  ! if there is one field: a copy, which stands for a bare array
  end type

  type, bind(C) :: c_halo_spec
    integer(c_size_t) :: size = 0
    type(c_ptr) :: name = c_null_ptr
    integer(c_int) :: stencil = 0, sides = 0, parity = 0, corners = 0, axis_count = 0, component_count = 0
    type(c_ptr) :: axes = c_null_ptr, components = c_null_ptr, layers_low = c_null_ptr, layers_high = c_null_ptr
    integer(i8) :: layers = -1
  end type

  !> A plan for fields of one grid, which travel together. Collective.
  interface haloport_halo_create
    module procedure create_one, create_list
  end interface

  !> Fills the ghosts. A plan for one field also takes a bare array of that field's type and shape.
  interface haloport_halo_exchange
    module procedure exchange_one, exchange_list
  end interface

  !> The transpose of an exchange: combines every ghost with the cell that it stands for. By default it adds.
  interface haloport_halo_accumulate
    module procedure accumulate_one, accumulate_list
  end interface

  !> Sends and returns. Owned cells may be written at once, except with axis_by_axis or a wall's callback that
  !! reads them. It takes no bare array, which might be a copy.
  interface haloport_halo_start
    module procedure start_one, start_list
  end interface

  !> The same for an accumulation. Until it is finished, leave the rims alone, and with axis_by_axis the ghosts too.
  interface haloport_halo_start_accumulate
    module procedure start_accumulate_one, start_accumulate_list
  end interface

contains

  subroutine create_one(field, halo, stencil, name, axes, sides, layers, layers_low, layers_high, components, parity, &
                        corners, stat, errmsg)
    type(haloport_field), intent(in) :: field
    type(haloport_halo), intent(out) :: halo
    integer, intent(in), optional :: stencil, axes(:), sides, components(:), parity, corners
    integer, intent(in), optional :: layers, layers_low(:), layers_high(:)
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call create_list([field], halo, stencil, name, axes, sides, layers, layers_low, layers_high, components, parity, &
                     corners, stat, errmsg)
  end subroutine

  subroutine create_list(fields, halo, stencil, name, axes, sides, layers, layers_low, layers_high, components, &
                         parity, corners, stat, errmsg)
    type(haloport_field), intent(in) :: fields(:)
    type(haloport_halo), intent(out) :: halo
    integer, intent(in), optional :: stencil, axes(:), sides, components(:), parity, corners
    integer, intent(in), optional :: layers, layers_low(:), layers_high(:)
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    character(kind=c_char), allocatable, target :: c_name(:)
    integer(c_int), allocatable, target :: c_axes(:)
    integer(i8), allocatable, target :: c_components(:)
    integer(i8), target :: low(most), high(most)
    type(c_halo_spec) :: spec
    integer :: count
    count = max(0, maxval(fields%axes))
    if (count == 0) call complain(fault, 'there is no field; create one first')
    spec = c_halo_spec(c_sizeof(spec), stencil=given_or(stencil, 0), sides=given_or(sides, 0), &
                       parity=given_or(parity, 0), corners=given_or(corners, 0))
    ! Counting from 1 adds the number of axes to the sum of the indices.
    if (mod(count, 2) == 1 .and. (spec%parity == 1 .or. spec%parity == 2)) spec%parity = 3_c_int - spec%parity
    if (present(name)) then
      allocate (c_name, source=to_c(name))
      spec%name = c_loc(c_name)
    end if
    if (present(axes)) then
      call check_numbers('axis', axes, count, fault)
      allocate (c_axes, source=[int(axes - 1, c_int), 0_c_int])
      spec%axis_count = size(axes, kind=c_int)
      spec%axes = c_loc(c_axes)
    end if
    if (present(components)) then
      call check_numbers('component', components, minval(fields%components), fault)
      allocate (c_components, source=[components - 1_i8, 0_i8])
      spec%component_count = size(components, kind=c_int)
      spec%components = c_loc(c_components)
    end if
    spec%layers = wide_or(layers, -1)
    if (spec%layers < 0 .and. present(layers)) call complain(fault, 'layers is negative; give 0 or more')
    call take('layers_low', layers_low, low(:count), fault)
    call take('layers_high', layers_high, high(:count), fault)
    if (present(layers_low)) spec%layers_low = c_loc(low)
    if (present(layers_high)) spec%layers_high = c_loc(high)
    if (refused('haloport_halo_create', fault, stat, errmsg)) return

    call check(c_halo_create(size(fields, kind=c_int), handles(fields), spec, halo%handle), stat, errmsg)
    if (size(fields) > 1 .or. .not. c_associated(halo%handle)) return
    halo%only = fields(1)
    call check(c_fortran_field_copy(fields(1)%handle, halo%only%handle), stat, errmsg)
  end subroutine

  function handles(fields)
    type(haloport_field), intent(in) :: fields(:)
    type(c_ptr) :: handles(size(fields))
    handles = fields%handle
  end function

  subroutine exchange_one(halo, field, stat, errmsg)
    type(haloport_halo), intent(in) :: halo
    type(haloport_field), intent(in) :: field
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_halo_exchange(halo%handle, 1_c_int, [field%handle]), stat, errmsg)
  end subroutine

  subroutine exchange_list(halo, fields, stat, errmsg)
    type(haloport_halo), intent(in) :: halo
    type(haloport_field), intent(in) :: fields(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_halo_exchange(halo%handle, size(fields, kind=c_int), handles(fields)), stat, errmsg)
  end subroutine

  subroutine accumulate_one(halo, field, how, stat, errmsg)
    type(haloport_halo), intent(in) :: halo
    type(haloport_field), intent(in) :: field
    integer, intent(in), optional :: how
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call accumulate_list(halo, [field], how, stat, errmsg)
  end subroutine

  subroutine accumulate_list(halo, fields, how, stat, errmsg)
    type(haloport_halo), intent(in) :: halo
    type(haloport_field), intent(in) :: fields(:)
    integer, intent(in), optional :: how
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_halo_accumulate(halo%handle, given_or(how, haloport_sum), size(fields, kind=c_int), handles(fields)), &
               stat, errmsg)
  end subroutine

  subroutine start_one(halo, field, stat, errmsg)
    type(haloport_halo), intent(in) :: halo
    type(haloport_field), intent(in) :: field
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_halo_start(halo%handle, 1_c_int, [field%handle]), stat, errmsg)
  end subroutine

  subroutine start_list(halo, fields, stat, errmsg)
    type(haloport_halo), intent(in) :: halo
    type(haloport_field), intent(in) :: fields(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_halo_start(halo%handle, size(fields, kind=c_int), handles(fields)), stat, errmsg)
  end subroutine

  subroutine start_accumulate_one(halo, field, how, stat, errmsg)
    type(haloport_halo), intent(in) :: halo
    type(haloport_field), intent(in) :: field
    integer, intent(in), optional :: how
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call start_accumulate_list(halo, [field], how, stat, errmsg)
  end subroutine

  subroutine start_accumulate_list(halo, fields, how, stat, errmsg)
    type(haloport_halo), intent(in) :: halo
    type(haloport_field), intent(in) :: fields(:)
    integer, intent(in), optional :: how
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_halo_start_accumulate(halo%handle, given_or(how, haloport_sum), size(fields, kind=c_int), &
                                       handles(fields)), stat, errmsg)
  end subroutine

  !> Takes what has arrived, without waiting, and tells whether that was all.
  subroutine haloport_halo_test(halo, done, stat, errmsg)
    type(haloport_halo), intent(in) :: halo
    logical, intent(out) :: done
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call poll(c_halo_test, halo%handle, done, stat, errmsg)
  end subroutine

  !> Waits until all has arrived. Does nothing if it has.
  subroutine haloport_halo_finish(halo, stat, errmsg)
    type(haloport_halo), intent(in) :: halo
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_halo_finish(halo%handle), stat, errmsg)
  end subroutine

  !> Drops what is in flight on purpose, so that the plan can be used again. Does nothing if nothing is.
  subroutine haloport_halo_cancel(halo, stat, errmsg)
    type(haloport_halo), intent(in) :: halo
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_halo_cancel(halo%handle), stat, errmsg)
  end subroutine

  type(haloport_box) function points_of(field, cells)
    type(haloport_field), intent(in) :: field
    type(c_box), intent(in) :: cells
    type(c_box) :: points
    call check(c_field_local_in(field%handle, cells, points))
    points_of = box_from(points, field%first)
  end function

  !> The owned cells that do not depend on what the last start left in flight, as indices of the field's array.
  type(haloport_box) function haloport_halo_interior(halo, field) result(interior)
    type(haloport_halo), intent(in) :: halo
    type(haloport_field), intent(in) :: field
    type(c_box) :: cells
    call check(c_halo_interior(halo%handle, cells))
    interior = points_of(field, cells)
  end function

  !> The other owned cells, in disjoint boxes.
  function haloport_halo_rims(halo, field) result(rims)
    type(haloport_halo), intent(in) :: halo
    type(haloport_field), intent(in) :: field
    type(haloport_box), allocatable :: rims(:)
    type(c_box), target :: cells(2*most)
    integer(c_int) :: count(1)
    integer :: each
    call check(c_halo_rims(halo%handle, count, cells(1)))
    allocate (rims(count(1)))
    do each = 1, size(rims)
      rims(each) = points_of(field, cells(each))
    end do
  end function

  !> What goes to which rank.
  function haloport_halo_describe(halo) result(text)
    type(haloport_halo), intent(in) :: halo
    character(:), allocatable :: text
    type(c_ptr) :: lent
    call check(c_halo_describe(halo%handle, lent))
    allocate (text, source=from_c(lent))
  end function

  !> Drops what is in flight, and leaves its fields alone from then on.
  subroutine haloport_halo_free(halo)
    type(haloport_halo), intent(inout) :: halo
    call c_halo_free(halo%handle)
    call haloport_field_free(halo%only)
    halo%handle = c_null_ptr
  end subroutine
end module
