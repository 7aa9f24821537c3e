#include "check.h"

static void reductions(const haloport_comm* world, int rank, int size) {
  const int32_t mine[2] = {rank + 1, -rank};
  int32_t out[2];
  OK(haloport_comm_sum(world, HALOPORT_INT32, 2, mine, out));
  EXPECT(out[0] == size * (size + 1) / 2 && out[1] == -size * (size - 1) / 2);
  OK(haloport_comm_min(world, HALOPORT_INT32, 2, mine, out));
  EXPECT(out[0] == 1 && out[1] == 1 - size);
  OK(haloport_comm_max(world, HALOPORT_INT32, 2, mine, out));
  EXPECT(out[0] == size && out[1] == 0);
  OK(haloport_comm_exclusive_scan(world, HALOPORT_INT32, 2, mine, out));
  EXPECT(out[0] == rank * (rank + 1) / 2);

  // The top bit tells the unsigned types from the signed.
  uint8_t byte = rank == 0 ? 200 : 3;
  OK(haloport_comm_max(world, HALOPORT_UINT8, 1, &byte, &byte));
  EXPECT(byte == 200);

  float complex_number[2] = {(float)rank, 1};
  haloport_pending_sum* pending;
  int done = 0;
  OK(haloport_comm_start_sum(world, HALOPORT_COMPLEX64, 1, complex_number, complex_number, &pending));
  while (!done) OK(haloport_pending_sum_test(pending, &done));
  OK(haloport_pending_sum_finish(pending));
  haloport_pending_sum_free(pending);
  EXPECT(2 * (int)complex_number[0] == size * (size - 1) && (int)complex_number[1] == size);

  const int each = size % 2 == 0 ? size / 2 : size;
  haloport_comm *instance, *across;
  OK(haloport_comm_ensemble(world, size / each, &instance, &across));
  EXPECT(size_of(instance) == each && rank_in(instance) == rank % each && rank_in(across) == rank / each);
  haloport_comm_free(instance);
  haloport_comm_free(across);
  REFUSED(haloport_comm_ensemble(world, size + 1, &instance, NULL), "equal instances");

  int32_t unused = rank + 5;
  OK(haloport_comm_start_sum(world, HALOPORT_INT32, 1, &unused, &unused, &pending));
  haloport_pending_sum_free(pending);
  REFUSED(haloport_comm_barrier(world), "never finished");
  OK(haloport_comm_start_sum(world, HALOPORT_INT32, 1, &unused, &unused, &pending));
  OK(haloport_pending_sum_cancel(pending));
  OK(haloport_pending_sum_finish(pending));
  haloport_pending_sum_free(pending);
  EXPECT(unused == rank + 5);

  double value = rank == size / 2 ? -1 : rank;
  int64_t location = 10 + rank;
  OK(haloport_comm_locate(world, HALOPORT_MIN, &value, &location));
  EXPECT(value == -1 && location == 10 + size / 2);

  REFUSED(haloport_comm_min(world, HALOPORT_COMPLEX64, 1, out, out),
          "haloport_comm_min: the elements are complex64");
  REFUSED(haloport_comm_sum(world, 0, 1, mine, out), "type is 0");
  REFUSED(haloport_comm_sum(world, HALOPORT_INT32, -1, mine, out), "is -1");
  REFUSED(haloport_comm_sum(world, HALOPORT_INT32, 1, NULL, out), "in is null");
}

