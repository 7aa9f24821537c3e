#include "fortran.h"

#include "arguments.hpp"
#include "array_layout.hpp"
#include "dialects.hpp"

#include <cstddef>
#include <cstring>
#include <utility>

using namespace haloport;
using namespace haloport::bindings;

namespace {

void move_callback(Wall& wall, const ElementType& element, const Index& first) {
  if (wall.kind != Wall::Kind::callback) return;
  wall.element = element;
  wall.call = [first, call = wall.call](const AnyField& field, LocalBox box, int axis, Side side) {
    for (int each = 0; each < box.axes(); ++each) {
      box.start[each] += first[each];
      box.stop[each] += first[each];
    }
    call(field, box, axis, side);
  };
}

void check_is_logical(const Wall& wall) {
  for (std::size_t i = 0; i < wall.values.size(); i += sizeof(std::complex<double>)) {
    std::complex<double> value;
    std::memcpy(static_cast<void*>(&value), &wall.values[i], sizeof value);
    if (value != 0.0 && value != 1.0)
      throw BadArgument("the elements are logical; give the wall .true. or .false.");
  }
}

ArrayLayout column_major_layout(int dimensions, const std::int64_t* shape, int components_at, int padded) {
  ArrayLayout array{.shape = {shape, shape + dimensions},
                    .strides = {},
                    .components_at = components_at,
                    .padded = padded != 0};
  for (std::int64_t stride = 1; const std::int64_t extent : array.shape)
    array.strides.push_back(std::exchange(stride, stride * extent));
  return array;
}

}  // namespace

const char* haloport_fortran_text(const void* text) {
  const char* restated = static_cast<const char*>(text);
  if (text != nullptr) guarded(__func__, [&] { restated = lend_text(in_fortran(restated)); });
  return restated;
}

void haloport_fortran_restate_reports() { detail::restate_reports(in_fortran); }

int haloport_fortran_is_on_device(const void* address) {
  return guarded(__func__, [&] { detail::check_on_host(address, ""); }) == HALOPORT_OK ? 0 : 1;
}

#if HALOPORT_MPI

haloport_status haloport_fortran_comm_from_mpi(int handle, haloport_comm** comm) {
  return created("haloport_comm_from_mpi", comm,
                 [&] { return new haloport_comm{Comm::from_fortran(handle)}; });
}

haloport_status haloport_fortran_comm_mpi(const haloport_comm* comm, int* handle) {
  return guarded("haloport_comm_mpi", [&] { GIVEN(handle) = MPI_Comm_c2f(GIVEN(comm).mpi()); });
}

#else

haloport_status haloport_fortran_comm_from_mpi(int /*handle*/, haloport_comm** comm) {
  return created("haloport_comm_from_mpi", comm, []() -> haloport_comm* {
    throw BadArgument("this Haloport was built without MPI; take the world of a session instead");
  });
}

haloport_status haloport_fortran_comm_mpi(const haloport_comm* /*comm*/, int* /*handle*/) {
  return guarded("haloport_comm_mpi", [] { throw BadArgument("this Haloport was built without MPI"); });
}

#endif

haloport_status haloport_fortran_field_create(const haloport_grid* grid, haloport_type type, int dimensions,
                                              const int64_t* shape, const int64_t* first, int components_at,
                                              int padded, void* data, const haloport_field_spec* spec,
                                              haloport_field** field) {
  return created("haloport_field_create", field, [&] {
    FieldSpec options = field_spec_of(spec, element_type<std::complex<double>>, GIVEN(grid).axes());
    for (Walls::OneSide* side : {&options.walls.low, &options.walls.high}) {
      for (Wall& wall : side->rules) {
        move_callback(wall, element_of(type), per_axis(first, grid->axes()));
        if (type >= HALOPORT_UINT8) check_is_logical(wall);
      }
    }
    return new haloport_field(
        field_on_array<Grid>(*grid, element_of(type), data,
                             column_major_layout(dimensions, shape, components_at, padded), options));
  });
}

haloport_status haloport_fortran_field_create_on_map(const haloport_index_map* map, haloport_type type,
                                                     int dimensions, const int64_t* shape, int components_at,
                                                     int padded, void* data, const haloport_field_spec* spec,
                                                     haloport_field** field) {
  return created("haloport_field_create", field, [&] {
    return new haloport_field(field_on_array<IndexMap>(
        GIVEN(map), element_of(type), data, column_major_layout(dimensions, shape, components_at, padded),
        field_spec_of(spec, element_of(type), 1)));
  });
}

haloport_status haloport_fortran_field_copy(const haloport_field* field, haloport_field** copy) {
  return created("haloport_halo_create", copy, [&] { return new haloport_field(GIVEN(field)); });
}

int64_t haloport_fortran_first_stride(const CFI_cdesc_t* array, const CFI_cdesc_t* sample, int64_t known) {
  const auto word_of = [](const void* descriptor, std::size_t number) {
    std::ptrdiff_t word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(descriptor) + number * sizeof word, sizeof word);
    return word;
  };
  std::size_t number = 0;
  while (word_of(sample, number) != known) ++number;
  return word_of(array, number);
}
