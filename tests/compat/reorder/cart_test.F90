! A program that knows nothing of Haloport, for cluster:3x2. With an argument it starts by MPI_Init_thread.
#ifdef USE_mpi_f08
#define COMM type(MPI_Comm)
#define IERROR
#else
#define COMM integer
#define IERROR , ierror
#endif
program cart_test
#if defined(USE_mpi_f08)
  use mpi_f08
#elif defined(USE_mpi)
  use mpi
#endif
  implicit none
#ifdef USE_mpif
  include 'mpif.h'
#endif
  integer :: ierror, provided, world_rank, dims(3)
  COMM :: cart

  ierror = -1
  if (command_argument_count() > 0) then
    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided IERROR)
    if (provided < MPI_THREAD_FUNNELED) error stop 'the thread level'
  else
    call MPI_Init(ierror)
    if (ierror /= MPI_SUCCESS) error stop 'the status of MPI_Init'
  end if
  call MPI_Comm_rank(MPI_COMM_WORLD, world_rank, ierror)

  dims = [0, 2, 0]
  call MPI_Dims_create(144, 3, dims IERROR)
  if (any(dims /= [9, 2, 8])) error stop 'MPI_Dims_create'
  if (links([2, 3], [.false., .false.], .false.) /= 5) error stop 'the grid that stays'
  if (links([2, 3], [.false., .false.], .true.) /= 4) error stop 'the grid that moves'
  if (links([2, 2], [.true., .false.], .true.) /= 2) error stop 'the smaller grid'

  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, ierror)
  call MPI_Cart_create(MPI_COMM_WORLD, 2, [3, 3], [.false., .false.], .true., cart, ierror)
  if (ierror == MPI_SUCCESS) error stop 'the status for too large a grid'
  call MPI_Finalize(ierror)

contains

  ! Between nodes.
  integer function links(extents, periods, reorder)
    integer, intent(in) :: extents(2)
    logical, intent(in) :: periods(2), reorder
    integer :: mapped, rank, axis, low, high, node(1), nodes(0:5), total(1), got_extents(2), coords(2)
    logical :: got_periods(2)

    call MPI_Cart_create(MPI_COMM_WORLD, 2, extents, periods, reorder, cart IERROR)
    rank = MPI_UNDEFINED
    total = 0
    if (cart /= MPI_COMM_NULL) then
      call MPI_Comm_rank(cart, rank, ierror)
      call MPI_Cart_get(cart, 2, got_extents, got_periods, coords, ierror)
      if (any(got_extents /= extents) .or. any(got_periods .neqv. periods)) error stop 'the shape'
      node = world_rank / 2
      call MPI_Allgather(node, 1, MPI_INTEGER, nodes, 1, MPI_INTEGER, cart, ierror)
      do axis = 0, 1
        call MPI_Cart_shift(cart, axis, 1, low, high, ierror)
        if (high == MPI_PROC_NULL) cycle
        if (nodes(high) /= node(1)) total = total + 1
      end do
      call MPI_Comm_free(cart, ierror)
    end if
    mapped = world_rank
    if (reorder) call MPI_Cart_map(MPI_COMM_WORLD, 2, extents, periods, mapped IERROR)
    if (mapped /= rank) error stop 'the rank'
    ! MPI knows MPI_IN_PLACE only if its Fortran side was set up.
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
    links = total(1)
  end function
end program
