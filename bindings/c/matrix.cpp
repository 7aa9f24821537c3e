#include "generated/specs.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

haloport_matrix* new_matrix(const ProcessGrid& processes, haloport_type type, std::int64_t count, void* data,
                            const MatrixSpec& spec) {
  const ElementType element = element_of(type);
  return new haloport_matrix{
      {.is_matrix = true},
      AnyMatrix(processes, element, data, checked_count(count, data, element.size, "data"), spec)};
}

}  // namespace

haloport_status haloport_matrix_create(const haloport_process_grid* processes, haloport_type type,
                                       int64_t count, void* data, const haloport_matrix_spec* spec,
                                       haloport_matrix** matrix) {
  return created(__func__, matrix,
                 [&] { return new_matrix(GIVEN(processes), type, count, data, cxx_spec(&GIVEN(spec))); });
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

haloport_status haloport_transpose(const haloport_matrix* from, haloport_matrix* to) {
  return guarded(__func__, [&] {
    with_arrays(from, to, [](const auto& a, const auto& t) { redistribute(a, t, {.axes = {1, 0}}); });
  });
}

haloport_status haloport_shift_start(haloport_shift* shift, haloport_matrix* matrix) {
  return guarded(__func__, [&] { GIVEN(shift).pending = GIVEN(shift).start(GIVEN(matrix)); });
}

haloport_status haloport_gemm(double alpha, const haloport_matrix* a, const haloport_matrix* b, double beta,
                              haloport_matrix* c, const haloport_gemm_spec* spec) {
  return guarded(__func__, [&] {
    const haloport_gemm_spec given = c_spec(spec);
    gemm({alpha, given.alpha_imaginary}, GIVEN(a), GIVEN(b), {beta, given.beta_imaginary}, GIVEN(c),
         cxx_spec(spec));
  });
}
