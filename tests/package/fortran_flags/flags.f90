! Compiled with flags that change the default kinds, and how variables are allocated and kept.
program flags
  use, intrinsic :: iso_fortran_env, only: int32, int64
  use haloport
  implicit none
  type(haloport_session) :: session
  type(haloport_comm) :: world, part
  type(haloport_grid) :: grid
  type(haloport_box) :: owned
  type(haloport_field) :: field
  type(haloport_halo) :: halo
  real, allocatable, target :: u(:, :)
  integer, allocatable :: gathered(:), counts(:)
  integer(int32) :: narrow_handle
  integer(int64) :: wide_handle
  character(200) :: message
  integer :: ranks, first, last, i, stat, other_stat

  call haloport_session_create(session)
  world = haloport_session_world(session)
  ranks = haloport_comm_size(world)
  call haloport_grid_create(world, grid, [8], periodic=[.true., .true.], stat=stat, errmsg=message)
  if (index(message, 'periodic has 2 entries for 1 axes') == 0) error stop 'a wrong message'
  call haloport_grid_create(world, grid, [2*ranks], cuts=[haloport_cuts([(2*i + 1, i=0, ranks)])])
  owned = haloport_grid_owned(grid)
  first = owned%first(1)
  last = owned%last(1)

  allocate (u(2, first - 1:last + 1), source=-1.0)
  u(2, first:last) = [(i, i=first, last)]
  call haloport_field_create(grid, u, field, ghosts=1, walls=haloport_wall_constant([5.0, 0.5]))
  call haloport_halo_create(field, halo, name='u', axes=[1], components=[2])
  call haloport_halo_exchange(halo, u)
  if (any(u(2, :) /= [(merge(0.5, real(i), i < 1 .or. i > 2*ranks), i=first - 1, last + 1)])) error stop 'a wrong ghost'
  if (size(haloport_halo_rims(halo, field)) > 2 .or. len(haloport_halo_describe(halo)) == 0) error stop 'a wrong plan'
  call haloport_comm_all_gather(world, [first, last], gathered, counts)
  if (any(gathered /= [(i, i=1, 2*ranks)]) .or. any(counts /= [(2, i=1, ranks)])) error stop 'a wrong piece'

  ! Numbers beyond 32 bits are not cut down to rank or group 0.
  call haloport_comm_broadcast(world, first, root=2**32, stat=stat)
  call haloport_comm_split(world, 2**32, part, stat=other_stat)
  if (stat == haloport_ok .or. other_stat == haloport_ok) error stop 'a number that wrapped round'
  call haloport_comm_mpi(world, narrow_handle, stat)
  call haloport_comm_mpi(world, wide_handle, stat)
  if (narrow_handle /= wide_handle) error stop 'a wrong handle'
  if (first == 1) print '(a, i0, a)', 'right with integers of ', bit_size(first), ' bits'
  call haloport_session_free(session)
end program
