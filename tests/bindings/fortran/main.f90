! Usage: fortran_tests [with[_blas][_hdf5] | abort | hang]
program fortran_tests
  use checks
  use array_tests
  use block_tests
  use particle_tests
  use collective_tests
  use column_tests
  use file_tests
  use grid_tests
  use halo_tests
  use mesh_tests
  implicit none
  type(haloport_session) :: session
  type(haloport_halo) :: never_made
  character(20) :: option

  call get_command_argument(1, option)
  call haloport_session_create(session)
  world = haloport_session_world(session)
  me = haloport_comm_rank(world)
  ranks = haloport_comm_size(world)
  if (option == 'abort' .and. me == ranks - 1) call haloport_halo_finish(never_made)
  if (option == 'hang') call wait_for_a_neighbour()
  call test_reductions()
  call test_moves()
  call test_ports()
  call test_grids()
  call test_placement()
  call test_halos()
  call test_arrays()
  call test_matrices(index(option, 'blas') > 0)
  call test_columns()
  call test_meshes()
  call test_blocks()
  call test_particles()
  call test_files(index(option, 'hdf5') > 0)
  if (me == 0) print '(a)', 'all of Fortran passed'
  call haloport_session_free(session)

contains

  subroutine wait_for_a_neighbour()
    type(haloport_grid) :: grid
    type(haloport_field) :: field
    type(haloport_halo) :: halo
    integer, target :: u(0:3, 0:3)
    u = 0
    call haloport_grid_create(world, grid, [2, 4], ranks=[1, 2])
    call haloport_field_create(grid, u, field, ghosts=1)
    call haloport_halo_create(field, halo)
    if (me == 0) call haloport_halo_exchange(halo, u)
    call haloport_comm_barrier(world)
  end subroutine
end program
