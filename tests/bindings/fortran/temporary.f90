! Must not compile: without `target`, the array might be a copy that dies before the exchange ends.
subroutine begin(grid, halo, u)
  use haloport
  implicit none
  type(haloport_grid), intent(in) :: grid
  type(haloport_halo), intent(in) :: halo
  real, intent(inout) :: u(0:9)
  type(haloport_field) :: field
  call haloport_field_create(grid, u, field, ghosts=1)
  call haloport_halo_start(halo, u)
end subroutine

! Nor this: a vector subscript always makes a copy.
subroutine pick(comm, grid, processes, u)
  use haloport
  implicit none
  type(haloport_comm), intent(in) :: comm
  type(haloport_grid), intent(in) :: grid
  type(haloport_process_grid), intent(in) :: processes
  real, intent(inout), target :: u(:)
  type(haloport_field) :: field
  type(haloport_matrix) :: matrix
  type(haloport_pending_sum) :: pending
  call haloport_field_create(grid, u([2, 1]), field)
  call haloport_matrix_create(processes, u([2, 1]), matrix, 2, 1)
  call haloport_comm_start_sum(comm, u([2, 1]), pending)
end subroutine
