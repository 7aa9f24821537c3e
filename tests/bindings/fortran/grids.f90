module grid_tests
  use checks
  implicit none

contains

  subroutine test_grids()
    type(haloport_process_grid) :: processes
    type(haloport_grid) :: grid, same
    type(haloport_box) :: owned
    integer :: i, token

    call haloport_process_grid_create(world, processes, ranks=[1, 0], periodic=[.false., .true.])
    call expect(all(haloport_process_grid_ranks(processes) == [1, ranks]), 'the chosen ranks')
    call expect(all(haloport_process_grid_coords(processes) == [0, me]), 'coordinates from 0')
    call expect(haloport_process_grid_neighbour(processes, 2, -1) == modulo(me - 1, ranks), 'axis 2 is the second')
    call expect(haloport_process_grid_neighbour(processes, 1, 1) == haloport_no_rank, 'a wall')
    call expect(haloport_process_grid_rank_at(processes, [0, ranks]) == 0, 'wrapping')
    if (me == 0) call expect(haloport_comm_size(haloport_process_grid_along(processes, [2])) == ranks, 'a line')
    token = me
    call haloport_process_grid_shift(processes, 2, 1, token)
    call expect(token == modulo(me - 1, ranks), 'a shift')
    call haloport_process_grid_shift(processes, 0, 1, token, stat, message)
    call refused('there is no axis 0; give 1 to 2')

    ! Rank r gets 2r + 1 cells.
    call haloport_grid_create_on(processes, grid, [3, ranks**2], [haloport_cuts(), haloport_cuts([(i**2 + 1, i=0, ranks)])])
    owned = haloport_grid_owned(grid)
    call expect(all(owned%first(:3) == [1, me**2 + 1, 1]) .and. all(owned%last(:3) == [3, (me + 1)**2, 1]), 'cells from 1')
    call haloport_grid_from_owned(world, owned%first(:2), owned%last(:2), same, periodic=.true.)
    call expect(all(haloport_grid_cells(same) == [3, ranks**2]), 'the cells of all boxes')
    call expect(haloport_grid_owner(same, [1, me**2 + 1]) == me .and. haloport_grid_owner(same, [3, 0]) == ranks - 1, 'owners')
    call haloport_grid_free(same)
    call haloport_grid_free(grid)
    call haloport_process_grid_free(processes)

    ! Under HALOPORT_SHUFFLE, a grid that may reorder moves every rank but the first.
    call haloport_grid_create(world, grid, [12, 12])
    call haloport_grid_create(world, same, [12, 12], reorder=.true.)
    call expect(haloport_comm_rank(haloport_grid_comm(grid)) == me, "the world's numbers by default")
    call get_environment_variable('HALOPORT_SHUFFLE', length=i)
    if (i > 0 .and. me > 0) call expect(haloport_comm_rank(haloport_grid_comm(same)) /= me, 'other numbers on request')
    call haloport_grid_free(same)
    call haloport_grid_free(grid)

    call haloport_grid_create(world, grid, [8, 8], periodic=[.true.], stat=stat, errmsg=message)
    call refused('periodic has 1 entries for 2 axes')
    call haloport_grid_create(world, grid, [(2, i=1, 9)], stat=stat, errmsg=message)
    call refused('a grid has 1 to 8 axes')
    call haloport_grid_create(world, grid, [8, 8], ranks=[ranks + 1, 1], stat=stat, errmsg=message)
    call refused('haloport: Grid: ')
    call haloport_grid_create(world, grid, [8, 8], ranks=1, leave_out=.true.)
    call expect(haloport_is_empty(grid) .eqv. me > 0, 'ranks left out')
    call haloport_grid_free(grid)
  end subroutine

  ! Four blocks of 3x2 cut 10 links, and rows of 4 dealt out by sixes cut 14.
  subroutine test_placement()
    type(haloport_machine) :: machine
    type(haloport_placement) :: placed, unplaced
    type(haloport_loads) :: ours, theirs
    type(haloport_place) :: place
    type(haloport_sites) :: sites
    character(30) :: padded_name = 'cluster:4x6'

    call haloport_machine_parse(padded_name, machine)
    call haloport_placement_create(machine, placed, ranks=[6, 0])
    call haloport_placement_unplaced(placed, unplaced)
    ours = haloport_placement_loads(placed)
    theirs = haloport_placement_loads(unplaced)
    call expect(all(haloport_placement_ranks(placed) == [6, 4]) .and. haloport_machine_slots(machine) == 24, 'the shape')
    call expect(all([ours%cost, theirs%cost] == [10, 14]*haloport_machine_distance(machine, 0, 1)), 'the costs')
    place = haloport_placement_place(placed, 17)
    call expect(haloport_placement_launch_rank(placed, 17) == 6*place%node + place%slot, 'the launch rank')
    call expect(index(haloport_placement_file_text(placed, haloport_file_open_mpi), 'rank 23=') > 0, 'a rank file')
    call haloport_placement_free(placed)
    call haloport_placement_free(unplaced)
    call haloport_machine_free(machine)
    call haloport_sites_create(world, sites)
    place = haloport_sites_place(sites, me)
    call expect(place%node*ranks/haloport_machine_nodes(haloport_sites_machine(sites)) + place%slot == me, 'the site')
    call haloport_sites_free(sites)
  end subroutine

  subroutine test_matrices(with_blas)
    logical, intent(in) :: with_blas
    integer, parameter :: n = 7
    complex(real64), parameter :: alpha = (2, 1), beta = (0, -1)
    type(haloport_process_grid) :: processes
    type(haloport_matrix) :: a, c
    type(haloport_shift) :: shift
    type(haloport_grid) :: grid
    type(haloport_field) :: field
    type(haloport_redistribution) :: plan
    complex(real64), allocatable, target :: a_data(:, :), c_data(:)
    complex(real64), target :: whole(n, n), got(n, n)
    integer :: extents(2), global(2), i, j

    whole = reshape([((cmplx(i + 10*j, i*j, real64), i=1, n), j=1, n)], [n, n])
    call haloport_process_grid_create(world, processes, [0, 0], numbering=haloport_column_major)
    extents = haloport_matrix_local_extents(processes, n, n, 2, 3)
    allocate (a_data(extents(1) + 2, extents(2)))
    allocate (c_data(haloport_matrix_storage_size(processes, n, n, 3, 2, layout=haloport_layout_tiles)))
    call haloport_matrix_create(processes, a_data, a, n, n, block_rows=2, block_cols=3)
    call haloport_matrix_create(processes, c_data, c, n, n, 3, 2, layout=haloport_layout_tiles)
    call haloport_scatter(reshape(whole, [n, n, 1]), a, stat=stat, errmsg=message)
    call refused('give any components first')
    call haloport_scatter(whole, a)
    do j = 1, extents(2)
      do i = 1, extents(1)
        global = haloport_matrix_to_global(a, [i, j])
        call expect(a_data(i, j) == whole(global(1), global(2)) .and. haloport_matrix_owner(a, global) == me, 'the entry')
        call expect(all(haloport_matrix_to_local(a, global) == [i, j]), 'its local indices')
      end do
    end do
    call haloport_transpose(a, c)
    call expect_matrix(c, transpose(whole), 'a transpose')
    if (with_blas) then
      call haloport_gemm(alpha, a, a, beta, c, op_b=haloport_op_conjugate_transpose)
      call expect_matrix(c, alpha*matmul(whole, conjg(transpose(whole))) + beta*transpose(whole), 'a product')
    end if

    call haloport_matrix_free(c)
    call haloport_matrix_from_descriptor(processes, a_data, haloport_matrix_descriptor(a, 0), c)
    call haloport_shift_create_rows(c, -1, shift)
    call haloport_shift_cancel(shift)
    call haloport_shift_start(shift, c)
    call haloport_shift_finish(shift)
    call haloport_shift_columns(c, 3)
    whole = cshift(cshift(whole, -1, 1), 3, 2)
    call expect_matrix(a, whole, 'shifts')

    call haloport_grid_create(world, grid, [n, n], ranks=1, leave_out=.true.)
    if (me == 0) call haloport_field_create(grid, got, field)
    call haloport_redistribution_create(a, field, plan, axes=[2, 1])
    call haloport_redistribution_cancel(plan)
    call haloport_redistribution_run(plan, a, field)
    call expect(me > 0 .or. all(got == transpose(whole)), 'swapped axes')
    call haloport_redistribute(field, a)
    call expect_matrix(a, transpose(whole), 'the way back')

    call haloport_redistribution_start(plan, a, field)
    call haloport_redistribution_cancel(plan)
    call haloport_redistribution_run(plan, a, field, stat, message)
    call refused('cancelled')
    call haloport_shift_start(shift, c)
    call haloport_shift_cancel(shift)
    call haloport_shift_run(shift, c, stat, message)
    call refused('cancelled')
    call haloport_redistribution_free(plan)
    call haloport_shift_free(shift)
  contains
    subroutine expect_matrix(matrix, expected, what)
      type(haloport_matrix), intent(in) :: matrix
      complex(real64), intent(in) :: expected(n, n)
      character(*), intent(in) :: what
      complex(real64) :: gathered(n, n)
      gathered = 0
      call haloport_gather(matrix, gathered)
      call expect(me > 0 .or. all(gathered == expected), what)
    end subroutine
  end subroutine
end module
