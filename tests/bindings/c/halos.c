// A grid of 11 x 7 cells, periodic along axis 0, whose fields have 2 components.
#include "check.h"

#include <stdlib.h>

enum { rows = 11, cols = 7, untouched = -1 };

typedef struct Field {
  haloport_field* handle;
  int32_t* data;
  int64_t strides[3];
  haloport_box owned, all;
} Field;

typedef int32_t (*Expected)(int64_t i, int64_t j, int c, int ghost_i, int ghost_j);

static int32_t value(int64_t i, int64_t j, int c) {
  return (int32_t)(1 + c + 2 * (j + cols * ((i + rows) % rows)));
}

static int32_t* at(const Field* u, int64_t i, int64_t j, int c) {
  void* origin;
  OK(haloport_field_origin(u->handle, &origin));
  return (int32_t*)origin + i * u->strides[0] + j * u->strides[1] + c * u->strides[2];
}

// Writes the field's first state, or checks it against `expected`.
static void visit(const Field* u, Expected expected) {
  for (int64_t i = u->all.start[0]; i < u->all.stop[0]; ++i) {
    for (int64_t j = u->all.start[1]; j < u->all.stop[1]; ++j) {
      const int64_t gi = u->owned.start[0] + i, gj = u->owned.start[1] + j;
      const int ghost_i = i < 0 ? -1 : gi >= u->owned.stop[0], ghost_j = j < 0 ? -1 : gj >= u->owned.stop[1];
      for (int c = 0; c < 2; ++c) {
        if (expected == NULL) *at(u, i, j, c) = ghost_i || ghost_j ? untouched : value(gi, gj, c);
        if (expected != NULL) EXPECT(*at(u, i, j, c) == expected(gi, gj, c, ghost_i, ghost_j));
      }
    }
  }
}

static Field make_field(const haloport_grid* grid, haloport_field_spec spec) {
  Field u;
  int64_t count;
  spec.components = 2;
  OK(haloport_field_storage_size(grid, &spec, &count));
  u.data = malloc((size_t)count * sizeof *u.data);
  REFUSED(haloport_field_create(grid, HALOPORT_INT32, count - 1, u.data, &spec, &u.handle),
          "the storage has");
  OK(haloport_field_create(grid, HALOPORT_INT32, count, u.data, &spec, &u.handle));
  OK(haloport_field_strides(u.handle, u.strides));
  OK(haloport_field_component_stride(u.handle, &u.strides[2]));
  OK(haloport_field_owned(u.handle, &u.owned));
  OK(haloport_field_with_ghosts(u.handle, &u.all));
  visit(&u, NULL);
  return u;
}

static void drop(const Field* u) {
  haloport_field_free(u->handle);
  free(u->data);
}

static int32_t plain(int64_t i, int64_t j, int c, int ghost_i, int ghost_j) {
  (void)ghost_i, (void)ghost_j;
  return j < 0 || j >= cols ? untouched : value(i, j, c);
}

// Antiperiodic, with a mirror of the signs (1, -1) below and the constants (40, 50) above.
static int32_t ruled(int64_t i, int64_t j, int c, int ghost_i, int ghost_j) {
  (void)ghost_i, (void)ghost_j;
  const int wrap = i < 0 || i >= rows ? -1 : 1;
  return j >= cols ? 40 + 10 * c : j < 0 ? wrap * (1 - 2 * c) * value(i, -1 - j, c) : wrap * value(i, j, c);
}

// The second component, on the high side of axis 0.
static int32_t partial(int64_t i, int64_t j, int c, int ghost_i, int ghost_j) {
  return !ghost_j && (!ghost_i || (ghost_i > 0 && c == 1)) ? value(i, j, c) : untouched;
}

static int32_t called(int64_t i, int64_t j, int c, int ghost_i, int ghost_j) {
  return j >= cols ? 77 : plain(i, j, c, ghost_i, ghost_j);
}

static void fill_wall(void* context, void* data, const haloport_box* box, int axis, haloport_side side) {
  const Field* const u = context;
  EXPECT(data == u->data && axis == 1 && side == HALOPORT_HIGH);
  for (int64_t i = box->start[0]; i < box->stop[0]; ++i)
    *at(u, i, box->start[1], 0) = *at(u, i, box->start[1], 1) = 77;
}

