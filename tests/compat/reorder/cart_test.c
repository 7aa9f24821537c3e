// A program that knows nothing of Haloport. On 24 ranks it expects cluster:4x6; on fewer, HALOPORT_SHUFFLE.
#include <mpi.h>

#include "../require.h"

enum { most_axes = 12, node_size = 6 };

static const int walls[most_axes] = {0};
static const int wrapped[most_axes] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
static int errors_handled = 0;

static int rank_in(MPI_Comm comm) {
  int rank = MPI_UNDEFINED;
  if (comm != MPI_COMM_NULL) MPI_Comm_rank(comm, &rank);
  return rank;
}

static int sum_over(MPI_Comm comm, int value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, comm);
  return value;
}

// Checks a grid against the standard and against MPI_Cart_map, and counts its links between nodes.
static int links(MPI_Comm comm, int axes, const int* dims, const int* periods, int reorder) {
  MPI_Comm cart = MPI_COMM_NULL;
  REQUIRE(MPI_Cart_create(comm, axes, dims, periods, reorder, &cart) == MPI_SUCCESS);
  int volume = 1;
  for (int axis = 0; axis < axes; ++axis) volume *= dims[axis];
  REQUIRE(sum_over(comm, cart != MPI_COMM_NULL) == volume);
  int expected = rank_in(comm) < volume ? rank_in(comm) : MPI_UNDEFINED;
  if (reorder) REQUIRE(MPI_Cart_map(comm, axes, dims, periods, &expected) == MPI_SUCCESS);
  REQUIRE(rank_in(cart) == expected);
  REQUIRE(rank_in(comm) != 0 || rank_in(cart) == 0);

  int count = 0;
  if (cart != MPI_COMM_NULL) {
    int got_dims[most_axes];
    int got_periods[most_axes];
    int coords[most_axes];
    int nodes[24];
    const int node = rank_in(MPI_COMM_WORLD) / node_size;
    MPI_Cart_get(cart, axes, got_dims, got_periods, coords);
    MPI_Allgather(&node, 1, MPI_INT, nodes, 1, MPI_INT, cart);
    for (int axis = 0; axis < axes; ++axis) {
      REQUIRE(got_dims[axis] == dims[axis] && got_periods[axis] == periods[axis]);
      int low = 0;
      int high = 0;
      MPI_Cart_shift(cart, axis, 1, &low, &high);
      count += high != MPI_PROC_NULL && nodes[high] != node;
    }
    MPI_Comm_free(&cart);
  }
  return sum_over(comm, count);
}

static void test_whole_world(void) {
  const int dims[] = {6, 4};
  REQUIRE(links(MPI_COMM_WORLD, 2, dims, walls, 0) == 14);
  REQUIRE(links(MPI_COMM_WORLD, 2, dims, walls, 1) == 10);
  const int many[] = {1, 1, 6, 1, 1, 1, 1, 1, 1, 1, 4, 1};
  REQUIRE(links(MPI_COMM_WORLD, most_axes, many, walls, 1) == 10);
  const int box[] = {2, 2, 6};
  REQUIRE(links(MPI_COMM_WORLD, 3, box, wrapped, 1) < links(MPI_COMM_WORLD, 3, box, wrapped, 0));
  const int line[] = {24};
  REQUIRE(links(MPI_COMM_WORLD, 1, line, walls, 1) == 3);
}

static void test_parts(void) {
  const int smaller[] = {2, 6};
  REQUIRE(links(MPI_COMM_WORLD, 2, smaller, walls, 1) == 2);
  const int one[] = {1};
  REQUIRE(links(MPI_COMM_WORLD, 1, one, walls, 1) == 0);
  MPI_Comm point = MPI_COMM_NULL;
  REQUIRE(MPI_Cart_create(MPI_COMM_WORLD, 0, one, walls, 1, &point) == MPI_SUCCESS);
  REQUIRE(sum_over(MPI_COMM_WORLD, point != MPI_COMM_NULL) == 1);
  if (point != MPI_COMM_NULL) MPI_Comm_free(&point);

  // Three ranks of each node, dealt round the nodes from the last.
  const int rank = rank_in(MPI_COMM_WORLD);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank % node_size * 4 - rank / node_size, &half);
  const int line[] = {12};
  REQUIRE(links(half, 1, line, walls, 0) == 11);
  REQUIRE(links(half, 1, line, walls, 1) == 3);
  MPI_Comm_free(&half);
}

static void count_error(MPI_Comm* comm, int* code, ...) {
  (void)comm;
  (void)code;
  ++errors_handled;
}

static int outcome(int code) {
  int error_class = 0;
  MPI_Error_class(code, &error_class);
  const int handled = errors_handled;
  errors_handled = 0;
  return 100 * error_class + handled;
}

static void expect_refusal(MPI_Comm comm, int axes, const int* dims) {
  MPI_Comm cart = MPI_COMM_NULL;
  const int own = outcome(PMPI_Cart_create(comm, axes, dims, walls, 1, &cart));
  REQUIRE(own != 0 && outcome(MPI_Cart_create(comm, axes, dims, walls, 1, &cart)) == own);
  int rank = 0;
  const int mapped = outcome(PMPI_Cart_map(comm, axes, dims, walls, &rank));
  REQUIRE(outcome(MPI_Cart_map(comm, axes, dims, walls, &rank)) == mapped);
}

static void test_errors(void) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  MPI_Errhandler_free(&handler);
  const int dims[] = {3, 4};
  const int large[] = {5, 5};
  expect_refusal(MPI_COMM_WORLD, 2, large);
  expect_refusal(MPI_COMM_WORLD, -1, dims);
  expect_refusal(MPI_COMM_NULL, 2, dims);

  const int side = rank_in(MPI_COMM_WORLD) % 2;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - side, 0, &inter);
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  MPI_Comm_set_errhandler(inter, handler);
  MPI_Errhandler_free(&handler);
  expect_refusal(inter, 2, dims);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&half);

  // A moved grid inherits the handler.
  const int moved[] = {2, 12};
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 2, moved, walls, 1, &cart);
  MPI_Comm_call_errhandler(cart, MPI_ERR_OTHER);
  REQUIRE(errors_handled == 1);
  MPI_Comm_free(&cart);
}

static void test_shuffle(int size) {
  int mapped = 0;
  links(MPI_COMM_WORLD, 1, &size, walls, 0);
  links(MPI_COMM_WORLD, 1, &size, walls, 1);
  MPI_Cart_map(MPI_COMM_WORLD, 1, &size, walls, &mapped);
  REQUIRE(sum_over(MPI_COMM_WORLD, mapped != rank_in(MPI_COMM_WORLD)) == size - 1);
}

int main(int argc, char** argv) {
  unsetenv("LD_PRELOAD");  // a sanitizer's symbolizer could not load it
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size == 4 * node_size) {
    test_whole_world();
    test_parts();
    test_errors();
    // One rank alone may ask.
    const int dims[] = {4, 6};
    int mapped = 0;
    if (rank_in(MPI_COMM_WORLD) == 5)
      REQUIRE(MPI_Cart_map(MPI_COMM_WORLD, 2, dims, walls, &mapped) == MPI_SUCCESS);
  } else {
    test_shuffle(size);
  }
  return MPI_Finalize();
}
