! Checks of arguments, and the way of a failure to `stat` and `errmsg`, or to the end of the job.
module haloport_errors
  use, intrinsic :: iso_c_binding
  use haloport_basics
  use haloport_c_api
  implicit none

  integer, parameter :: i8 = c_int64_t

  ! Stops the compiler under flags that change the kinds of C's `int` or `double`.
  integer, parameter :: as_in_c = merge(1, 0, storage_size(0_c_int) == 32 .and. storage_size(0.0_c_double) == 64)
  integer, parameter :: kinds = 1/as_in_c  ! Haloport: a flag changes int32 or real64; use one like -fdefault-integer-8

  interface
    integer(c_size_t) function c_strlen(text) bind(C, name='strlen')
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! Empty for null.
  function from_c(pointer) result(text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    integer(c_size_t) :: length
    length = 0
    if (c_associated(pointer)) length = c_strlen(pointer)
    allocate (character(length) :: text)
    if (length == 0) return
    call c_f_pointer(pointer, letters, [length])
    text(:) = transfer(letters, text)
  end function

  function to_c(text)
    character(*), intent(in) :: text
    character(kind=c_char) :: to_c(len_trim(text) + 1)
    to_c = transfer(trim(text)//c_null_char, to_c)
  end function

  function digits_of(number) result(text)
    integer, intent(in) :: number
    character(:), allocatable :: text
    character(24) :: room
    write (room, '(i0)') number
    allocate (text, source=trim(room))
  end function

  subroutine report(status, message, stat, errmsg)
    integer(c_int), intent(in) :: status
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. present(stat)) call c_comm_abort(c_null_ptr, to_c(message), 1_c_int)
    stat = status
    if (present(errmsg)) errmsg = message
  end subroutine

  ! Passes on the status of a C call.
  subroutine check(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (status /= haloport_ok) then
      call report(status, with_note(from_c(c_last_error())), stat, errmsg)
    else if (present(stat)) then
      stat = haloport_ok
    end if
  end subroutine

  ! The library numbers its own way, and a message may quote the user's text, so it is not rewritten.
  function with_note(message) result(text)
    character(*), intent(in) :: message
    character(:), allocatable :: text
    character(10), parameter :: words(*) = [character(10) :: ' axis', ' port', ' component', ' field', ' cell']
    integer :: word, digit
    logical :: counts
    counts = index(message, ') x [') > 0
    do word = 1, size(words)
      do digit = 0, 9
        counts = counts .or. index(message, trim(words(word))//' '//digits_of(digit)) > 0
      end do
    end do
    allocate (text, source=message//repeat(' (this message counts from 0)', merge(1, 0, counts)))
  end function

  ! Whether a check of the arguments has left a complaint, which is then reported.
  logical function refused(call_name, fault, stat, errmsg)
    character(*), intent(in) :: call_name
    character(:), allocatable, intent(in) :: fault
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    refused = allocated(fault)
    if (refused) call report(int(haloport_error, c_int), 'haloport: '//call_name//': '//fault, stat, errmsg)
  end function

  subroutine complain(fault, text)
    character(:), allocatable, intent(inout) :: fault
    character(*), intent(in) :: text
    if (.not. allocated(fault)) allocate (fault, source=text)
  end subroutine

  subroutine check_number(what, number, last, fault)
    character(*), intent(in) :: what
    integer, intent(in) :: number, last
    character(:), allocatable, intent(inout) :: fault
    if (number < 1 .or. number > last) &
      call complain(fault, 'there is no '//what//' '//digits_of(number)//'; give 1 to '//digits_of(last))
  end subroutine

  logical function no_such(call_name, what, number, last, stat, errmsg)
    character(*), intent(in) :: call_name, what
    integer, intent(in) :: number, last
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    call check_number(what, number, last, fault)
    no_such = refused(call_name, fault, stat, errmsg)
  end function

  logical function wrong_type(call_name, what, given, wanted, stat, errmsg)
    character(*), intent(in) :: call_name, what
    integer, intent(in) :: given, wanted
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    if (wanted == 0) call complain(fault, 'the handle is empty; create it first')
    if (given /= wanted) call complain(fault, what//' is '//type_name(given)//'; give '//type_name(wanted))
    wrong_type = refused(call_name, fault, stat, errmsg)
  end function

  logical function unequal(call_name, a, b, stat, errmsg)
    character(*), intent(in) :: call_name
    integer(i8), intent(in) :: a, b
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    if (a /= b) call complain(fault, 'the arrays differ in size; give two with as many elements')
    unequal = refused(call_name, fault, stat, errmsg)
  end function

  subroutine check_numbers(what, numbers, last, fault)
    character(*), intent(in) :: what
    integer, intent(in) :: numbers(:), last
    character(:), allocatable, intent(inout) :: fault
    integer :: each
    do each = 1, size(numbers)
      call check_number(what, numbers(each), last, fault)
    end do
  end subroutine

  function type_name(element) result(text)
    integer, intent(in) :: element
    character(:), allocatable :: text
    character(15), parameter :: names(9) = [character(15) :: 'real(real32)', 'real(real64)', 'complex(real32)', &
      'complex(real64)', 'integer(int8)', 'integer(int16)', 'integer(int32)', 'integer(int64)', 'another type']
    allocate (text, source=trim(names(merge(element, 9, element >= 1 .and. element <= 8))))
  end function

  ! For numbers that may be anything, so that the library could not tell one that `narrow` has changed.
  logical function too_wide(call_name, what, numbers, stat, errmsg)
    character(*), intent(in) :: call_name, what
    integer(i8), intent(in) :: numbers(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    if (any(numbers > huge(0_c_int) .or. numbers < -1_i8 - huge(0_c_int))) &
      call complain(fault, what//' does not fit into 32 bits; give smaller numbers')
    too_wide = refused(call_name, fault, stat, errmsg)
  end function
end module
