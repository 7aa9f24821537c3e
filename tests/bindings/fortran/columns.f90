! A surface of 12 x 7 points between walls, with masks, columns of 3 levels, and work arrays.
module column_tests
  use, intrinsic :: iso_c_binding, only: c_bool
  use checks
  implicit none
  private
  public :: test_columns

  integer, parameter :: nx = 12, ny = 7, nz = 3
  type(haloport_grid) :: grid
  integer :: i0, i1, j0, j1

contains

  ! Beyond a wall, that of the mirror image about the last point.
  elemental integer function point(i, j, k)
    integer, intent(in) :: i, j, k
    point = nx - abs(nx - 1 - abs(i - 1)) + 20*(ny - abs(ny - 1 - abs(j - 1))) + 400*k
  end function

  subroutine test_columns()
    type(haloport_box) :: owned
    call haloport_grid_create(world, grid, [nx, ny])
    owned = haloport_grid_owned(grid)
    i0 = owned%first(1)
    i1 = owned%last(1)
    j0 = owned%first(2)
    j1 = owned%last(2)
    call one_plan()
    call masks()
    call work_arrays()
    call padded_spectra()
    call sums_over_axes()
    call lines()
    call messages()
    call haloport_grid_free(grid)
  end subroutine

  subroutine one_plan()
    real(real64), target :: surface(i0 - 2:i1 + 2, j0 - 2:j1 + 2), ijk(i0 - 2:i1 + 2, j0 - 2:j1 + 2, nz)
    real(real32), target :: ikj(i0 - 2:i1 + 2, 0:nz - 1, j0 - 2:j1 + 2)
    type(haloport_field) :: fields(3)
    type(haloport_halo) :: halo
    type(haloport_halo_peer), allocatable :: peers(:)
    type(haloport_box) :: box
    integer :: i, j, k, sent, received
    call haloport_field_create(grid, surface, fields(1), ghosts=2, walls=haloport_wall_even(about_centre=.true.))
    call haloport_field_create(grid, ijk, fields(2), ghosts=2, component_order=haloport_outermost, &
                               walls=haloport_wall_mirror([1, 1, 1], about_centre=.true.))
    call haloport_field_create(grid, ikj, fields(3), ghosts=2, component_order=haloport_middle, &
                               walls=haloport_wall_odd(about_centre=.true.))
    box = haloport_field_local(fields(3))
    call expect(all(box%first(:2) == [i0, j0] .and. box%last(:2) == [i1, j1]), 'the bounds of (i, k, j)')
    surface = 0
    ijk = 0
    ikj = 0
    do concurrent(i=i0:i1, j=j0:j1, k=1:nz)
      ijk(i, j, k) = point(i, j, k)
      ikj(i, k - 1, j) = real(point(i, j, k), real32)
    end do
    surface = ijk(:, :, 2)
    call haloport_halo_create(fields, halo)
    call haloport_halo_exchange(halo, fields)
    do j = j0 - 2, j1 + 2
      do i = i0 - 2, i1 + 2
        call expect(nint(surface(i, j)) == point(i, j, 2) .and. all(nint(ijk(i, j, :)) == point(i, j, [1, 2, 3])), 'an even image')
        k = merge(-1, 1, (i < 1 .or. i > nx) .neqv. (j < 1 .or. j > ny))
        call expect(all(nint(ikj(i, :, j)) == k*point(i, j, [1, 2, 3])), 'an odd image')
      end do
    end do
    allocate (peers, source=haloport_halo_peers(halo))
    sent = int(sum(peers%bytes_sent))*(me + 1)
    received = int(sum(peers%bytes_received*(peers%rank + 1)))
    call haloport_comm_sum(world, sent)
    call haloport_comm_sum(world, received)
    call expect(sent == received .and. (size(peers) > 0 .eqv. ranks > 1), 'peers that receive what is sent')
    call expect(all([(peers(i)%route == haloport_comm_route(world, int(peers(i)%rank)), i=1, size(peers))]), 'their routes')
    call haloport_halo_free(halo)
    do i = 1, 3
      call haloport_field_free(fields(i))
    end do
  end subroutine

  subroutine masks()
    logical, target :: wet(i0 - 1:i1 + 1, j0 - 1:j1 + 1)
    logical(c_bool), target :: small(i0 - 1:i1 + 1, j0 - 1:j1 + 1)
    logical :: whole(nx, ny), expected(0:nx + 1, 0:ny + 1)
    type(haloport_field) :: field, small_field
    type(haloport_halo) :: halo, small_halo
    integer(int64) :: total
    integer :: i, j
    expected = .true.
    do concurrent(i=1:nx, j=1:ny)
      expected(i, j) = mod(point(i, j, 0), 3) == 0
    end do
    wet = .false.
    wet(i0:i1, j0:j1) = expected(i0:i1, j0:j1)
    small = logical(wet, c_bool)
    call haloport_field_create(grid, wet, field, ghosts=1, walls=haloport_wall_constant(2), stat=stat, errmsg=message)
    call refused('give the wall .true. or .false.')
    call haloport_field_create(grid, wet, field, ghosts=1, walls=haloport_wall_constant(.true.))
    call haloport_field_create(grid, small, small_field, ghosts=1, walls=haloport_wall_constant(.true.))
    call haloport_halo_create(field, halo)
    call haloport_halo_create(small_field, small_halo)
    call haloport_halo_exchange(halo, wet)
    call haloport_halo_exchange(small_halo, small_field)
    call expect(all(wet .eqv. expected(i0 - 1:i1 + 1, j0 - 1:j1 + 1)) .and. all(wet .eqv. logical(small)), 'logical ghosts')
    call haloport_gather(field, whole)
    if (me == 0) call expect(all(whole .eqv. expected(1:nx, 1:ny)), 'a whole mask')
    call haloport_halo_accumulate(halo, wet, stat=stat, errmsg=message)
    call refused('how=haloport_max for .or.')
    call haloport_halo_accumulate(halo, field, stat=stat, errmsg=message)
    call refused('how=haloport_max for .or.')
    call haloport_field_sum(field, total, stat, message)
    call refused('the elements are logical')
    wet = .true.
    wet(i0:i1, j0:j1) = .false.
    call haloport_halo_accumulate(halo, wet, haloport_max)
    call expect(all(wet(i0, j0 + 1:j1 - 1) .eqv. i0 > 1) .and. .not. any(wet(i0 + 1:i1 - 1, j0 + 1:j1 - 1)), 'an accumulated .or.')
    call haloport_halo_free(halo)
    call haloport_halo_free(small_halo)
    call haloport_field_free(field)
    call haloport_field_free(small_field)
  end subroutine

  ! Two fields go to rank 0, with 2 modes in the middle of axis 1, and 1 after the end of axis 2.
  subroutine padded_spectra()
    real(real64), allocatable, target :: u(:, :), v(:, :), wide_u(:, :), wide_v(:, :)
    type(haloport_grid) :: first_rank
    type(haloport_field) :: narrow(2), wide(2)
    type(haloport_redistribution) :: plan, back
    integer :: i, j
    integer, parameter :: resize(2) = [haloport_resize_middle, haloport_resize_end]
    call haloport_grid_create(world, first_rank, [nx + 2, ny + 1], ranks=[1, 1], leave_out=.true.)
    allocate (u(i0:i1, j0:j1), v(i0:i1, j0:j1), wide_u(nx + 2, ny + 1), wide_v(nx + 2, ny + 1), source=-1.0_real64)
    do concurrent(i=i0:i1, j=j0:j1)
      u(i, j) = point(i, j, 1)
      v(i, j) = point(i, j, 2)
    end do
    call haloport_field_create(grid, u, narrow(1))
    call haloport_field_create(grid, v, narrow(2))
    if (me == 0) call haloport_field_create(first_rank, wide_u, wide(1))
    if (me == 0) call haloport_field_create(first_rank, wide_v, wide(2))
    call haloport_redistribution_create(narrow, wide, plan, resize=resize)
    call haloport_redistribution_run(plan, narrow, wide(:1), stat, message)
    call refused('one target for each source')
    call haloport_redistribution_run(plan, narrow, wide)
    if (me == 0) call expect(all(nint(wide_v(:, 2)) == [(point(i, 2, 2), i=1, 6), 0, 0, (point(i, 2, 2), i=7, nx)]) &
                             .and. all(nint(wide_u(:, ny + 1)) == 0), 'padding')
    call haloport_redistribution_reversed(plan, back)
    call haloport_redistribution_start(back, wide, [narrow(2), narrow(1)])
    call haloport_redistribution_finish(back)
    call expect(all(nint([u]) == [((point(i, j, 2), i=i0, i1), j=j0, j1)]), 'the way back')
    call haloport_redistribution_free(plan)
    call haloport_redistribution_free(back)
    call haloport_redistribution_create(narrow(1), wide(1), plan, resize=resize)
    call haloport_redistribution_reversed(plan, back)
    call haloport_redistribution_run(back, wide_u, u)
    call expect(all(nint([u]) == [((point(i, j, 1), i=i0, i1), j=j0, j1)]), 'the way back on bare arrays')
  end subroutine

  ! The arrays of the plan are gone when it runs. Its target is transposed, and on rank 0 alone.
  subroutine work_arrays()
    real(real64), allocatable, target :: from(:, :), to(:, :)
    type(haloport_grid) :: first_rank
    type(haloport_field) :: source, destination
    type(haloport_redistribution) :: plan
    integer :: i, j, round
    call haloport_grid_create(world, first_rank, [ny, nx], ranks=[1, 1], leave_out=.true.)
    allocate (from(i0:i1, j0:j1), to(ny, nx))
    call haloport_field_create(grid, from, source)
    if (me == 0) call haloport_field_create(first_rank, to, destination)
    call haloport_redistribution_create(source, destination, plan, axes=[2, 1])
    call haloport_field_free(source)
    call haloport_field_free(destination)
    do round = 1, 2
      deallocate (from, to)
      allocate (from(i0:i1, j0:j1), to(round*ny, merge(nx, 0, me == 0)))
      do concurrent(i=i0:i1, j=j0:j1)
        from(i, j) = point(i, j, round)
      end do
      to = 0
      call haloport_redistribution_run(plan, from, to(::round, :))
      if (me == 0) call expect(all(nint([to(::round, :)]) == [((point(i, j, round), j=1, ny), i=1, nx)]), 'a transpose')
    end do
    call haloport_redistribution_run(plan, from(i0 + 1:, :), to, stat, message)
    call refused('but the plan was made for real(real64) of shape')
    call haloport_redistribution_free(plan)
    call haloport_grid_free(first_rank)
  end subroutine

  subroutine sums_over_axes()
    type(haloport_grid) :: cube
    type(haloport_box) :: own
    type(haloport_field) :: field
    real(real64), allocatable, target :: u(:, :, :)
    real(real64) :: whole(nx, ny, nz), plane(nx, nz), profile(ny), turned(nz, nx)
    integer :: i, j, k
    call haloport_grid_create(world, cube, [nx, ny, nz])
    own = haloport_grid_owned(cube)
    whole = reshape([(((point(i, j, k), i=1, nx), j=1, ny), k=1, nz)], shape(whole))
    allocate (u, source=whole(own%first(1):own%last(1), own%first(2):own%last(2), own%first(3):own%last(3)))
    call haloport_field_create(cube, u, field)
    call haloport_field_exact_sum_along(field, [2], plane)
    call haloport_field_exact_sum_along(field, [3, 1], profile)
    call expect(all(nint(plane) == nint(sum(whole, 2))) .and. all(nint(profile) == nint(sum(sum(whole, 3), 1))), 'sums over axes')
    call haloport_field_exact_sum_along(field, [2], turned, stat, message)
    call refused('give real(real64) of shape (12, 3)')
    call haloport_field_exact_sum_along(field, [4], plane, stat, message)
    call refused('there is no axis 4; give 1 to 3')
    call haloport_field_exact_sum_along(field, [merge(2, 1, me == 0)], plane(:, 1), stat, message)
    if (ranks > 1) call refused('the axes are (1) on rank 1 but (2) on rank 0')
    call haloport_field_free(field)
    call haloport_grid_free(cube)
  end subroutine

  subroutine lines()
    type(haloport_process_grid) :: line
    type(haloport_channel) :: up, from_below
    type(haloport_comm) :: instance, across
    integer, allocatable :: particles(:, :), list(:)
    integer, target, asynchronous :: outgoing(2), incoming(2)
    integer :: p, count
    call haloport_process_grid_create(world, line, [ranks])
    call haloport_process_grid_shifted(line, 1, -1, reshape([(100*me + p, p=1, 2*me)], [2, me]), particles)
    call haloport_process_grid_shifted(line, 1, 1, [(me, p=0, me)], list)
    count = merge(me + 1, 0, me + 1 < ranks)
    call expect(all(shape(particles) == [2, count]) .and. size(list) == me, 'the shapes that come')
    call expect(all([particles] == [(100*count + p, p=1, 2*count)]) .and. all(list == me - 1), 'shifted lists')

    incoming = 0
    call haloport_channel_create_send(line, 1, haloport_high, outgoing, up)
    call haloport_channel_create_receive(line, 1, haloport_low, incoming, from_below)
    outgoing = [me + 1, 7]
    call haloport_channel_start(from_below)
    call haloport_channel_start(up)
    call haloport_channel_finish(from_below)
    call haloport_channel_finish(up)
    call expect(all(incoming == [me, merge(7, 0, me > 0)]) .and. haloport_channel_peer(from_below) == me - 1, 'a channel')
    call haloport_channel_free(up)
    call haloport_channel_free(from_below)
    call haloport_process_grid_free(line)

    call haloport_comm_ensemble(world, ranks, instance, across)
    call expect(haloport_comm_size(instance) == 1 .and. haloport_comm_rank(across) == me, 'an ensemble')
    call haloport_comm_free(instance)
    call haloport_comm_free(across)
  end subroutine

  subroutine messages()
    type(haloport_grid) :: other
    type(haloport_field) :: field
    type(haloport_halo) :: halo
    real(real64), target :: u(i0 - 1:i1 + 1, j0 - 1:j1 + 1)
    integer :: i
    call haloport_grid_create(world, other, [4, 4], ranks=[1, ranks], cuts=[haloport_cuts(), haloport_cuts([(2, i=0, ranks)])], &
                              stat=stat, errmsg=message)
    call refused('axis 2')
    call haloport_field_create(grid, u, field, ghosts=1)
    call haloport_halo_create(field, halo, name='axis 0', axes=[3], stat=stat, errmsg=message)
    call refused('"axis 0": there is no axis 3; give 1 to 2')
    call haloport_field_free(field)
  end subroutine
end module
