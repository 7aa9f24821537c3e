! From Fortran's arguments to C's, and back.
module haloport_internal
  use haloport_array_arguments
  implicit none

  integer, parameter :: most = haloport_max_axes, from_one(most) = 1

  ! A flag like -freal-4-real-8 leaves no real of 32 bits. Its procedures then take a wider kind, and refuse it.
  logical, parameter :: has_float = storage_size(0.0_c_float) == 32
  integer, parameter :: single = merge(c_float, selected_real_kind(30), has_float)
  integer(c_int), parameter :: c_types(8) = &
    int([merge(1, -1, has_float), 2, merge(3, -1, has_float), 4, 5, 6, 7, 8], c_int)

  type, bind(C) :: c_box
    integer(c_int) :: axes = 0, unused = 0
    integer(i8) :: start(most) = 0, stop(most) = 0
  end type

  interface take
    module procedure take_integers, take_flags
  end interface

contains

  ! If local variables were static, each call would get the last one's options.
  subroutine require_automatic_variables()
    logical :: was_kept
    call visit(was_kept)
    call visit(was_kept)
    if (was_kept) error stop 'haloport: haloport.f90 was compiled with static variables; leave out -fno-automatic'
  end subroutine

  subroutine visit(was_kept)
    logical, intent(out) :: was_kept
    type(c_box) :: box
    was_kept = box%axes /= 0
    box%axes = 1
  end subroutine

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

  ! For a gather or a scatter: all ranks' elements, and room for where each rank's start.
  logical function counted(comm, own, total, offsets, stat, errmsg)
    type(c_ptr), intent(in) :: comm
    integer(i8), intent(in), target :: own
    integer(i8), intent(out), target :: total
    integer(i8), intent(out), allocatable, optional :: offsets(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: status, ranks(1)
    status = c_comm_size(comm, ranks)
    if (status == haloport_ok) status = c_comm_sum(comm, int(haloport_int64, c_int), 1_i8, c_loc(own), c_loc(total))
    call check(status, stat, errmsg)
    counted = status == haloport_ok
    if (counted .and. present(offsets)) allocate (offsets(ranks(1) + 1), source=0_i8)
  end function

  subroutine give_counts(call_name, offsets, counts, stat, errmsg)
    character(*), intent(in) :: call_name
    integer(i8), intent(in) :: offsets(0:)
    integer, intent(out), allocatable :: counts(:)
    integer, intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(i8) :: sizes(size(offsets) - 1)
    sizes = offsets(1:) - offsets(:size(sizes) - 1)
    if (any(sizes > huge(counts))) then
      call report(int(haloport_error, c_int), 'haloport: '//call_name//': a piece has more elements than `counts` '// &
                  'can hold; leave `counts` out, or give smaller pieces', stat, errmsg)
    else
      allocate (counts(size(sizes)), source=int(sizes))
    end if
  end subroutine

  ! The number of axes that a list stands for, which is safe to index with.
  integer(c_int) function axes_in(name, length, fault)
    character(*), intent(in) :: name
    integer, intent(in) :: length
    character(:), allocatable, intent(inout) :: fault
    if (length < 1 .or. length > most) &
      call complain(fault, name//' has '//digits_of(length)//' entries; a grid has 1 to '//digits_of(most)//' axes')
    axes_in = narrow(min(length, most))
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
      list = merge(1_c_int, 0_c_int, given)
    rank (1)
      list = merge(1_c_int, 0_c_int, given)
    end select
  end subroutine

  integer(c_int) function given_or(given, otherwise)
    integer, intent(in), optional :: given
    integer, intent(in) :: otherwise
    given_or = narrow(otherwise)
    if (present(given)) given_or = narrow(given)
  end function

  integer(i8) function wide_or(given, otherwise)
    integer, intent(in), optional :: given
    integer, intent(in) :: otherwise
    wide_or = otherwise
    if (present(given)) wide_or = given
  end function

  ! Default integers may have 64 bits. A rank or a constant that is out of range must not wrap round into it.
  integer(c_int) function narrow(number)
    integer, intent(in) :: number
    narrow = int(max(-1_i8 - huge(narrow), min(int(number, i8), int(huge(narrow), i8))), c_int)
  end function

  integer(c_int) function flag(given, otherwise)
    logical, intent(in), optional :: given
    logical, intent(in) :: otherwise
    flag = merge(1_c_int, 0_c_int, otherwise)
    if (present(given)) flag = merge(1_c_int, 0_c_int, given)
  end function

  ! `first` is what index 0 becomes.
  type(haloport_box) function box_from(box, first)
    type(c_box), intent(in) :: box
    integer, intent(in) :: first(most)
    box_from%first(:box%axes) = int(box%start(:box%axes)) + first(:box%axes)
    box_from%last(:box%axes) = int(box%stop(:box%axes)) + first(:box%axes) - 1
  end function

  ! Each 32-bit type has an odd number, and its 64-bit kin the next.
  integer function wider(element)
    integer, intent(in) :: element
    wider = element + mod(element, 2)
  end function
end module
