! From Fortran's arguments to C's, and back.
module haloport_internal
  use haloport_errors
  implicit none

  integer, parameter :: most = haloport_max_axes, from_one(most) = 1

  type, bind(C) :: c_box
    integer(c_int) :: axes = 0
    integer(i8) :: start(most) = 0, stop(most) = 0
  end type

  interface take
    module procedure take_integers, take_flags
  end interface

contains

  subroutine poll(test, handle, done, stat, errmsg)
    procedure(c_halo_test) :: test
    type(c_ptr), intent(in) :: handle
    logical, intent(out) :: done
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: answer(1)
    answer = 0
    call check(test(handle, answer), stat, errmsg)
    done = answer(1) /= 0
  end subroutine

  ! For a gather: all ranks' elements, and room for where each rank's start.
  logical function counted(comm, own, total, offsets, stat, errmsg)
    type(c_ptr), intent(in) :: comm
    integer(i8), intent(in), target :: own
    integer(i8), intent(out), target :: total
    integer(i8), intent(out), allocatable :: offsets(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: status, ranks(1)
    status = c_comm_size(comm, ranks)
    if (status == haloport_ok) status = c_comm_sum(comm, int(haloport_int64, c_int), 1_i8, c_loc(own), c_loc(total))
    call check(status, stat, errmsg)
    counted = status == haloport_ok
    if (counted) allocate (offsets(ranks(1) + 1), source=0_i8)
  end function

  ! The number of axes that a list stands for, which is safe to index with.
  integer function axes_in(name, length, fault)
    character(*), intent(in) :: name
    integer, intent(in) :: length
    character(:), allocatable, intent(inout) :: fault
    if (length < 1 .or. length > most) &
      call complain(fault, name//' has '//digits_of(length)//' entries; a grid has 1 to '//digits_of(most)//' axes')
    axes_in = min(length, most)
  end function

  logical function fits(name, rank, length, axes, fault)
    character(*), intent(in) :: name
    integer, intent(in) :: rank, length, axes
    character(:), allocatable, intent(inout) :: fault
    fits = rank == 0 .or. (rank == 1 .and. length == axes)
    if (.not. fits) call complain(fault, name//' has '//digits_of(length)//' entries for '//digits_of(axes)// &
                                  ' axes; give a list with one per axis, or one value for all')
  end function

  ! An optional argument that is one value for every axis, or a list.
  subroutine take_integers(name, given, list, fault)
    character(*), intent(in) :: name
    integer, intent(in), optional :: given(..)
    integer(i8), intent(inout) :: list(:)
    character(:), allocatable, intent(inout) :: fault
    if (.not. present(given)) return
    if (.not. fits(name, rank(given), size(given), size(list), fault)) return
    select rank (given)
    rank (0)
      list = given
    rank (1)
      list = given
    end select
  end subroutine

  subroutine take_flags(name, given, list, fault)
    character(*), intent(in) :: name
    logical, intent(in), optional :: given(..)
    integer(c_int), intent(inout) :: list(:)
    character(:), allocatable, intent(inout) :: fault
    if (.not. present(given)) return
    if (.not. fits(name, rank(given), size(given), size(list), fault)) return
    select rank (given)
    rank (0)
      list = merge(1, 0, given)
    rank (1)
      list = merge(1, 0, given)
    end select
  end subroutine

  integer(c_int) function given_or(given, otherwise)
    integer, intent(in), optional :: given
    integer, intent(in) :: otherwise
    given_or = int(otherwise, c_int)
    if (present(given)) given_or = int(given, c_int)
  end function

  integer(c_int) function flag(given, otherwise)
    logical, intent(in), optional :: given
    logical, intent(in) :: otherwise
    flag = merge(1, 0, otherwise)
    if (present(given)) flag = merge(1, 0, given)
  end function

  ! `first` is what index 0 becomes.
  type(haloport_box) function box_from(box, first)
    type(c_box), intent(in) :: box
    integer, intent(in) :: first(most)
    box_from%first(:box%axes) = int(box%start(:box%axes)) + first(:box%axes)
    box_from%last(:box%axes) = int(box%stop(:box%axes)) + first(:box%axes) - 1
  end function

  ! A scalar has one.
  integer(i8) function elements_in(array)
    type(*), intent(in) :: array(..)
    elements_in = size(array, kind=i8)
  end function

  ! Of a contiguous array, which may be empty.
  type(c_ptr) function address(array)
    type(*), intent(in), target :: array(..)
    address = c_null_ptr
    if (size(array, kind=i8) /= 0) address = c_loc(array)
  end function

  ! Each 32-bit type has an odd number, and its 64-bit kin the next.
  integer function wider(element)
    integer, intent(in) :: element
    wider = element + mod(element, 2)
  end function
end module
