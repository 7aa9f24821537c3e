#include "arguments.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

MatrixSpec matrix_spec_of(const haloport_matrix_spec* spec) {
  const auto given = read_spec(&GIVEN(spec), haloport_matrix_spec_defaults(0, 0));
  return {given.rows,
          given.cols,
          given.block_rows,
          given.block_cols,
          given.first_process_row,
          given.first_process_col,
          given.leading_dimension,
          CHOICE(given.layout, MatrixLayout::tiles)};
}

haloport_matrix* new_matrix(const ProcessGrid& processes, haloport_type type, std::int64_t count, void* data,
                            const MatrixSpec& spec) {
  const ElementType element = element_of(type);
  return new haloport_matrix{
      {.is_matrix = true},
      AnyMatrix(processes, element, data, checked_count(count, data, element.size, "data"), spec)};
}

}  // namespace

haloport_status haloport_matrix_local_extents(const haloport_process_grid* processes,
                                              const haloport_matrix_spec* spec, int64_t extents[2]) {
  return guarded(__func__, [&] {
    std::ranges::copy(local_extents(GIVEN(processes), matrix_spec_of(spec)), &GIVEN(extents));
  });
}

haloport_status haloport_matrix_storage_size(const haloport_process_grid* processes,
                                             const haloport_matrix_spec* spec, int64_t* count) {
  return guarded(__func__, [&] { GIVEN(count) = storage_size(GIVEN(processes), matrix_spec_of(spec)); });
}

haloport_status haloport_matrix_create(const haloport_process_grid* processes, haloport_type type,
                                       int64_t count, void* data, const haloport_matrix_spec* spec,
                                       haloport_matrix** matrix) {
  return created(__func__, matrix,
                 [&] { return new_matrix(GIVEN(processes), type, count, data, matrix_spec_of(spec)); });
}

haloport_status haloport_matrix_from_descriptor(const haloport_process_grid* processes, haloport_type type,
                                                int64_t count, void* data, const int descriptor[9],
                                                haloport_matrix** matrix) {
  return created(__func__, matrix, [&] {
    const MatrixSpec spec =
        spec_from_descriptor(GIVEN(processes), elements<const int>(descriptor, 9, "descriptor"));
    return new_matrix(*processes, type, count, data, spec);
  });
}

void haloport_matrix_free(haloport_matrix* matrix) { delete matrix; }

haloport_status haloport_matrix_descriptor(const haloport_matrix* matrix, int context, int descriptor[9]) {
  return guarded(__func__, [&] { std::ranges::copy(GIVEN(matrix).descriptor(context), &GIVEN(descriptor)); });
}

haloport_status haloport_matrix_owner(const haloport_matrix* matrix, const int64_t global[2], int* rank) {
  return guarded(__func__, [&] { GIVEN(rank) = GIVEN(matrix).owner(per_axis(global, 2, "global")); });
}

haloport_status haloport_matrix_to_local(const haloport_matrix* matrix, const int64_t global[2],
                                         int64_t local[2]) {
  return guarded(__func__, [&] {
    std::ranges::copy(GIVEN(matrix).to_local(per_axis(global, 2, "global")), &GIVEN(local));
  });
}

haloport_status haloport_matrix_to_global(const haloport_matrix* matrix, const int64_t local[2],
                                          int64_t global[2]) {
  return guarded(__func__, [&] {
    std::ranges::copy(GIVEN(matrix).to_global(per_axis(local, 2, "local")), &GIVEN(global));
  });
}

haloport_status haloport_shift_columns(haloport_matrix* matrix, int64_t distance) {
  return guarded(__func__, [&] { shift_columns(GIVEN(matrix), distance); });
}

haloport_status haloport_shift_rows(haloport_matrix* matrix, int64_t distance) {
  return guarded(__func__, [&] { shift_rows(GIVEN(matrix), distance); });
}

haloport_status haloport_transpose(const haloport_matrix* from, haloport_matrix* to) {
  return guarded(__func__, [&] {
    with_arrays(from, to, [](const auto& a, const auto& t) { redistribute(a, t, {.axes = {1, 0}}); });
  });
}

haloport_status haloport_shift_create_columns(const haloport_matrix* matrix, int64_t distance,
                                              haloport_shift** shift) {
  return created(__func__, shift,
                 [&] { return new haloport_shift{Shift::columns(GIVEN(matrix), distance)}; });
}

haloport_status haloport_shift_create_rows(const haloport_matrix* matrix, int64_t distance,
                                           haloport_shift** shift) {
  return created(__func__, shift, [&] { return new haloport_shift{Shift::rows(GIVEN(matrix), distance)}; });
}

haloport_status haloport_shift_run(haloport_shift* shift, haloport_matrix* matrix) {
  return guarded(__func__, [&] { GIVEN(shift).run(GIVEN(matrix)); });
}

haloport_status haloport_shift_start(haloport_shift* shift, haloport_matrix* matrix) {
  return guarded(__func__, [&] { GIVEN(shift).pending = GIVEN(shift).start(GIVEN(matrix)); });
}

haloport_status haloport_shift_test(haloport_shift* shift, int* done) {
  return guarded(__func__, [&] { GIVEN(done) = GIVEN(shift).pending.test(); });
}

haloport_status haloport_shift_finish(haloport_shift* shift) {
  return guarded(__func__, [&] { GIVEN(shift).pending.finish(); });
}

haloport_status haloport_shift_cancel(haloport_shift* shift) {
  return guarded(__func__, [&] { GIVEN(shift).pending.cancel(); });
}

void haloport_shift_free(haloport_shift* shift) { delete shift; }

haloport_status haloport_gemm(double alpha, const haloport_matrix* a, const haloport_matrix* b, double beta,
                              haloport_matrix* c, const haloport_gemm_spec* spec) {
  return guarded(__func__, [&] {
    const auto given = read_spec(spec, haloport_gemm_spec_defaults());
    gemm({alpha, given.alpha_imaginary}, GIVEN(a), GIVEN(b), {beta, given.beta_imaginary}, GIVEN(c),
         {CHOICE(given.a, Op::conjugate_transpose), CHOICE(given.b, Op::conjugate_transpose)});
  });
}
