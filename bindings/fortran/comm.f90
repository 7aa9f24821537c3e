!> Sessions and communicators.
module haloport_comms
  use, intrinsic :: iso_fortran_env, only: output_unit
  use haloport_internal
  implicit none
  private
  public :: haloport_session_create, haloport_session_world, haloport_session_free, haloport_wall_time
  public :: haloport_comm_from_mpi, haloport_comm_mpi, haloport_comm_split, haloport_comm_free
  public :: haloport_comm_rank, haloport_comm_size, haloport_comm_barrier, haloport_comm_sleeping_barrier
  public :: haloport_comm_abort, haloport_comm_any, haloport_comm_all, haloport_comm_locate, haloport_comm_broadcast
  public :: haloport_pending_sum_test, haloport_pending_sum_finish, haloport_pending_sum_cancel
  public :: haloport_pending_sum_free
  public :: haloport_exact_sum_create, haloport_exact_sum_free

  !> MPI's levels of thread support.
  integer, parameter, public :: haloport_thread_single = 0, haloport_thread_funneled = 1
  integer, parameter, public :: haloport_thread_serialized = 2, haloport_thread_multiple = 3

  !> Starts MPI unless it already runs, and ends it if it started it.
  type, public :: haloport_session
    type(c_ptr) :: handle = c_null_ptr
  end type

  !> A group of ranks. One that a function returns lasts as long as that function's argument, and needs no free.
  type, public :: haloport_comm
    type(c_ptr) :: handle = c_null_ptr
    logical :: owned = .false.
  end type

  !> A sum in flight.
  type, public :: haloport_pending_sum
    type(c_ptr) :: handle = c_null_ptr
  end type

  !> A sum that rounds only once, when it is read.
  type, public :: haloport_exact_sum
    type(c_ptr) :: handle = c_null_ptr
    integer :: element = 0
  end type

  ! By Fortran's rules this is the type of mpi_f08, so the module needs no MPI module of its compiler.
  type, bind(C) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  ! MPI's modules keep their kind of integer when a flag changes the default one.
  integer, parameter :: other_kind = merge(c_int32_t, c_int64_t, kind(0) == c_int64_t)

  type, bind(C) :: c_session_spec
    integer(c_size_t) :: size = 0
    integer(c_int) :: threads = 0, unused = 0
  end type

  !> Adopts the ranks of a communicator of `mpi` or `mpi_f08`. Haloport talks on its own duplicate. Collective.
  interface haloport_comm_from_mpi
    module procedure from_handle, from_other_handle, from_f08
  end interface

  !> These ranks for the caller's own MPI calls, as long as `comm` lives. Do not free it. For a line of a process
  !! grid, it is collective over the line.
  interface haloport_comm_mpi
    module procedure to_handle, to_other_handle, to_f08
  end interface

  interface haloport_comm_broadcast
    module procedure broadcast_text, broadcast_flag
  end interface

