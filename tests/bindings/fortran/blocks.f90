module block_tests
  use, intrinsic :: iso_c_binding, only: c_double
  use checks
  implicit none
  private
  public :: test_blocks

contains

  subroutine test_blocks()
    call turn_on_the_cube()
    call join_own_arrays()
  end subroutine

  logical function not_the_last(block)
    type(haloport_block), intent(in) :: block
    not_the_last = block%tile < 6
  end function

  real(c_double) function by_tile(block)
    type(haloport_block), intent(in) :: block
    by_tile = block%tile
  end function

  ! The arrays have room for larger blocks, and for more.
  subroutine turn_on_the_cube()
    type(haloport_domain) :: domain
    type(haloport_block_grid) :: grid
    type(haloport_block), allocatable :: blocks(:)
    type(haloport_field) :: wind(2), scalar
    type(haloport_halo) :: halo
    type(haloport_box) :: box
    integer, target :: u(0:6, 0:5, 2, 6), v(0:6, 0:5, 2, 6), q(0:5, 0:5, 6), other(0:5, 0:5, 6)
    integer :: whole(6, 4, 4), b, i, j
    call haloport_domain_cubed_sphere([4, 4], domain)
    call haloport_block_grid_create(world, domain, grid, needed=not_the_last, weight=by_tile)
    allocate (blocks, source=haloport_block_grid_blocks(grid))
    u = 0
    do concurrent(i=1:4, j=1:4, b=1:size(blocks))
      u(i, j, :, b) = [1, 2]*(10000*blocks(b)%tile + 100*j + i)
    end do
    v = u + 100000
    q = u(:5, :, 1, :)
    other = -q
    if (size(blocks) > 0) then
      call haloport_field_create(grid, u, wind(1), ghosts=1, component_order=haloport_outermost, stat=stat, errmsg=message)
      call refused('has the shape (7, 6, 2), but the largest block needs (6, 6)')
      call haloport_field_create(grid, q, scalar, stat=stat, errmsg=message)
      call refused('has the shape (6, 6), but the largest block needs (4, 4)')
    end if
    call haloport_field_create(grid, u, wind(1), ghosts=1, component_order=haloport_outermost, missing=-9, padded=.true., &
                               quantity=haloport_quantity_vector, quantity_axis=1)
    call haloport_field_create(grid, v, wind(2), ghosts=1, component_order=haloport_outermost, padded=.true., &
                               quantity=haloport_quantity_vector, quantity_axis=2)
    call haloport_halo_create(wind(1), halo, stat=stat, errmsg=message)
    call refused('field 1 is a vector along axis 1, which a contact turns into a vector along axis 2')
    call haloport_halo_create(wind, halo, layers_low=[1, 1], seam=haloport_seam_leave)
    call haloport_halo_exchange(halo, wind)
    call haloport_halo_free(halo)
    call haloport_field_create(grid, q, scalar, ghosts=1)
    call haloport_halo_create(scalar, halo)
    call haloport_halo_exchange(halo, other)
    call haloport_halo_exchange(halo, scalar)
    call haloport_field_fill_corners(scalar, 1)
    do b = 1, size(blocks)
      box = haloport_field_local(scalar, b)
      call expect(all(box%first(:2) == 1 .and. box%last(:2) == 4), 'the cells of a block')
      if (blocks(b)%tile /= 1) cycle
      call expect(u(1, 5, 1, b) == -130401 .and. v(1, 5, 2, b) == 2*30401 .and. u(1, 0, 2, b) == -9, 'a quarter turn')
      call expect(other(5, 2, b) == -20201 .and. q(5, 2, b) == 20201 .and. q(0, 5, b) == q(0, 4, b), 'a bare array, and a corner')
    end do
    call haloport_gather(scalar, whole)
    if (me == 0) call expect(whole(5, 2, 3) == 50302 .and. all(whole(6, :, :) == 0), 'the whole array')
    call expect(haloport_block_grid_owner(grid, 6, [1, 1]) == haloport_no_rank, 'no owner')
    call haloport_halo_free(halo)
    call haloport_field_free(scalar)
    call haloport_field_free(wind(1))
    call haloport_field_free(wind(2))
    call haloport_block_grid_free(grid)
    call haloport_domain_free(domain)
  end subroutine

  ! The top of a tile of 2 x 1 cells meets the right side of one of 3 x 2, in reverse.
  subroutine join_own_arrays()
    type(haloport_domain) :: domain
    type(haloport_block_grid) :: grid
    type(haloport_block) :: blocks(2)
    type(haloport_block_array) :: arrays(2)
    type(haloport_field) :: field
    type(haloport_halo) :: halo
    type(haloport_box) :: box
    real(real64), target :: a(0:3, 0:2), b(10:14, 0:3)
    integer :: own
    own = merge(2, 0, me == ranks - 1)
    call haloport_domain_create(reshape([2, 1, 3, 2], [2, 2]), [haloport_contact(1, [1, 2], [3, 2], 3, [4, 6])], &
                                domain, stat, message)
    call refused('contact 1: there is no tile 3; the domain has 2, counted from 1')
    call haloport_domain_create(reshape([2, 1, 3, 2], [2, 2]), [haloport_contact(1, [1, 2], [3, 2], 2, shift=[4, 6], &
                                                                                axes=[2, 1], signs=[-1, -1])], domain)
    blocks = [haloport_block([1, 1], [2, 1]), haloport_block([1, 1], [3, 2], tile=2)]
    call haloport_block_grid_from_owned(world, domain, blocks(:own), grid)
    a = 0
    b = 0
    a(1:2, 1) = [1, 2]
    b(13, 1:2) = [3, 4]
    arrays = [haloport_block_array(a), haloport_block_array(b)]
    call haloport_field_create(grid, haloport_float64, arrays(:own), field, ghosts=1, walls=haloport_wall_odd())
    call haloport_halo_create(field, halo)
    call haloport_halo_exchange(halo, field)
    if (own > 0) then
      box = haloport_halo_interior(halo, field, 2)
      call expect(all(a(1:2, 2) == [4, 3]) .and. all(b(14, 1:2) == [2, 1]) .and. a(0, 1) == -1, 'a turn, and a wall')
      call expect(box%first(1) == 11 .and. box%last(1) == 13 .and. size(haloport_halo_rims(halo, field, 2)) == 0, 'own bounds')
    end if
    call haloport_halo_free(halo)
    call haloport_field_free(field)
    call haloport_block_grid_free(grid)
    call haloport_domain_free(domain)
  end subroutine
end module
