! The Fortran tests' assertions, which end the job.
module checks
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, real64
  use haloport
  implicit none

  type(haloport_comm) :: world
  integer :: me, ranks, stat
  character(400) :: message

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) call haloport_comm_abort(world, 'expected '//what)
  end subroutine

  ! After a call with `stat=stat, errmsg=message`.
  subroutine refused(words)
    character(*), intent(in) :: words
    call expect(stat == haloport_error .and. index(message, words) > 0, '"'//words//'" in "'//trim(message)//'"')
    message = ''
  end subroutine
end module
