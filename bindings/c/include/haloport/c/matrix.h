/// \file
/// Block-cyclic matrices on the caller's arrays, their shifts and their products.
#ifndef HALOPORT_C_MATRIX_H
#define HALOPORT_C_MATRIX_H

#include <haloport/c/grid.h>

/// A matrix whose blocks go round the rows and the columns of a process grid with two axes.
typedef struct haloport_matrix haloport_matrix;
/// A plan for one shift. It serves any matrix that is laid out the same.
typedef struct haloport_shift haloport_shift;

/// How a rank stores its blocks.
typedef int haloport_matrix_layout;
/// In one array, as ScaLAPACK does, or each contiguous and of full size.
enum { HALOPORT_LAYOUT_COLUMN_MAJOR, HALOPORT_LAYOUT_TILES };

/// The shape of a matrix, as in `haloport::MatrixSpec`.
typedef struct haloport_matrix_spec {
  size_t size;  ///< set by the defaults
  int64_t rows;
  int64_t cols;
  int64_t block_rows;
  int64_t block_cols;
  int64_t first_process_row;  ///< of the rank that has the first block
  int64_t first_process_col;
  int64_t leading_dimension;  ///< 0 leaves no gap between local columns
  haloport_matrix_layout layout;
  int unused;
} haloport_matrix_spec;

/// Blocks of 64 by 64, in ScaLAPACK's layout.
static inline haloport_matrix_spec haloport_matrix_spec_defaults(int64_t rows, int64_t cols) {
  const haloport_matrix_spec spec = {
      sizeof spec, rows, cols, 64, 64, 0, 0, 0, HALOPORT_LAYOUT_COLUMN_MAJOR, 0};
  return spec;
}

/// This rank's rows and columns.
HALOPORT_C_API haloport_status haloport_matrix_local_extents(const haloport_process_grid* processes,
                                                             const haloport_matrix_spec* spec,
                                                             int64_t extents[2]);
/// The elements that a matrix needs on this rank.
HALOPORT_C_API haloport_status haloport_matrix_storage_size(const haloport_process_grid* processes,
                                                            const haloport_matrix_spec* spec, int64_t* count);

/// `data` has exactly that many elements, or at least that many with a leading dimension. Not collective.
HALOPORT_C_API haloport_status haloport_matrix_create(const haloport_process_grid* processes,
                                                      haloport_type type, int64_t count, void* data,
                                                      const haloport_matrix_spec* spec,
                                                      haloport_matrix** matrix);
/// The same for an array of ScaLAPACK's. `processes` was made without `reorder`, and matches its context.
HALOPORT_C_API haloport_status haloport_matrix_from_descriptor(const haloport_process_grid* processes,
                                                               haloport_type type, int64_t count, void* data,
                                                               const int descriptor[9],
                                                               haloport_matrix** matrix);
/// Frees the handle, and leaves the data alone.
HALOPORT_C_API void haloport_matrix_free(haloport_matrix* matrix);

/// For ScaLAPACK, given a BLACS context with the ranks in the same places.
HALOPORT_C_API haloport_status haloport_matrix_descriptor(const haloport_matrix* matrix, int context,
                                                          int descriptor[9]);
/// The rank that holds a row and column of the whole matrix.
HALOPORT_C_API haloport_status haloport_matrix_owner(const haloport_matrix* matrix, const int64_t global[2],
                                                     int* rank);
/// Its local indices on that rank.
HALOPORT_C_API haloport_status haloport_matrix_to_local(const haloport_matrix* matrix,
                                                        const int64_t global[2], int64_t local[2]);
/// From this rank's local indices to those of the whole matrix.
HALOPORT_C_API haloport_status haloport_matrix_to_global(const haloport_matrix* matrix,
                                                         const int64_t local[2], int64_t global[2]);

/// In place, new A(i, j) = old A(i, (j + distance) mod cols). Collective.
HALOPORT_C_API haloport_status haloport_shift_columns(haloport_matrix* matrix, int64_t distance);
/// In place, new A(i, j) = old A((i + distance) mod rows, j). Collective.
HALOPORT_C_API haloport_status haloport_shift_rows(haloport_matrix* matrix, int64_t distance);
/// Sets `to(j, i)` to `from(i, j)`. Collective.
HALOPORT_C_API haloport_status haloport_transpose(const haloport_matrix* from, haloport_matrix* to);

/// The plan of haloport_shift_columns(). Collective.
HALOPORT_C_API haloport_status haloport_shift_create_columns(const haloport_matrix* matrix, int64_t distance,
                                                             haloport_shift** shift);
/// The plan of haloport_shift_rows(). Collective.
HALOPORT_C_API haloport_status haloport_shift_create_rows(const haloport_matrix* matrix, int64_t distance,
                                                          haloport_shift** shift);
/// Shifts. Every rank calls it, and waits only for its peers.
HALOPORT_C_API haloport_status haloport_shift_run(haloport_shift* shift, haloport_matrix* matrix);
/// Sends the first pieces and returns. Until it is finished, neither read nor write the matrix.
HALOPORT_C_API haloport_status haloport_shift_start(haloport_shift* shift, haloport_matrix* matrix);
/// Moves what it can without waiting, and tells whether this rank is done.
HALOPORT_C_API haloport_status haloport_shift_test(haloport_shift* shift, int* done);
/// Waits until this rank is done.
HALOPORT_C_API haloport_status haloport_shift_finish(haloport_shift* shift);
/// Gives up a run in flight, without waiting. The matrix stays half shifted, and the plan refuses further
/// runs.
HALOPORT_C_API haloport_status haloport_shift_cancel(haloport_shift* shift);
/// Never waits, and takes null. What was made from it lives on.
HALOPORT_C_API void haloport_shift_free(haloport_shift* shift);

/// What is done to a factor of a product.
typedef int haloport_op;
/// The values of a `haloport_op`.
enum { HALOPORT_OP_NONE, HALOPORT_OP_TRANSPOSE, HALOPORT_OP_CONJUGATE_TRANSPOSE };

/// Options of a product.
typedef struct haloport_gemm_spec {
  size_t size;  ///< set by the defaults
  haloport_op a;
  haloport_op b;
  double alpha_imaginary;  ///< for complex matrices
  double beta_imaginary;
} haloport_gemm_spec;

/// Nothing is transposed, and alpha and beta are real.
static inline haloport_gemm_spec haloport_gemm_spec_defaults(void) {
  const haloport_gemm_spec spec = {sizeof spec, HALOPORT_OP_NONE, HALOPORT_OP_NONE, 0, 0};
  return spec;
}

/// C = alpha op(A) op(B) + beta C, on one process grid. `spec` may be null. Collective.
HALOPORT_C_API haloport_status haloport_gemm(double alpha, const haloport_matrix* a, const haloport_matrix* b,
                                             double beta, haloport_matrix* c, const haloport_gemm_spec* spec);

#endif
