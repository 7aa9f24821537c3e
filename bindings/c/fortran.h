// What the Fortran module needs beyond haloport.h. Users compile that module, so these last like the rest.
#pragma once

#include <haloport.h>

extern "C" {

HALOPORT_C_API haloport_status haloport_fortran_comm_from_mpi(int handle, haloport_comm** comm);
HALOPORT_C_API haloport_status haloport_fortran_comm_mpi(const haloport_comm* comm, int* handle);

// For a contiguous array. The walls' constants are complex128, and a callback's box is moved by `first`.
HALOPORT_C_API haloport_status haloport_fortran_field_create(const haloport_grid* grid, haloport_type type,
                                                             int dimensions, const int64_t* shape,
                                                             const int64_t* first, int padded, void* data,
                                                             const haloport_field_spec* spec,
                                                             haloport_field** field);
HALOPORT_C_API haloport_status haloport_fortran_field_copy(const haloport_field* field,
                                                           haloport_field** copy);
}
