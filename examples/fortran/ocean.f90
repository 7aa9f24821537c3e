! A tracer in the currents of a tripolar ocean with continents. It runs with all blocks and without those of land,
! and compares the bits.
program ocean
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use haloport
  implicit none

  integer, parameter :: nx = 96, ny = 64, side = 8, steps = 400
  real(real64), parameter :: pi = acos(-1.0_real64)

  type(haloport_session) :: session
  type(haloport_comm) :: world
  type(haloport_domain) :: domain
  logical :: sea(nx, ny)
  real(real64) :: with_land(nx, ny), without_land(nx, ny)
  integer :: x, y

  call haloport_session_create(session)
  world = haloport_session_world(session)
  call haloport_domain_tripolar([nx, ny], haloport_pivot_f, domain)
  ! A southern continent, and two that reach the fold at its poles.
  do concurrent(x=1:nx, y=1:ny)
    sea(x, y) = y > 10 .and. .not. (y > 20 .and. (abs(x - nx/2) < 11 .or. x < 11 .or. x > nx - 12))
  end do

  call run(with_land)
  call run(without_land, sea)
  if (haloport_comm_rank(world) == 0) then
    print '(a, f6.3)', 'share of the tracer that has crossed the fold:', sum(with_land(nx/2:, 21:))/sum(with_land)
    print '(a, i0)', 'cells that differ: ', count(transfer(with_land, [0_int64]) /= transfer(without_land, [0_int64]))
  end if
  call haloport_domain_free(domain)
  call haloport_session_free(session)

contains

  ! Without a mask, all blocks are kept.
  subroutine run(result, mask)
    real(real64), intent(out) :: result(nx, ny)
    logical, intent(in), optional :: mask(nx, ny)
    type(haloport_block_grid) :: grid
    type(haloport_block), allocatable :: blocks(:)
    type(haloport_field) :: tracer
    type(haloport_halo) :: halo
    real(real64), allocatable, target :: q(:, :, :), wet(:, :, :), u(:, :, :), v(:, :, :)
    real(real64) :: stream(0:side, 0:side), before, after
    integer :: b, i, j, step, kept

    call haloport_block_grid_create(world, domain, grid, block=[side, side], sea=mask)
    allocate (blocks, source=haloport_block_grid_blocks(grid))
    allocate (q(0:side + 1, 0:side + 1, size(blocks)), wet(0:side + 1, 0:side + 1, size(blocks)), source=0.0_real64)
    allocate (u(0:side, side, size(blocks)), v(side, 0:side, size(blocks)))
    call haloport_field_create(grid, q, tracer, ghosts=1, missing=0)
    call haloport_halo_create(tracer, halo, name='tracer')
    do b = 1, size(blocks)
      associate (first => blocks(b)%first, last => blocks(b)%last)
        wet(1:side, 1:side, b) = merge(1, 0, sea(first(1):last(1), first(2):last(2)))
        if (first(1) <= nx/2 .and. first(2) > ny - 2*side) q(:, :, b) = wet(:, :, b)
      end associate
    end do
    call haloport_halo_exchange(halo, wet)

    ! The currents come from a stream function at the cells' corners, which is 0 on every coast.
    do b = 1, size(blocks)
      do concurrent(i=0:side, j=0:side)
        stream(i, j) = merge(stream_at(blocks(b)%first(1) - 1 + i, blocks(b)%first(2) - 1 + j), 0.0_real64, &
                             all(wet(i:i + 1, j:j + 1, b) > 0))
      end do
      u(:, :, b) = stream(:, 1:) - stream(:, :side - 1)
      v(:, :, b) = stream(:side - 1, :) - stream(1:, :)
    end do
    call agree_on_the_fold(grid, u, v)

    call haloport_field_exact_sum(tracer, before)
    do step = 1, steps
      call haloport_halo_exchange(halo, tracer)
      do b = 1, size(blocks)
        call advance(q(:, :, b), u(:, :, b), v(:, :, b))
      end do
    end do
    call haloport_field_exact_sum(tracer, after)
    call haloport_gather(tracer, result)
    kept = size(blocks)
    call haloport_comm_sum(world, kept)
    if (haloport_comm_rank(world) == 0) print '(i3, a, es9.1)', kept, ' blocks: a change of mass of', after/before - 1

    call haloport_halo_free(halo)
    call haloport_field_free(tracer)
    call haloport_block_grid_free(grid)
  end subroutine

  ! The last row of v is stored twice. One exchange makes each half the negative of the other.
  subroutine agree_on_the_fold(grid, u, v)
    type(haloport_block_grid), intent(in) :: grid
    real(real64), intent(inout), target :: u(:, :, :), v(:, :, :)
    type(haloport_field) :: winds(2)
    type(haloport_halo) :: halo
    call haloport_field_create(grid, u, winds(1), staggered=[.true., .false.], owned_face=haloport_high, &
                               quantity=haloport_quantity_vector, quantity_axis=1)
    call haloport_field_create(grid, v, winds(2), staggered=[.false., .true.], owned_face=haloport_high, &
                               quantity=haloport_quantity_vector, quantity_axis=2)
    call haloport_halo_create(winds, halo)
    call haloport_halo_exchange(halo, winds)
    call haloport_halo_free(halo)
    call haloport_field_free(winds(1))
    call haloport_field_free(winds(2))
  end subroutine

  ! One gyre, which lies across the fold.
  pure real(real64) function stream_at(i, j)
    integer, intent(in) :: i, j
    stream_at = 1.2_real64*sin(2*pi*i/nx)**8*max(0.0_real64, sin(pi*(j - 24)/(2*(ny - 24))))
  end function

  ! A step of the upwind scheme.
  pure subroutine advance(q, u, v)
    real(real64), intent(inout) :: q(0:side + 1, 0:side + 1)
    real(real64), intent(in) :: u(0:side, side), v(side, 0:side)
    real(real64) :: east(0:side, side), north(side, 0:side)
    east = u*merge(q(:side, 1:side), q(1:, 1:side), u > 0)
    north = v*merge(q(1:side, :side), q(1:side, 1:), v > 0)
    q(1:side, 1:side) = q(1:side, 1:side) - (east(1:, :) - east(:side - 1, :)) - (north(:, 1:) - north(:, :side - 1))
  end subroutine
end program
