! A grid of 12 x 7 cells, periodic along axis 1.
module halo_tests
  use, intrinsic :: iso_c_binding, only: c_associated, c_loc, c_ptr
  use checks
  implicit none

  integer, parameter :: nx = 12, ny = 7, untouched = -1
  type(haloport_grid) :: grid
  integer :: i0, i1, j0, j1
  integer, allocatable, target :: called(:, :)

contains

  elemental integer function cell(i, j)
    integer, intent(in) :: i, j
    cell = modulo(i - 1, nx) + 1 + nx*(j - 1)
  end function

  ! The owned cells and `low` and `high` ghosts, before or after a plain exchange.
  function state(low, high, exchanged)
    integer, intent(in) :: low, high
    logical, intent(in) :: exchanged
    integer :: state(i0 - low:i1 + high, j0 - low:j1 + high), i, j
    state = untouched
    do concurrent(i=i0 - low:i1 + high, j=max(j0 - low, 1):min(j1 + high, ny))
      if (exchanged .or. (i >= i0 .and. i <= i1 .and. j >= j0 .and. j <= j1)) state(i, j) = cell(i, j)
    end do
  end function

  subroutine test_halos()
    type(haloport_box) :: owned
    call haloport_grid_create(world, grid, [nx, ny], periodic=[.true., .false.])
    owned = haloport_grid_owned(grid)
    i0 = owned%first(1)
    i1 = owned%last(1)
    j0 = owned%first(2)
    j1 = owned%last(2)
    call layouts()
    call bare_arrays()
    call rules()
    call partial_exchanges()
    call cancelled_exchange()
    call haloport_grid_free(grid)
  end subroutine

  subroutine layouts()
    real(real64), target :: u(0:i1 - i0 + 2, 0:j1 - j0 + 2), padded(i0 - 1:i1 + 4, j0 - 1:j1 + 2)
    integer(int64), target :: leading(2, 3, i0 - 2:i1 + 1, j0 - 2:j1 + 1)
    real(real32), allocatable, target :: trailing(:, :, :)
    type(haloport_field) :: fields(4)
    type(haloport_halo) :: halo
    type(haloport_box), allocatable :: boxes(:)
    integer :: c, times(i0:i1, j0:j1)
    real(real64) :: total

    call haloport_field_create(grid, trailing, fields(1), stat=stat, errmsg=message)
    call refused('not allocated')
    call haloport_field_create(grid, padded(:i1 + 1, :j1 + 1), fields(1), ghosts=1, stat=stat, errmsg=message)
    call refused('a section with gaps')
    call haloport_field_create(grid, padded, fields(1), ghosts=1, stat=stat, errmsg=message)
    call refused('the array has the shape')

    allocate (trailing(-1:i1 - i0 + 1, -1:j1 - j0 + 1, 0:1))
    u = state(1, 1, .false.)
    padded = 5
    padded(:i1 + 1, :j1 + 1) = u
    trailing = spread(real(u, real32), 3, 2)
    trailing(:, :, 1) = 2*trailing(:, :, 1)
    do c = 1, 6
      leading(mod(c - 1, 2) + 1, (c + 1)/2, :, :) = c*state(2, 1, .false.)
    end do
    call haloport_field_create(grid, u, fields(1), ghosts=1)
    call haloport_field_create(grid, padded, fields(2), ghosts=[1, 1], padded=.true.)
    call haloport_field_create(grid, leading, fields(3), ghosts=1, ghosts_low=2)
    call haloport_field_create(grid, trailing, fields(4), ghosts=1, component_order=haloport_outermost)
    call haloport_halo_create(fields, halo)
    call haloport_halo_start(halo, fields)
    call haloport_halo_finish(halo)
    call expect(all(u == state(1, 1, .true.)) .and. all(padded(:i1 + 1, :j1 + 1) == u), 'ghosts')
    call expect(all(padded(i1 + 2:, :) == 5) .and. all(padded(:, j1 + 2) == 5), 'padding left alone')
    call expect(all(leading(1, 3, :, :) == 5*state(2, 1, .true.)), 'leading components')
    call expect(all(trailing(:, :, 0) == u) .and. all(trailing(:, :, 1) == 2*u), 'trailing components')

    allocate (boxes, source=[haloport_field_local(fields(1)), haloport_field_local(fields(3)), haloport_field_local(fields(4))])
    call expect(all(boxes%first(1) == [1, i0, 0]) .and. all(boxes%last(2) == [j1 - j0 + 1, j1, j1 - j0]), 'own bounds')
    boxes = [haloport_halo_interior(halo, fields(2)), haloport_halo_rims(halo, fields(2))]
    times = 0
    do c = 1, size(boxes)
      associate (part => times(boxes(c)%first(1):boxes(c)%last(1), boxes(c)%first(2):boxes(c)%last(2)))
        part = part + 1
      end associate
    end do
    call expect(all(times == 1), 'an interior and rims that cover each cell once')

    call haloport_field_exact_sum(fields(1), total)
    call expect(total == nx*ny*(nx*ny + 1)/2, 'the exact sum')
    call haloport_field_sum(fields(4), total)
    call expect(total == 3*nx*ny*(nx*ny + 1)/2, 'the sum of single precision in double')
    call haloport_field_max(fields(2), total)
    call expect(total == nx*ny, 'the greatest')
    call haloport_field_max(fields(4), total, stat, message)
    call refused('the result is real(real64); give real(real32)')
    call haloport_halo_exchange(halo, u, stat, message)
    call refused('a plan that was made for one field')
    call haloport_halo_free(halo)
  end subroutine

  subroutine bare_arrays()
    integer, target :: u(i0 - 1:i1 + 1, j0 - 1:j1 + 1)
    integer :: interleaved(2, i0 - 1:i1 + 1, j0 - 1:j1 + 1), ghosts, total
    type(haloport_field) :: field
    type(haloport_halo) :: halo

    u = 0
    call haloport_field_create(grid, u, field, ghosts=1)
    call haloport_halo_create(field, halo)
    call haloport_field_free(field)
    interleaved(1, :, :) = 3
    interleaved(2, :, :) = state(1, 1, .false.)
    call haloport_halo_exchange(halo, interleaved(2, :, :))
    call expect(all(interleaved(2, :, :) == state(1, 1, .true.)) .and. all(interleaved(1, :, :) == 3), 'a section filled')
    call expect(all(u == 0), 'the first array left alone')
    call haloport_halo_exchange(halo, u(i0:i1, :), stat, message)
    call refused('but the plan was made for integer(int32) of shape')

    u = 1
    ghosts = count(state(1, 1, .true.) /= untouched)
    call haloport_halo_accumulate(halo, u)
    total = sum(u(i0:i1, j0:j1))
    call haloport_comm_sum(world, total)
    call haloport_comm_sum(world, ghosts)
    call expect(total == ghosts, 'every ghost added once')
    call haloport_halo_free(halo)
  end subroutine

  subroutine cancelled_exchange()
    integer, target :: u(i0 - 1:i1 + 1, j0 - 1:j1 + 1)
    type(haloport_field) :: field
    type(haloport_halo) :: halo

    u = 0
    call haloport_field_create(grid, u, field, ghosts=1)
    call haloport_halo_create(field, halo)
    call haloport_halo_cancel(halo)
    call haloport_halo_start(halo, field)
    call haloport_halo_exchange(halo, u, stat, message)
    call refused('finish')
    call haloport_halo_cancel(halo)
    u = state(1, 1, .false.)
    call haloport_halo_exchange(halo, u)
    call expect(all(u == state(1, 1, .true.)), 'ghosts after a cancelled exchange')
    call haloport_halo_free(halo)
  end subroutine

  subroutine fill_wall(data, box, axis, side)
    type(c_ptr), intent(in) :: data
    type(haloport_box), intent(in) :: box
    integer, intent(in) :: axis, side
    call expect(c_associated(data, c_loc(called)) .and. axis == 2, "a callback's arguments")
    called(box%first(1):box%last(1), box%first(2):box%last(2)) = merge(70, 80, side == haloport_low)
  end subroutine

  subroutine rules()
    integer, target :: u(i0 - 1:i1 + 1, j0 - 1:j1 + 1), v(2, i0 - 1:i1 + 1, j0 - 1:j1 + 1), faces(i0:i1 + 1, j0:j1)
    integer :: expected(i0 - 1:i1 + 1, j0 - 1:j1 + 1), i
    type(haloport_field) :: fields(4)
    type(haloport_halo) :: halo

    u = state(1, 1, .false.)
    v = spread(u, 1, 2)
    allocate (called, source=u)
    faces = u(i0:, j0:j1)
    call haloport_field_create(grid, u, fields(1), ghosts=1, walls=haloport_wall_odd(), &
                               factors=[complex(real64) :: -1, 1])
    call haloport_field_create(grid, v, fields(2), ghosts=1, walls_high=haloport_wall_constant([40.0, 50.0]), &
                               walls_low=[haloport_wall_none(), haloport_wall_mirror([1, -1])])
    call haloport_field_create(grid, called, fields(3), ghosts=1, walls=haloport_wall_callback(fill_wall))
    call haloport_field_create(grid, faces, fields(4), staggered=[.true., .false.])
    call haloport_halo_create(fields, halo)
    call haloport_halo_exchange(halo, fields)
    call haloport_halo_free(halo)

    expected = state(1, 1, .true.)
    call expect(all(faces == expected(i0:, j0:j1)), 'the shared faces')
    if (j0 == 1) call expect(all(v(:, :, 0) == spread([1, -1], 2, i1 - i0 + 3)*spread(expected(:, 1), 1, 2)), 'a mirror')
    if (j1 == ny) call expect(all(v(1, :, ny + 1) == 40) .and. all(v(2, :, ny + 1) == 50), 'constants')
    if (j0 == 1) expected(:, 0) = 70
    if (j1 == ny) expected(:, ny + 1) = 80
    call expect(all(called == expected), 'what the callback wrote')
    if (j0 == 1) expected(:, 0) = -expected(:, 1)
    if (j1 == ny) expected(:, ny + 1) = -expected(:, ny)
    do i = i0 - 1, i1 + 1
      call expect(all(u(i, :) == merge(-1, 1, i < 1 .or. i > nx)*expected(i, :)), 'odd walls and an antiperiodic axis')
    end do

    call haloport_field_create(grid, u, fields(1), ghosts=1, walls=haloport_wall_constant(0.5_real64))
    call haloport_halo_create(fields(1), halo, name='half', stat=stat, errmsg=message)
    call refused('Halo "half"')
    call haloport_field_create(grid, u, fields(1), ghosts=1, walls=haloport_wall_constant('text'))
    call haloport_halo_create(fields(1), halo, stat=stat, errmsg=message)
    call refused('constant')
  end subroutine

  ! On one axis, counting from 1 swaps the colours.
  subroutine partial_exchanges()
    type(haloport_grid) :: line
    type(haloport_box) :: owned
    type(haloport_field) :: field
    type(haloport_halo) :: halo
    integer, allocatable, target :: u(:, :)
    integer :: i, first, last

    call haloport_grid_create(world, line, [24], periodic=.true.)
    owned = haloport_grid_owned(line)
    first = owned%first(1)
    last = owned%last(1)
    allocate (u(2, first - 3:last + 3), source=untouched)
    u(:, first:last) = spread([(i, i=first, last)], 1, 2)
    call haloport_field_create(line, u, field, ghosts=3)
    call haloport_halo_create(field, halo, components=[3], stat=stat, errmsg=message)
    call refused('there is no component 3; choose from 1 to 2')
    call haloport_halo_create(field, halo, axes=[1], sides=haloport_sides_high, layers=2, components=[2], &
                              parity=haloport_parity_even)
    call haloport_halo_exchange(halo, field)
    call expect(all(u(:, :first - 1) == untouched) .and. all(u(1, last + 1:) == untouched), 'what was not chosen')
    do i = last + 1, last + 3
      call expect(u(2, i) == merge(modulo(i - 1, 24) + 1, untouched, mod(i, 2) == 0 .and. i <= last + 2), 'even cells')
    end do
    call haloport_halo_free(halo)
  end subroutine
end module
