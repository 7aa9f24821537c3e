// Matrices of 7 x 7, in blocks of 2 x 3.
#include "check.h"

enum { n = 7 };

static double entry(int64_t i, int64_t j) { return (double)(1 + (i + n) % n + 10 * ((j + n) % n)); }
static double shifted(int64_t i, int64_t j) { return entry(i - 1, j + 4); }
static double transposed(int64_t i, int64_t j) { return entry(j, i); }

// 2 A^T A - A^T.
static double product(int64_t i, int64_t j) {
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += entry(k, i) * entry(k, j);
  return 2 * sum - entry(j, i);
}

static void expect_matrix(haloport_matrix* matrix, const haloport_comm* comm,
                          double (*expected)(int64_t, int64_t)) {
  double whole[n][n];
  OK(haloport_gather(haloport_matrix_array(matrix), HALOPORT_FLOAT64, n * n, whole, 0, HALOPORT_ROW_MAJOR));
  for (int i = 0; i < n * n && rank_in(comm) == 0; ++i) EXPECT(whole[i / n][i % n] == expected(i / n, i % n));
}

static void fill(const haloport_matrix* matrix, double* data, const int64_t extents[2], int rank) {
  for (int64_t at = 0; at < extents[0] * extents[1]; ++at) {
    int64_t local[2] = {at % extents[0], at / extents[0]}, global[2];
    int owner;
    OK(haloport_matrix_to_global(matrix, local, global));
    OK(haloport_matrix_owner(matrix, global, &owner));
    OK(haloport_matrix_to_local(matrix, global, local));
    EXPECT(owner == rank && local[0] + extents[0] * local[1] == at);
    data[at] = entry(global[0], global[1]);
  }
}

// To a field that only rank 0 has, with the axes swapped.
static void to_one_rank(const haloport_comm* world, haloport_matrix* matrix) {
  haloport_grid_spec spec = haloport_grid_spec_defaults();
  spec.axes = 2;
  spec.cells[0] = spec.cells[1] = n;
  spec.ranks[0] = spec.ranks[1] = spec.leave_out = 1;
  haloport_grid* grid;
  haloport_field* field = NULL;
  double data[n * n] = {0};
  OK(haloport_grid_create(world, &spec, &grid));
  if (grid != NULL) OK(haloport_field_create(grid, HALOPORT_FLOAT64, n * n, data, NULL, &field));
  haloport_array *from = haloport_matrix_array(matrix), *to = haloport_field_array(field);
  OK(haloport_redistribute(from, to, NULL));
  for (int i = 0; i < n * n && grid != NULL; ++i) EXPECT(data[i] == entry(i / n, i % n));

  const int swapped[2] = {1, 0};
  haloport_redistribution_spec options = haloport_redistribution_spec_defaults();
  options.axes = swapped;
  options.axis_count = 2;
  haloport_redistribution* plan;
  OK(haloport_redistribution_create(from, to, &options, &plan));
  OK(haloport_redistribution_start(plan, from, to));
  for (int done = 0; !done;) OK(haloport_redistribution_test(plan, &done));
  for (int i = 0; i < n * n && grid != NULL; ++i) EXPECT(data[i] == entry(i % n, i / n));
  OK(haloport_redistribution_start(plan, from, to));
  OK(haloport_redistribution_cancel(plan));
  REFUSED(haloport_redistribution_run(plan, from, to), "cancelled");
  haloport_redistribution_free(plan);
  haloport_field_free(field);
  haloport_grid_free(grid);
}

void test_matrices(const haloport_comm* world, int with_blas) {
  haloport_process_grid_spec ranks = haloport_process_grid_spec_defaults();
  ranks.axes = 2;
  haloport_process_grid* processes;
  OK(haloport_process_grid_create(world, &ranks, &processes));
  haloport_matrix_spec spec = haloport_matrix_spec_defaults(n, n);
  spec.block_rows = 2;
  spec.block_cols = 3;
  int64_t count, extents[2];
  OK(haloport_matrix_storage_size(processes, &spec, &count));
  OK(haloport_matrix_local_extents(processes, &spec, extents));

  double a_data[n * n], c_data[n * n];
  haloport_matrix *a, *c;
  int descriptor[9];
  OK(haloport_matrix_create(processes, HALOPORT_FLOAT64, count, a_data, &spec, &a));
  OK(haloport_matrix_descriptor(a, 5, descriptor));
  EXPECT(descriptor[1] == 5 && descriptor[2] == n && descriptor[4] == 2 && descriptor[5] == 3);
  OK(haloport_matrix_from_descriptor(processes, HALOPORT_FLOAT64, n * n, c_data, descriptor, &c));
  fill(a, a_data, extents, rank_in(world));
  to_one_rank(world, a);
  OK(haloport_transpose(a, c));
  expect_matrix(c, world, transposed);

  haloport_gemm_spec first_transposed = haloport_gemm_spec_defaults();
  first_transposed.a = HALOPORT_OP_TRANSPOSE;
  if (with_blas) {
    OK(haloport_gemm(2, a, a, -1, c, &first_transposed));
    expect_matrix(c, world, product);
  }

  haloport_shift* shift;
  OK(haloport_shift_create_columns(a, 1, &shift));
  OK(haloport_shift_run(shift, a));
  OK(haloport_shift_start(shift, a));
  OK(haloport_shift_finish(shift));
  OK(haloport_shift_columns(a, 2));
  OK(haloport_shift_rows(a, -1));
  expect_matrix(a, world, shifted);
  OK(haloport_shift_start(shift, a));
  OK(haloport_shift_cancel(shift));
  REFUSED(haloport_shift_run(shift, a), "cancelled");
  haloport_shift_free(shift);
  haloport_matrix_free(a);
  haloport_matrix_free(c);
  haloport_process_grid_free(processes);
}