static void exact_sums(const haloport_comm* world, int rank, int size) {
  const double terms[3] = {1e16, rank + 1, -1e16}, weights[3] = {3, 2, 3};
  double result;
  OK(haloport_comm_exact_sum(world, HALOPORT_FLOAT64, 3, terms, &result));
  EXPECT(2 * result == size * (size + 1));
  OK(haloport_comm_exact_dot(world, HALOPORT_FLOAT64, 3, terms, weights, &result));
  EXPECT(result == size * (size + 1));

  haloport_exact_sum* sum;
  OK(haloport_exact_sum_create(HALOPORT_FLOAT64, &sum));
  OK(haloport_exact_sum_add(sum, 3, terms));
  OK(haloport_exact_sum_add_dot(sum, 3, terms, weights));
  OK(haloport_exact_sum_value(sum, NULL, &result));
  EXPECT(result == 3 * (rank + 1));
  OK(haloport_exact_sum_value(sum, world, &result));
  EXPECT(2 * result == 3 * size * (size + 1));
  haloport_exact_sum_free(sum);
  REFUSED(haloport_exact_sum_create(HALOPORT_INT64, &sum), "floating-point");
  EXPECT(sum == NULL);
}

// Rank r has r + 1 elements, and the k-th of all is 100 + k.
static void moves(const haloport_comm* world, int rank, int size) {
  const int first = rank * (rank + 1) / 2, total = size * (size + 1) / 2, last = size - 1;
  int16_t piece[8], all[36] = {0};
  int64_t offsets[9];
  for (int i = 0; i <= rank; ++i) piece[i] = (int16_t)(100 + first + i);
  OK(haloport_comm_all_gather(world, HALOPORT_INT16, rank + 1, piece, total, all, offsets));
  for (int i = 0; i < total; ++i) EXPECT(all[i] == 100 + i);
  EXPECT(offsets[rank] == first && offsets[size] == total);
  REFUSED(haloport_comm_all_gather(world, HALOPORT_INT16, rank + 1, piece, total - 1, all, NULL), "room for");

  for (int i = 0; i <= rank; ++i) piece[i] = (int16_t)-piece[i];
  OK(haloport_comm_gather(world, HALOPORT_INT16, rank + 1, piece, total, rank == last ? all : NULL, NULL,
                          last));
  EXPECT(all[total - 1] == (rank == last ? -1 : 1) * (99 + total));
  piece[rank] = 0;
  OK(haloport_comm_scatter(world, HALOPORT_INT16, total, rank == last ? all : NULL, rank + 1, piece, last));
  EXPECT(piece[rank] == -(100 + first + rank));

  int64_t sent = 7 + rank, got = 0;
  OK(haloport_comm_transfer(world, last, 0, HALOPORT_INT64, 1, rank == last ? &sent : NULL,
                            rank == 0 ? &got : NULL));
  EXPECT(got == (rank == 0 ? 7 + last : 0) && sent == 7 + rank);
  OK(haloport_comm_broadcast(world, HALOPORT_INT64, 1, &sent, last));
  EXPECT(sent == 7 + last);
}

static void communicators(const haloport_comm* world, int rank, int size) {
  haloport_comm* part;
  OK(haloport_comm_split(world, rank % 2 == 0 ? 5 : -1, -rank, &part));
  EXPECT(rank % 2 == 0 ? rank_in(part) == (size - 1 - rank) / 2 : part == NULL);
  haloport_comm_free(part);
  OK(haloport_comm_sleeping_barrier(world));
#if HALOPORT_MPI
  MPI_Comm backwards;
  int mpi_rank;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
  OK(haloport_comm_from_mpi(backwards, &part));
  MPI_Comm_free(&backwards);
  OK(haloport_comm_mpi(part, &backwards));
  MPI_Comm_rank(backwards, &mpi_rank);
  EXPECT(rank_in(part) == size - 1 - rank && mpi_rank == size - 1 - rank);
  haloport_comm_free(part);
  REFUSED(haloport_comm_from_mpi(MPI_COMM_NULL, &part), "MPI_COMM_NULL");
#endif
}

void test_collectives(const haloport_comm* world) {
  reductions(world, rank_in(world), size_of(world));
  exact_sums(world, rank_in(world), size_of(world));
  moves(world, rank_in(world), size_of(world));
  communicators(world, rank_in(world), size_of(world));
}
