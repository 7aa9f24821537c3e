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
