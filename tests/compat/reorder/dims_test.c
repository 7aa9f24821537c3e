// Usage: dims_test [RANKS DIM...]
// Checks MPI_Dims_create in general, or that it gives these entries.
#include <limits.h>
#include <mpi.h>

#include "../require.h"

enum { most_axes = 12 };

// Of `count` factors of `product`.
static int least_sum(int product, int count) {
  if (count == 1) return product;
  int least = INT_MAX;
  for (int factor = 1; factor * factor <= product; ++factor) {
    if (product % factor != 0) continue;
    const int sum = factor + least_sum(product / factor, count - 1);
    if (sum < least) least = sum;
  }
  return least;
}

static void test_against_brute_force(void) {
  for (int axes = 1; axes <= 5; ++axes) {
    for (int size = 1; size <= 1500; ++size) {
      int dims[most_axes] = {0};
      REQUIRE(MPI_Dims_create(size, axes, dims) == MPI_SUCCESS);
      int product = 1;
      int sum = 0;
      for (int axis = 0; axis < axes; ++axis) {
        REQUIRE(axis == 0 || dims[axis] <= dims[axis - 1]);
        product *= dims[axis];
        sum += dims[axis];
      }
      REQUIRE(product == size && sum == least_sum(size, axes) && dims[axes] == 0);
    }
  }
}

// The first column holds what is given, and the second what is expected.
static void expect(int size, int axes, const int (*table)[2]) {
  int dims[most_axes] = {0};
  for (int axis = 0; axis < axes; ++axis) dims[axis] = table[axis][0];
  REQUIRE(MPI_Dims_create(size, axes, dims) == MPI_SUCCESS);
  for (int axis = 0; axis < axes; ++axis) REQUIRE(dims[axis] == table[axis][1]);
}

static void test_cases(void) {
  expect(72, 2, (const int[][2]){{0, 9}, {0, 8}});
  expect(576, 3, (const int[][2]){{0, 9}, {0, 8}, {0, 8}});
  expect(360, 3, (const int[][2]){{0, 9}, {0, 8}, {0, 5}});
  expect(144, 4, (const int[][2]){{1, 1}, {0, 9}, {2, 2}, {0, 8}});
  expect(6, 2, (const int[][2]){{2, 2}, {3, 3}});
  expect(INT_MAX, 2, (const int[][2]){{0, INT_MAX}, {0, 1}});
  expect(2095133040, 3, (const int[][2]){{0, 1292}, {0, 1287}, {0, 1260}});
  expect(768, 10,
         (const int[][2]){{0, 3}, {0, 2}, {0, 2}, {0, 2}, {0, 2}, {0, 2}, {0, 2}, {0, 2}, {0, 2}, {0, 1}});

  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  REQUIRE(MPI_Dims_create(7, 3, (int[]){0, 3, 0}) != MPI_SUCCESS);
  REQUIRE(MPI_Dims_create(8, 2, (int[]){0, -2}) != MPI_SUCCESS);
  REQUIRE(MPI_Dims_create(8, -1, (int[]){0}) != MPI_SUCCESS);
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  REQUIRE(provided >= MPI_THREAD_FUNNELED);
  if (argc > 2) {
    int table[most_axes][2] = {{0}};
    for (int axis = 0; axis < argc - 2; ++axis) table[axis][1] = atoi(argv[axis + 2]);
    expect(atoi(argv[1]), argc - 2, (const int(*)[2])table);
    table[0][0] = table[0][1];
    expect(atoi(argv[1]), argc - 2, (const int(*)[2])table);
  } else {
    test_against_brute_force();
    test_cases();
  }
  return MPI_Finalize();
}
