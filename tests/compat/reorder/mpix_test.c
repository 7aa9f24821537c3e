// Usage: mpix_test box|cluster|bypassed
// The machine is box.machine with every slot taken, or cluster:2x3 with five ranks.
#include <mpix.h>
#include <string.h>

#include "../require.h"

typedef struct Place {
  unsigned x, y, z, t;
} Place;

static const unsigned nowhere = (unsigned)-1;
static int on_box = 0;
static int rank = 0;
static int size = 0;

static Place place_of(int world_rank) {
  const unsigned n = (unsigned)world_rank;
  return on_box ? (Place){n / 2 % 3, n % 2, n / 12, n / 6 % 2} : (Place){n / 3, 0, 0, n % 3};
}

static int same_place(Place a, Place b) { return a.x == b.x && a.y == b.y && a.z == b.z && a.t == b.t; }

static void test_conversions(void) {
  MPI_Comm half = MPI_COMM_NULL;
  int half_size = 0;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  MPI_Comm_size(half, &half_size);
  // Ranks make different numbers of calls, so none of them may be collective.
  for (int other = rank; other < size; ++other) {
    const Place there = place_of(other);
    Place got = {0, 0, 0, 0};
    MPIX_rank2torus((unsigned)other, &got.x, &got.y, &got.z, &got.t);
    REQUIRE(same_place(got, there));
    REQUIRE(MPIX_torus2rank(there.x, there.y, there.z, there.t) == (unsigned)other);
    const int member = other % 2 == rank % 2 ? half_size - 1 - other / 2 : MPI_UNDEFINED;
    REQUIRE(MPIX_Comm_torus2rank(half, there.x, there.y, there.z, there.t) == (unsigned)member);
    if (member == MPI_UNDEFINED) continue;
    got.t = nowhere;
    MPIX_Comm_rank2torus(half, (unsigned)member, &got.x, &got.y, &got.z, &got.t);
    REQUIRE(same_place(got, there));
  }
  REQUIRE(MPIX_torus2rank(3, 0, 0, 0) == nowhere && MPIX_torus2rank(0, 2, 0, 0) == nowhere);
  REQUIRE(MPIX_torus2rank(0, 0, nowhere, 0) == nowhere && MPIX_torus2rank(1, 0, 0, 2) == nowhere);
  REQUIRE(MPIX_Comm_torus2rank(half, 0, 0, 0, nowhere) == nowhere);
  MPI_Comm_free(&half);
}

static void test_cart(void) {
  MPI_Comm cart = MPI_COMM_WORLD;
  const int code = MPIX_Cart_comm_create(&cart);
  if (!on_box) {
    REQUIRE(code == MPI_ERR_TOPOLOGY && cart == MPI_COMM_NULL);
    return;
  }
  int dims[4];
  int periods[4];
  int at[4];
  REQUIRE(code == MPI_SUCCESS);
  MPI_Cart_get(cart, 4, dims, periods, at);
  REQUIRE(dims[0] == 2 && dims[1] == 2 && dims[2] == 2 && dims[3] == 3);
  REQUIRE(!periods[0] && periods[1] && !periods[2] && periods[3]);
  REQUIRE(same_place((Place){(unsigned)at[3], (unsigned)at[2], (unsigned)at[1], (unsigned)at[0]},
                     place_of(rank)));
  MPI_Comm_free(&cart);
}

static int pset_of(int world_rank) { return (int)(on_box ? place_of(world_rank).y : place_of(world_rank).x); }

static int position_of(int world_rank) {
  const Place at = place_of(world_rank);
  return (int)(on_box ? (at.x * 2 + at.z) * 2 + at.t : at.t);
}

static void expect_members(int (*create)(MPI_Comm*), int (*shared)(int), int (*number)(int)) {
  MPI_Comm comm = MPI_COMM_NULL;
  int members[24];
  int count = 0;
  REQUIRE(create(&comm) == MPI_SUCCESS);
  MPI_Comm_size(comm, &count);
  MPI_Allgather(&rank, 1, MPI_INT, members, 1, MPI_INT, comm);
  for (int i = 0; i < count; ++i) REQUIRE(shared(members[i]) == shared(rank) && number(members[i]) == i);
  for (int other = 0; other < size; ++other) count -= shared(other) == shared(rank);
  REQUIRE(count == 0);
  MPI_Comm_free(&comm);
}

static void test_aliases(void) {
  const Place here = place_of(rank);
  Place got = {0, 0, 0, 0};
  REQUIRE(PMI_torus2rank(here.x, here.y, here.z, here.t) == (unsigned)rank);
  REQUIRE(PMI_Comm_torus2rank(MPI_COMM_SELF, here.x, here.y, here.z, here.t) == 0);
  PMI_rank2torus((unsigned)size - 1, &got.x, &got.y, &got.z, &got.t);
  REQUIRE(same_place(got, place_of(size - 1)));
  PMI_Comm_rank2torus(MPI_COMM_SELF, 0, &got.x, &got.y, &got.z, &got.t);
  REQUIRE(same_place(got, here));
  if (on_box) return;
  MPI_Comm cart = MPI_COMM_NULL;
  REQUIRE(PMI_Cart_comm_create(&cart) == MPI_ERR_TOPOLOGY);
  expect_members(PMI_Pset_same_comm_create, pset_of, position_of);
  expect_members(PMI_Pset_diff_comm_create, position_of, pset_of);
}

static void test_misuse(void) {
  Place got = {0, 0, 0, 0};
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPIX_rank2torus((unsigned)size, &got.x, &got.y, &got.z, &got.t);
  REQUIRE(same_place(got, (Place){nowhere, nowhere, nowhere, nowhere}));
  MPIX_rank2torus(0, &got.x, NULL, &got.z, &got.t);
  REQUIRE(MPIX_Comm_torus2rank(MPI_COMM_NULL, 0, 0, 0, 0) == nowhere);
  REQUIRE(MPIX_Pset_same_comm_create(NULL) == MPI_ERR_ARG);
}

// As if MPI came first among the libraries.
static void test_bypassed(void) {
  MPI_Comm comm = MPI_COMM_NULL;
  PMPI_Init(NULL, NULL);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  REQUIRE(MPIX_torus2rank(0, 0, 0, 0) == nowhere);
  REQUIRE(MPIX_Pset_diff_comm_create(&comm) == MPI_ERR_OTHER);
  REQUIRE(MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){0}, 1, &comm) == MPI_SUCCESS);
  MPI_Comm_free(&comm);
}

int main(int argc, char** argv) {
  if (strcmp(argv[1], "bypassed") == 0) {
    test_bypassed();
    return MPI_Finalize();
  }
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  on_box = strcmp(argv[1], "box") == 0;
  test_conversions();
  test_cart();
  expect_members(MPIX_Pset_same_comm_create, pset_of, position_of);
  expect_members(MPIX_Pset_diff_comm_create, position_of, pset_of);
  test_aliases();
  if (rank == 0) test_misuse();
  return MPI_Finalize();
}
