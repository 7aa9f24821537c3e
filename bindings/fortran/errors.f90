! Checks of arguments, and the way of a failure to `stat` and `errmsg`, or to the end of the job.
module haloport_errors
  use, intrinsic :: iso_c_binding
  use haloport_basics
  use haloport_c_api
  implicit none

  integer, parameter :: i8 = c_int64_t

  interface
    integer(c_size_t) function c_strlen(text) bind(C, name='strlen')
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  function from_c(pointer) result(text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(pointer, letters, [c_strlen(pointer)])
    allocate (character(size(letters)) :: text)
    if (size(letters) > 0) text = transfer(letters, text)
  end function

  function to_c(text)
    character(*), intent(in) :: text
    character(:, kind=c_char), allocatable :: to_c
    to_c = trim(text)//c_null_char
  end function

  function digits_of(number) result(text)
    integer, intent(in) :: number
    character(:), allocatable :: text
    character(24) :: room
    write (room, '(i0)') number
    text = trim(room)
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
    text = message
    if (counts) text = message//' (this message counts from 0)'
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
    if (.not. allocated(fault)) fault = text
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
    if (wanted == 0) then
      fault = 'the handle is empty; create it first'
    else if (given /= wanted) then
      fault = what//' is '//type_name(given)//'; give '//type_name(wanted)
    end if
    wrong_type = refused(call_name, fault, stat, errmsg)
  end function

  logical function unequal(call_name, a, b, stat, errmsg)
    character(*), intent(in) :: call_name
    integer(i8), intent(in) :: a, b
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    if (a /= b) fault = 'the arrays differ in size; give two with as many elements'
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
    character(15), parameter :: names(8) = [character(15) :: 'real(real32)', 'real(real64)', 'complex(real32)', &
      'complex(real64)', 'integer(int8)', 'integer(int16)', 'integer(int32)', 'integer(int64)']
    text = 'nothing'
    if (element >= 1 .and. element <= size(names)) text = trim(names(element))
  end function

  ! An array that is kept beyond the call must be the caller's own, in one piece.
  logical function not_whole(call_name, is_there, in_one_piece, stat, errmsg)
    character(*), intent(in) :: call_name
    logical, intent(in) :: is_there, in_one_piece
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: fault
    if (.not. is_there) call complain(fault, 'the array is not allocated; allocate it first')
    if (.not. in_one_piece) call complain(fault, 'the array is a section with gaps; give a contiguous one')
    not_whole = refused(call_name, fault, stat, errmsg)
  end function
end module