static void exchanges(const haloport_grid* grid) {
  haloport_field_spec spec = haloport_field_spec_defaults(1);
  Field w;
  spec.walls[1][HALOPORT_HIGH] =
      (haloport_wall){.kind = HALOPORT_WALL_CALLBACK, .call = fill_wall, .context = &w};
  w = make_field(grid, spec);

  const int signs[2] = {1, -1};
  const int32_t constants[2] = {40, 50};
  spec.ghosts_low[0] = spec.ghosts_low[1] = 2;
  spec.order = HALOPORT_COLUMN_MAJOR;
  spec.component_order = HALOPORT_OUTERMOST;
  spec.factors[0][0] = -1;
  spec.walls[1][HALOPORT_LOW] = (haloport_wall){.kind = HALOPORT_WALL_MIRROR, .count = 2, .values = signs};
  spec.walls[1][HALOPORT_HIGH] =
      (haloport_wall){.kind = HALOPORT_WALL_CONSTANT, .count = 2, .values = constants};
  const Field u = make_field(grid, haloport_field_spec_defaults(1)), v = make_field(grid, spec);
  EXPECT(v.strides[0] == 1 && u.strides[2] == 1);

  haloport_halo* halo;
  haloport_field* fields[3] = {u.handle, v.handle, w.handle};
  OK(haloport_halo_create(3, fields, NULL, &halo));
  OK(haloport_halo_start(halo, 3, fields));
  OK(haloport_halo_cancel(halo));
  OK(haloport_halo_start(halo, 3, fields));
  REFUSED(haloport_halo_exchange(halo, 3, fields), "still in flight");
  for (int done = 0; !done;) OK(haloport_halo_test(halo, &done));
  visit(&u, plain);
  visit(&v, ruled);
  visit(&w, called);
  REFUSED(haloport_halo_exchange(halo, 2, fields), "given 2 fields");
  fields[1] = NULL;
  REFUSED(haloport_halo_exchange(halo, 3, fields), "null");
  haloport_halo_free(halo);

  const int first_axis = 0;
  const int64_t second_component = 1;
  haloport_halo_spec some = haloport_halo_spec_defaults();
  some.name = "some";
  some.axes = &first_axis;
  some.components = &second_component;
  some.sides = HALOPORT_SIDES_HIGH;
  some.layers = 1;
  REFUSED(haloport_halo_create(1, fields, &some, &halo), "a count of 0");
  some.axis_count = some.component_count = 1;
  OK(haloport_halo_create(1, fields, &some, &halo));
  visit(&u, NULL);
  OK(haloport_halo_exchange(halo, 1, fields));
  visit(&u, partial);
  haloport_halo_free(halo);
  some.parity = HALOPORT_PARITY_ODD;
  REFUSED(haloport_halo_create(1, fields, &some, &halo), "Halo \"some\": a parity needs a checkerboard");
  drop(&u);
  drop(&v);
  drop(&w);
}

static void sums_and_moves(const haloport_grid* grid) {
  const Field u = make_field(grid, haloport_field_spec_defaults(1));
  const int64_t n = 2 * rows * cols;
  int64_t total;
  int32_t extreme, whole[2 * rows * cols];
  OK(haloport_field_sum(u.handle, &total));
  EXPECT(total == n * (n + 1) / 2);
  OK(haloport_field_dot(u.handle, u.handle, &total));
  EXPECT(total == n * (n + 1) * (2 * n + 1) / 6);
  OK(haloport_field_max(u.handle, &extreme));
  EXPECT(extreme == n);
  REFUSED(haloport_field_exact_sum(u.handle, &total), "int32");

  const haloport_comm* comm;
  OK(haloport_grid_comm(grid, &comm));
  OK(haloport_gather(haloport_field_array(u.handle), HALOPORT_INT32, n, whole, 0, HALOPORT_ROW_MAJOR));
  for (int32_t i = 0; i < n && rank_in(comm) == 0; ++i) EXPECT(whole[i] == i + 1), whole[i] = 0;
  OK(haloport_scatter(HALOPORT_INT32, n, whole, haloport_field_array(u.handle), 0, HALOPORT_ROW_MAJOR));

  // Every ghost that is not beyond a wall adds its -1 to some cell.
  const int64_t height = u.owned.stop[0] - u.owned.start[0], width = u.owned.stop[1] - u.owned.start[1];
  int64_t ghosts =
      2 * ((height + 2) * (width + (u.owned.start[1] > 0) + (u.owned.stop[1] < cols)) - height * width);
  OK(haloport_comm_sum(comm, HALOPORT_INT64, 1, &ghosts, &ghosts));
  haloport_halo* halo;
  OK(haloport_halo_create(1, &u.handle, NULL, &halo));
  OK(haloport_halo_accumulate(halo, HALOPORT_SUM, 1, &u.handle));
  OK(haloport_halo_start_accumulate(halo, HALOPORT_SUM, 1, &u.handle));
  OK(haloport_halo_finish(halo));
  OK(haloport_field_sum(u.handle, &total));
  EXPECT(total == -2 * ghosts);
  haloport_halo_free(halo);
  drop(&u);
}

void test_halos(const haloport_comm* world) {
  haloport_grid_spec spec = haloport_grid_spec_defaults();
  spec.axes = 2;
  spec.cells[0] = rows;
  spec.cells[1] = cols;
  spec.periodic[0] = 1;
  haloport_grid* grid;
  OK(haloport_grid_create(world, &spec, &grid));
  exchanges(grid);
  sums_and_moves(grid);
  haloport_grid_free(grid);
}
