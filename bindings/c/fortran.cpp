// What the Fortran module needs beyond haloport.h. Its source is installed, so these last like the rest.
#include "arguments.hpp"
#include "array_layout.hpp"

#include <haloport/error.hpp>

using namespace haloport;
using namespace haloport::bindings;

extern "C" {

HALOPORT_C_API haloport_status haloport_fortran_comm_from_mpi([[maybe_unused]] int handle,
                                                              haloport_comm** comm) {
  return created("haloport_comm_from_mpi", comm, [&]() -> haloport_comm* {
#if HALOPORT_MPI
    // Open MPI ends the job if a handle is converted too early.
    int started = 0;
    MPI_Initialized(&started);
    MPI_Comm mpi = started != 0 ? MPI_Comm_f2c(handle) : MPI_COMM_WORLD;
    if (mpi == MPI_Comm{})
      throw BadArgument(std::to_string(handle) + " is not the handle of an MPI communicator");
    return new haloport_comm{Comm(mpi)};
#else
    throw BadArgument("this Haloport was built without MPI; take the world of a session instead");
#endif
  });
}

HALOPORT_C_API haloport_status haloport_fortran_comm_mpi([[maybe_unused]] const haloport_comm* comm,
                                                         [[maybe_unused]] int* handle) {
  return guarded("haloport_comm_mpi", [&] {
#if HALOPORT_MPI
    GIVEN(handle) = MPI_Comm_c2f(GIVEN(comm).mpi());
#else
    throw BadArgument("this Haloport was built without MPI");
#endif
  });
}

// For a contiguous array of `dimensions` extents.
HALOPORT_C_API haloport_status haloport_fortran_field_create(const haloport_grid* grid, haloport_type type,
                                                             int dimensions, const int64_t* shape, int padded,
                                                             void* data, const haloport_field_spec* spec,
                                                             haloport_field** field) {
  return created("haloport_field_create", field, [&] {
    const FieldSpec options = field_spec_of(spec, element_of(type), GIVEN(grid).axes());
    ArrayLayout array{.shape = {shape, shape + dimensions},
                      .strides = {},
                      .components_first = options.component_order == ComponentOrder::innermost,
                      .padded = padded != 0};
    for (std::int64_t stride = 1; const std::int64_t extent : array.shape)
      array.strides.push_back(std::exchange(stride, stride * extent));
    return new haloport_field{{}, field_on_array(*grid, element_of(type), data, array, options)};
  });
}
}
