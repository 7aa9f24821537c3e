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

LocalBox moved(LocalBox box, const Index& first) {
  for (int axis = 0; axis < box.axes(); ++axis) {
    box.start[axis] += first[axis];
    box.stop[axis] += first[axis];
  }
  return box;
}

void move_callback(Wall& wall, const ElementType& element, const Index& first) {
  if (wall.kind != Wall::Kind::callback) return;
  wall.element = element;
  wall.call = [first, call = wall.call](const AnyField& field, const LocalBox& box, int axis, Side side) {
    call(field, moved(box, first), axis, side);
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

FieldSpec fortran_spec(const haloport_field_spec* spec, haloport_type type, const Index& first) {
  FieldSpec options = field_spec_of(spec, element_type<std::complex<double>>, first.size());
  for (Walls::OneSide* side : {&options.walls.low, &options.walls.high}) {
    for (Wall& wall : side->rules) {
      move_callback(wall, element_of(type), first);
      if (type >= HALOPORT_UINT8) check_is_logical(wall);
    }
  }
  return options;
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
    const FieldSpec options = fortran_spec(spec, type, per_axis(first, GIVEN(grid).axes()));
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

haloport_status haloport_fortran_field_create_on_blocks(const haloport_block_grid* grid, haloport_type type,
                                                        int count, const haloport_fortran_array* arrays,
                                                        int64_t step, int components_at, int padded,
                                                        const int* bare_walls,
                                                        const haloport_field_spec* spec,
                                                        haloport_field** field) {
  return created("haloport_field_create", field, [&] {
    const int axes = GIVEN(grid).axes();
    FieldSpec options = fortran_spec(spec, type, Index::filled(axes, 0));
    for (Walls::OneSide* side : {&options.walls.low, &options.walls.high}) {
      side->bare = *bare_walls++ != 0;
      if (side->bare) side->rules.resize(1);
    }
    const std::span given = elements<const haloport_fortran_array>(arrays, count, "arrays");
    std::vector<BlockArray> blocks;
    blocks.reserve(given.size());
    for (const haloport_fortran_array& array : given)
      blocks.push_back({array.data, column_major_layout(array.dimensions, array.shape, components_at,
                                                        padded != 0 || step >= 0)});
    if (step >= 0 && padded == 0 && !blocks.empty())
      check_fits_largest_block(*grid, blocks[0].layout, options);
    auto made = std::make_unique<haloport_field>(field_on_arrays(*grid, element_of(type), blocks, options));
    for (const haloport_fortran_array& array : given) {
      Index& first = made->first_indices.emplace_back();
      for (int axis = 0; axis < axes; ++axis)
        first.push_back(array.lower[axis < components_at ? axis : axis + array.dimensions - axes] +
                        options.ghosts.low[axis]);
    }
    if (step >= 0) made->block_step = static_cast<std::size_t>(step) * element_of(type).size;
    return made.release();
  });
}

haloport_status haloport_fortran_block_points(const haloport_field* field, int block,
                                              const haloport_box* cells, haloport_box* box) {
  return guarded("haloport_field_local", [&] {
    const AnyField& view = block_of(GIVEN(field), block);
    *box = c_box(moved(cells->axes == 0 ? view.local() : view.local(cxx_box<LocalIndex>(*cells)),
                       field->first_indices[static_cast<std::size_t>(block)]));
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
