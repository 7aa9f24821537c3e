// What the Fortran module needs beyond haloport.h. Users compile that module, so these last like the rest.
#pragma once

#include <haloport.h>

// A message or a description in Fortran's terms. It is lent like any text, and null for null.
HALOPORT_C_API const char* haloport_fortran_text(const void* text);
// From now on the reports of long waits are in those terms too.
HALOPORT_C_API void haloport_fortran_restate_reports(void);

HALOPORT_C_API int haloport_fortran_is_on_device(const void* address);

HALOPORT_C_API haloport_status haloport_fortran_comm_from_mpi(int handle, haloport_comm** comm);
HALOPORT_C_API haloport_status haloport_fortran_comm_mpi(const haloport_comm* comm, int* handle);

// For a contiguous array. The walls' constants are complex128, and a callback's box is moved by `first`.
HALOPORT_C_API haloport_status haloport_fortran_field_create(
    const haloport_grid* grid, haloport_type type, int dimensions, const int64_t* shape, const int64_t* first,
    int components_at, int padded, void* data, const haloport_field_spec* spec, haloport_field** field);
HALOPORT_C_API haloport_status haloport_fortran_field_create_on_map(
    const haloport_index_map* map, haloport_type type, int dimensions, const int64_t* shape,
    int components_at, int padded, void* data, const haloport_field_spec* spec, haloport_field** field);
// One block's contiguous array.
typedef struct haloport_fortran_array {  // NOLINT(modernize-use-using)
  void* data;
  int dimensions;
  int64_t shape[15];
  int64_t lower[15];
} haloport_fortran_array;

// `bare_walls` has a flag for each side. If the arrays are parts of one, `step` has the elements of each, and
// else is -1.
HALOPORT_C_API haloport_status haloport_fortran_field_create_on_blocks(
    const haloport_block_grid* grid, haloport_type type, int count, const haloport_fortran_array* arrays,
    int64_t step, int components_at, int padded, const int* bare_walls, const haloport_field_spec* spec,
    haloport_field** field);
// The points of some of a block's cells, or with no axes of all, as indices of its array.
HALOPORT_C_API haloport_status haloport_fortran_block_points(const haloport_field* field, int block,
                                                             const haloport_box* cells, haloport_box* box);
HALOPORT_C_API haloport_status haloport_fortran_field_copy(const haloport_field* field,
                                                           haloport_field** copy);

// Fails if the array, which is yet to be resized, had another number in the last call.
HALOPORT_C_API haloport_status haloport_fortran_particles_check_place(haloport_particles* particles,
                                                                      int number,
                                                                      const haloport_particle_array* array);
// haloport_particles_place() for one array.
HALOPORT_C_API haloport_status haloport_fortran_particles_place(haloport_particles* particles, int number,
                                                                const haloport_particle_array* array);

typedef struct CFI_cdesc_t CFI_cdesc_t;  // NOLINT(modernize-use-using)
// The bytes between neighbours along an array's first dimension. Each compiler lays out its descriptors in
// its own way, so `sample`, whose stride is known, shows where to look.
HALOPORT_C_API int64_t haloport_fortran_first_stride(const CFI_cdesc_t* array, const CFI_cdesc_t* sample,
                                                     int64_t known);
