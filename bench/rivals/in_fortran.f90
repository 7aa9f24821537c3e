! The Fortran side of language_bench.cpp.
module in_fortran
  use, intrinsic :: iso_c_binding
  use haloport
  implicit none

  real(c_double), pointer, contiguous :: u(:, :, :)
  type(haloport_field) :: field
  type(haloport_halo) :: halo

contains

  subroutine fortran_plan(grid, data, extent, halo_handle, field_handle) bind(C)
    type(c_ptr), value :: grid, data
    integer(c_int), value :: extent
    type(c_ptr), intent(out) :: halo_handle, field_handle
    call haloport_halo_free(halo)
    call haloport_field_free(field)
    call c_f_pointer(data, u, [extent, extent, extent])
    call haloport_field_create(haloport_grid(grid), u, field, ghosts=1)
    call haloport_halo_create(field, halo)
    halo_handle = halo%handle
    field_handle = field%handle
  end subroutine

  subroutine fortran_exchange_field() bind(C)
    call haloport_halo_exchange(halo, field)
  end subroutine

  subroutine fortran_exchange_array() bind(C)
    call haloport_halo_exchange(halo, u)
  end subroutine
end module
