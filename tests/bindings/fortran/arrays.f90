! Every way in which Fortran can give an array. The grid has 12 x 4 cells, and is divided and periodic along axis 1.
module array_tests
  use, intrinsic :: iso_c_binding, only: c_associated, c_loc, c_ptr
  use checks
  implicit none
  private
  public :: test_arrays

  type :: cell
    real(real64) :: other = -1, rho = 0
    complex(real64) :: z = 0
    integer(int64) :: last = -1
  end type

  integer, parameter :: nx = 12, ny = 4
  type(haloport_grid) :: grid
  type(haloport_halo) :: halo
  integer :: i0, n
  type(c_ptr) :: exchanged

contains

  subroutine test_arrays()
    type(haloport_box) :: owned
    type(haloport_field) :: field
    real(real64), allocatable, target :: u(:, :)
    call haloport_grid_create(world, grid, [nx, ny], ranks=[0, 1], periodic=[.true., .false.])
    owned = haloport_grid_owned(grid)
    i0 = owned%first(1)
    n = owned%last(1) - i0 + 1
    allocate (u, source=before())
    call haloport_field_create(grid, u, field, ghosts=1, walls=haloport_wall_callback(note_address))
    call haloport_halo_create(field, halo)
    call kept_arrays()
    call dummies_are_not_copied()
    call exchanged_sections()
    call collectives_on_sections()
    call empty_arrays()
    call assumed_sizes(field, u)
    call wall_constants()
    call haloport_halo_free(halo)
    call haloport_field_free(field)
    call haloport_grid_free(grid)
  end subroutine

  subroutine note_address(data, box, axis, side)
    type(c_ptr), intent(in) :: data
    type(haloport_box), intent(in) :: box
    integer, intent(in) :: axis, side
    call expect(box%first(axis) == box%last(axis) .and. any(side == [haloport_low, haloport_high]), 'one layer')
    exchanged = data
  end subroutine

  function after()
    real(real64) :: after(0:n + 1, 0:ny + 1)
    integer :: i, j
    after = 0
    after(:, 1:ny) = reshape([((modulo(i0 + i - 2, nx) + 1 + nx*(j - 1), i=0, n + 1), j=1, ny)], [n + 2, ny])
  end function

  function before()
    real(real64) :: before(0:n + 1, 0:ny + 1)
    before = after()
    before([0, n + 1], :) = 0
  end function

  subroutine kept_arrays()
    type(cell), target :: cells(0:n + 1, 0:ny + 1)
    complex(real64), target :: z(0:n + 1, 0:ny + 1)
    real(real64), target :: u(0:n + 1, 0:ny + 1)
    real(real64), pointer :: rho(:, :)
    type(haloport_field) :: field
    type(haloport_matrix) :: matrix
    type(haloport_pending_sum) :: pending
    type(haloport_process_grid) :: processes
    character(*), parameter :: cause = 'a member such as cells%rho'

    rho => cells%rho
    processes = haloport_grid_processes(grid)
    call haloport_field_create(grid, cells%rho, field, ghosts=1, stat=stat, errmsg=message)
    call refused(cause)
    call haloport_field_create(grid, cells%z, field, ghosts=1, stat=stat, errmsg=message)
    call refused(cause)
    call haloport_field_create(grid, rho, field, ghosts=1, stat=stat, errmsg=message)
    call refused(cause)
    call haloport_field_create(grid, z%re, field, ghosts=1, stat=stat, errmsg=message)
    call refused(cause)
    call haloport_field_create(grid, u(n + 1:0:-1, :), field, ghosts=1, stat=stat, errmsg=message)
    call refused('runs backwards')
    call haloport_matrix_create(processes, cells%rho, matrix, 2, 2, stat=stat, errmsg=message)
    call refused(cause)
    call haloport_matrix_from_descriptor(processes, z%re, [1, 0, 2, 2, 2, 2, 0, 0, n + 2], matrix, stat, message)
    call refused(cause)
    call haloport_comm_start_sum(world, cells(:, 1)%rho, pending, stat, message)
    call refused(cause)
    call haloport_comm_start_sum(world, cells(1:1, 1)%rho, pending, stat, message)
    call refused(cause)

    cells(1, 1)%rho = me + 1
    call haloport_comm_start_sum(world, cells(1, 1)%rho, pending)
    call haloport_pending_sum_finish(pending)
    call haloport_pending_sum_free(pending)
    call expect(cells(1, 1)%rho == ranks*(ranks + 1)/2 .and. all(cells%other == -1), 'the sum of one member')
  end subroutine

  subroutine dummies_are_not_copied()
    real(real64), target :: levels(0:n + 1, 0:ny + 1, 2)
    real(real64), pointer :: level(:, :)
    levels = spread(before(), 3, 2)
    call exchange_dummy(levels(:, :, 2))
    call expect(c_associated(exchanged, c_loc(levels(0, 0, 2))), 'an exchange on the dummy itself')
    call expect(all(levels(:, :, 2) == after()) .and. all(levels(:, :, 1) == before()), "the dummy's ghosts")
    level => levels(:, :, 1)
    call haloport_halo_exchange(halo, level)
    call expect(c_associated(exchanged, c_loc(levels)) .and. all(level == after()), 'an exchange on the pointer itself')
  end subroutine

  subroutine exchange_dummy(p)
    real(real64), intent(inout) :: p(0:, 0:)
    call haloport_halo_exchange(halo, p)
  end subroutine

  subroutine exchanged_sections()
    type(cell), target :: cells(0:n + 1, 0:ny + 1), layers(2, 0:n + 1, 0:ny + 1)
    complex(real64) :: z(0:n + 1, 0:ny + 1)
    real(real64) :: u(0:n + 1, 0:ny + 1), wide(0:2*n + 3, 0:ny + 1)
    real(real64), pointer :: rho(:, :), rhos(:, :, :)

    cells%rho = before()
    call haloport_halo_exchange(halo, cells%rho)
    call expect(all(cells%rho == after()) .and. all(cells%other == -1) .and. all(cells%last == -1), 'a member')
    z = cmplx(before(), 7, real64)
    call haloport_halo_exchange(halo, z%re)
    call expect(all(z == cmplx(after(), 7, real64)), 'the real parts')
    u(n + 1:0:-1, ny + 1:0:-1) = before()
    call exchange_dummy(u(n + 1:0:-1, ny + 1:0:-1))
    call expect(all(u(n + 1:0:-1, ny + 1:0:-1) == after()), 'a dummy that runs backwards')
    wide = 1
    call haloport_halo_accumulate(halo, wide(1::2, :))
    call expect(all(wide([3, 2*n + 1], 1:ny) == 2) .and. all(wide(::2, :) == 1), 'an accumulation with gaps')

    cells%rho = before()
    layers(2, :, :)%rho = before()
    rho => cells%rho
    rhos => layers%rho
    call through_pointers(rho, rhos)
    call expect(all(cells%other == -1) .and. all(layers%other == -1) .and. all(layers(1, :, :)%rho == 0), 'the others')
  end subroutine

  ! The compiler does not see here that they point at members. Some compilers pass them rightly, and some cannot.
  subroutine through_pointers(rho, rhos)
    real(real64), pointer, intent(in) :: rho(:, :), rhos(:, :, :)
    call haloport_halo_exchange(halo, rho, stat, message)
    if (any(rho /= after())) call refused('a pointer to a member')
    call haloport_halo_exchange(halo, rhos(2, :, :), stat, message)
    if (any(rhos(2, :, :) /= after())) call refused('a pointer to a member')
  end subroutine

  subroutine collectives_on_sections()
    type(cell), target :: cells(4)
    real(real64), pointer :: rho(:)
    real(real64), allocatable :: gathered(:)
    real(real64) :: total, dealt(2*ranks)
    integer :: i

    cells%rho = [1, 2, 4, 8]*(me + 1)
    rho => cells%rho
    call haloport_comm_exact_dot(world, cells(4:1:-1)%rho, rho([1, 1, 2, 2]), total)
    call expect(total == 3*ranks*(ranks + 1)*(2*ranks + 1), 'the product of a member and a vector subscript')
    call haloport_comm_all_gather(world, cells(3:1:-2)%rho, gathered)
    call expect(all(gathered == [([4, 1]*i, i=1, ranks)]), 'members in reverse')
    call sum_tail(rho)
    call expect(all(cells%rho == [me + 1, [1, 2, 4]*ranks*(ranks + 1)]), 'a section of a pointer to a member')
    dealt = [(i, i=1, 2*ranks)]
    call haloport_comm_scatter(world, -dealt(2*ranks:1:-1), cells(::3)%rho)
    call expect(all(cells(::3)%rho == 2*(me - ranks) + [0, 1]) .and. all(cells%other == -1), 'an expression dealt out')
  end subroutine

  subroutine sum_tail(rho)
    real(real64), pointer, intent(in) :: rho(:)
    call haloport_comm_sum(world, rho(2:))
  end subroutine

  subroutine empty_arrays()
    real(real64), target :: a(3, 4)
    real(real64), allocatable :: gathered(:)
    real(real64) :: total
    type(haloport_pending_sum) :: pending
    type(haloport_grid) :: narrow
    type(haloport_box) :: owned
    type(haloport_field) :: field
    type(haloport_matrix) :: matrix
    integer :: last, extents(2)

    a = 1
    do last = 1, -2, -1
      call haloport_comm_start_sum(world, a(2:last, :), pending)
      call haloport_pending_sum_finish(pending)
      call haloport_pending_sum_free(pending)
      call haloport_comm_start_sum(world, a(1, 2:last), pending)
      call haloport_pending_sum_finish(pending)
      call haloport_pending_sum_free(pending)
      call haloport_comm_sum(world, a(2:last, :))
      call haloport_comm_exact_sum(world, a(:, 2:last), total)
      call haloport_comm_all_gather(world, a(2:last, 1), gathered)
      call expect(all(a == 1) .and. total == 0 .and. size(gathered) == 0, 'nothing from empty sections')
    end do

    ! Only rank 0 has cells, and rows.
    call haloport_grid_create(world, narrow, [3, 4], cuts=[haloport_cuts([1, (4, last=1, ranks)]), haloport_cuts([1, 5])])
    owned = haloport_grid_owned(narrow)
    call haloport_field_create(narrow, a(1:owned%last(1) - owned%first(1) + 1, :), field)
    call haloport_field_sum(field, total)
    call expect(total == 12, 'a field on an empty section')
    extents = haloport_matrix_local_extents(haloport_grid_processes(narrow), 3, 4)
    call haloport_matrix_create(haloport_grid_processes(narrow), a(1:extents(1), :), matrix, 3, 4)
    call haloport_matrix_free(matrix)
    call haloport_field_free(field)
    call haloport_grid_free(narrow)
  end subroutine

  subroutine assumed_sizes(field, u)
    type(haloport_field), intent(in) :: field
    real(real64), intent(inout), target :: u(0:, 0:)
    real(real64) :: whole(nx, ny), flat(nx*ny), piece(2)
    integer :: i

    u = before()
    call in_old_style(u, n + 2, whole, flat)
    call expect(all(u == -after()) .and. all(piece == [1, 2] + 2*me), 'arrays of assumed size')
  contains
    subroutine in_old_style(a, lda, table, list)
      integer, intent(in) :: lda
      real(real64), intent(inout), target :: a(lda, *), table(nx, *), list(*)
      call haloport_comm_sum(world, a, stat, message)
      call refused('haloport_comm_sum: the array is of assumed size')
      call haloport_comm_max(world, list, stat, message)
      call refused('haloport_comm_max: the array is of assumed size')
      call haloport_comm_broadcast(world, list, stat=stat, errmsg=message)
      call refused('haloport_comm_broadcast: the array is of assumed size')
      call haloport_halo_exchange(halo, table, stat, message)
      call refused('the array is real(real64) of shape (12, *)')
      call haloport_gather(field, table)
      call haloport_gather(field, list)
      if (me == 0) call expect(all([table(:, :ny), list(:nx*ny)] == [(mod(i, nx*ny) + 1, i=0, 2*nx*ny - 1)]), 'the whole')
      call haloport_comm_scatter(world, list, piece)
      if (me == 0) table(:, :ny) = -table(:, :ny)
      call haloport_scatter(table, field)
      call haloport_halo_exchange(halo, a)
    end subroutine
  end subroutine

  subroutine wall_constants()
    type(cell) :: inflow(2)
    real(real64), target :: v(2, 0:n + 1, 0:ny + 1)
    type(haloport_field) :: field
    type(haloport_halo) :: plan
    inflow%rho = [40, 50]
    v = 0
    call haloport_field_create(grid, v, field, ghosts=1, walls=haloport_wall_constant(inflow%rho))
    call haloport_halo_create(field, plan)
    call haloport_halo_exchange(plan, field)
    call expect(all(v(1, :, 0) == 40) .and. all(v(2, :, ny + 1) == 50), 'constants from members')
    call haloport_halo_free(plan)
    call haloport_field_free(field)
  end subroutine
end module