contains

  !> Collective over the whole job. By default it asks for `haloport_thread_funneled`.
  subroutine haloport_session_create(session, threads, stat, errmsg)
    type(haloport_session), intent(out) :: session
    integer, intent(in), optional :: threads
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_session_spec) :: spec
    call require_automatic_variables()
    spec = c_session_spec(c_sizeof(spec), given_or(threads, haloport_thread_funneled))
    call check(c_session_create(spec=spec, session=session%handle), stat, errmsg)
  end subroutine

  !> All ranks of the job.
  type(haloport_comm) function haloport_session_world(session) result(world)
    type(haloport_session), intent(in) :: session
    call check(c_session_world(session%handle, world%handle))
  end function

  !> Waits for the other ranks.
  subroutine haloport_session_free(session)
    type(haloport_session), intent(inout) :: session
    call c_session_free(session%handle)
    session = haloport_session()
  end subroutine

  !> Seconds since some moment of this process.
  real(c_double) function haloport_wall_time()
    haloport_wall_time = c_wall_time()
  end function

  subroutine from_handle(mpi, comm, stat, errmsg)
    integer, intent(in) :: mpi
    type(haloport_comm), intent(out) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call require_automatic_variables()
    comm%owned = .true.
    call check(c_fortran_comm_from_mpi(int(mpi, c_int), comm%handle), stat, errmsg)
  end subroutine

  subroutine from_other_handle(mpi, comm, stat, errmsg)
    integer(other_kind), intent(in) :: mpi
    type(haloport_comm), intent(out) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call from_handle(int(mpi), comm, stat, errmsg)
  end subroutine

  subroutine from_f08(mpi, comm, stat, errmsg)
    type(MPI_Comm), intent(in) :: mpi
    type(haloport_comm), intent(out) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call from_handle(int(mpi%MPI_VAL), comm, stat, errmsg)
  end subroutine

  subroutine to_handle(comm, mpi, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    integer, intent(out) :: mpi
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int) :: found(1)
    found = 0
    call check(c_fortran_comm_mpi(comm%handle, found), stat, errmsg)
    mpi = found(1)
  end subroutine

  subroutine to_other_handle(comm, mpi, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    integer(other_kind), intent(out) :: mpi
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: handle
    call to_handle(comm, handle, stat, errmsg)
    mpi = int(handle, other_kind)
  end subroutine

  subroutine to_f08(comm, mpi, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    type(MPI_Comm), intent(out) :: mpi
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: handle
    call to_handle(comm, handle, stat, errmsg)
    mpi%MPI_VAL = int(handle, c_int)
  end subroutine

  !> The ranks that give the same `group`, ordered by `key` and then by rank. A negative `group` gets an empty
  !! handle. Collective.
  subroutine haloport_comm_split(comm, group, part, key, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    integer, intent(in) :: group
    type(haloport_comm), intent(out) :: part
    integer, intent(in), optional :: key
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (too_wide('haloport_comm_split', 'group or key', [int(group, i8), wide_or(key, 0)], stat, errmsg)) return
    part%owned = .true.
    call check(c_comm_split(comm%handle, narrow(group), given_or(key, 0), part%handle), stat, errmsg)
  end subroutine

  !> Never waits, and takes an empty handle. What was made from it lives on.
  subroutine haloport_comm_free(comm)
    type(haloport_comm), intent(inout) :: comm
    if (comm%owned) call c_comm_free(comm%handle)
    comm = haloport_comm()
  end subroutine

  !> This rank's number, from 0.
  integer function haloport_comm_rank(comm)
    type(haloport_comm), intent(in) :: comm
    integer(c_int) :: found(1)
    call check(c_comm_rank(comm%handle, found))
    haloport_comm_rank = found(1)
  end function

  !> The number of ranks.
  integer function haloport_comm_size(comm)
    type(haloport_comm), intent(in) :: comm
    integer(c_int) :: found(1)
    call check(c_comm_size(comm%handle, found))
    haloport_comm_size = found(1)
  end function

  !> Returns when all ranks have called it.
  subroutine haloport_comm_barrier(comm, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_comm_barrier(comm%handle), stat, errmsg)
  end subroutine

  !> The same for a long wait: it leaves the core to others.
  subroutine haloport_comm_sleeping_barrier(comm, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_comm_sleeping_barrier(comm%handle), stat, errmsg)
  end subroutine

  !> Prints the message and ends the whole job.
  subroutine haloport_comm_abort(comm, message, status)
    type(haloport_comm), intent(in) :: comm
    character(*), intent(in) :: message
    integer, intent(in), optional :: status
    flush (output_unit)
    call c_comm_abort(comm%handle, to_c(message), given_or(status, 1))
  end subroutine

  !> Replaces `value` by whether any rank gives true. Collective.
  subroutine haloport_comm_any(comm, value, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    logical, intent(inout) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), target :: bit
    bit = merge(1_c_int, 0_c_int, value)
    call check(c_comm_max(comm%handle, int(haloport_int32, c_int), 1_i8, c_loc(bit), c_loc(bit)), stat, errmsg)
    value = bit == 1
  end subroutine

  !> Replaces `value` by whether all ranks give true. Collective.
  subroutine haloport_comm_all(comm, value, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    logical, intent(inout) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    value = .not. value
    call haloport_comm_any(comm, value, stat, errmsg)
    value = .not. value
  end subroutine

  !> Replaces both by the least or greatest of all ranks' values, and its location. Collective.
  subroutine haloport_comm_locate(comm, how, value, location, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    integer, intent(in) :: how
    real(c_double), intent(inout) :: value
    integer, intent(inout) :: location
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(i8) :: wide(1)
    wide = location
    call check(c_comm_locate(comm%handle, narrow(how), value, wide), stat, errmsg)
    location = int(wide(1))
  end subroutine

  subroutine broadcast_text(comm, data, root, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    character(*), intent(inout), target :: data
    integer, intent(in), optional :: root
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int), parameter :: bytes = 9
    call check(c_comm_broadcast(comm%handle, bytes, len(data, i8), address(data), given_or(root, 0)), stat, errmsg)
  end subroutine

  subroutine broadcast_flag(comm, data, root, stat, errmsg)
    type(haloport_comm), intent(in) :: comm
    logical, intent(inout) :: data
    integer, intent(in), optional :: root
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character :: letter
    letter = merge('T', 'F', data)
    call broadcast_text(comm, letter, root, stat, errmsg)
    data = letter == 'T'
  end subroutine

  !> Writes the result if it is there, without waiting, and tells whether it is written.
  subroutine haloport_pending_sum_test(pending, done, stat, errmsg)
    type(haloport_pending_sum), intent(in) :: pending
    logical, intent(out) :: done
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call poll(c_pending_sum_test, pending%handle, done, stat, errmsg)
  end subroutine

  !> Waits until the result is written.
  subroutine haloport_pending_sum_finish(pending, stat, errmsg)
    type(haloport_pending_sum), intent(in) :: pending
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_pending_sum_finish(pending%handle), stat, errmsg)
  end subroutine

  !> Drops the sum on purpose, and leaves its array alone from then on. Does nothing if it is finished.
  subroutine haloport_pending_sum_cancel(pending, stat, errmsg)
    type(haloport_pending_sum), intent(in) :: pending
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_pending_sum_cancel(pending%handle), stat, errmsg)
  end subroutine

  !> Never waits, and takes an empty handle. If the sum was neither finished nor cancelled, its communicator's next
  !! collective call fails.
  subroutine haloport_pending_sum_free(pending)
    type(haloport_pending_sum), intent(inout) :: pending
    call c_pending_sum_free(pending%handle)
    pending = haloport_pending_sum()
  end subroutine

  !> A sum of zero, of a real or complex `element` such as `haloport_float64`.
  subroutine haloport_exact_sum_create(element, sum, stat, errmsg)
    integer, intent(in) :: element
    type(haloport_exact_sum), intent(out) :: sum
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    sum%element = element
    call check(c_exact_sum_create(narrow(element), sum%handle), stat, errmsg)
  end subroutine

  !> Never waits, and takes an empty handle. What was made from it lives on.
  subroutine haloport_exact_sum_free(sum)
    type(haloport_exact_sum), intent(inout) :: sum
    call c_exact_sum_free(sum%handle)
    sum = haloport_exact_sum()
  end subroutine
end module
