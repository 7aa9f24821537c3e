! The size and the address of an array that the caller gives.
module haloport_array_arguments
  use haloport_errors
  implicit none

contains

  ! Of an array that cannot be of assumed size. gfortran takes an empty one such as a(2:0) for that.
  integer(i8) function elements_in(array)
    type(*), intent(in) :: array(..)
    elements_in = max(size(array, kind=i8), 0_i8)
  end function

  ! Of a contiguous array, which may be empty.
  type(c_ptr) function address(array)
    type(*), intent(in), target :: array(..)
    address = c_null_ptr
    if (size(array, kind=i8) /= 0) address = c_loc(array)
  end function

  ! Bytes from one element to the next along the first dimension, as a C function sees them.
  integer(i8) function first_stride(array)
    type(*), intent(in), target :: array(..)
    integer(c_int8_t), save :: sample(0:1009) = 0
    first_stride = c_fortran_first_stride(array, sample(::1009), 1009_i8)
  end function

  ! gfortran's `is_contiguous` is false for some empty sections, and true for members such as cells%rho.
  logical function in_one_piece(array, bits)
    type(*), intent(in), target :: array(..)
    integer, intent(in) :: bits
    in_one_piece = rank(array) == 0 .or. size(array, kind=i8) <= 0
    if (.not. in_one_piece) in_one_piece = first_stride(array) == bits/8 .and. is_contiguous(array)
  end function

  ! An array that is kept beyond the call must be the caller's own, in one piece. A null pointer is absent.
  logical function not_whole(call_name, array, bits, stat, errmsg)
    character(*), intent(in) :: call_name
    type(*), intent(in), optional, target :: array(..)
    integer, intent(in) :: bits
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    if (.not. present(array)) then
      call complain(fault, 'the array is not allocated; allocate it first')
    else if (.not. in_one_piece(array, bits)) then
      call complain(fault, 'the array is a section with gaps, runs backwards, or is a member such as cells%rho or '// &
                    'z%re; give a contiguous array of its own')
    end if
    not_whole = refused(call_name, fault, stat, errmsg)
  end function

  ! gfortran copies a member such as cells%rho, but not a pointer to one that was set elsewhere. Fortran code then
  ! steps through it by another stride than C, and a section of it starts at the wrong address for both.
  logical function misplaced(call_name, array, stride, stat, errmsg)
    character(*), intent(in) :: call_name
    type(*), intent(in), target :: array(..)
    integer(i8), intent(in) :: stride
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    if (stride /= first_stride(array)) call complain(fault, 'the array is a pointer to a member, which this '// &
                                                     'compiler passes wrongly; give the member itself, as in cells%rho')
    misplaced = refused(call_name, fault, stat, errmsg)
  end function

  ! `check`, for a call that was given the size of `array`. The library refuses a negative one where it needs it.
  subroutine check_sized(call_name, array, status, stat, errmsg)
    character(*), intent(in) :: call_name
    type(*), intent(in) :: array(..)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (status == haloport_ok .or. size(array, kind=i8) >= 0) then
      call check(status, stat, errmsg)
    else
      call report(status, 'haloport: '//call_name//': the array is of assumed size, or an empty section like a(2:0), '// &
                  'which looks the same; give a section like a(:, :n) or a(1:0)', stat, errmsg)
    end if
  end subroutine
end module
