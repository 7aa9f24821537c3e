// A surface of 12 x 5 points between walls, cut along axis 0, with columns of 3 levels stored as (i, k, j).
#include "check.h"

enum { width = 12, depth = 5, levels = 3 };

static double point(int64_t i, int64_t j, int64_t k) { return (double)(1 + i + 20 * j + 400 * k); }

static int64_t mirrored(int64_t index, int64_t count) {
  return index < 0 ? -index : index >= count ? 2 * count - 2 - index : index;
}

static void shifts_of_two_lengths(const haloport_process_grid* line, int me, int ranks) {
  int32_t out[8] = {0}, in[8];
  for (int i = 0; i < me + 1; ++i) in[i] = 10 * me + i;
  OK(haloport_process_grid_shift_into(line, 0, -1, HALOPORT_INT32, me + 1, in, me + 2, out));
  for (int i = 0; i < me + 2; ++i) EXPECT(out[i] == (me + 1 < ranks ? 10 * (me + 1) + i : 0));
}

static void sums_over_one_axis(const haloport_comm* world) {
  haloport_grid_spec spec = haloport_grid_spec_defaults();
  spec.axes = 3;
  spec.cells[0] = 2;
  spec.cells[1] = 6;
  spec.cells[2] = 3;
  haloport_grid* grid;
  OK(haloport_grid_create(world, &spec, &grid));
  haloport_box own;
  OK(haloport_grid_owned(grid, &own));
  double cells[36], sums[6];
  int64_t count = 0;
  for (int64_t i = own.start[0]; i < own.stop[0]; ++i) {
    for (int64_t j = own.start[1]; j < own.stop[1]; ++j) {
      for (int64_t k = own.start[2]; k < own.stop[2]; ++k) cells[count++] = point(i, j, k);
    }
  }
  haloport_field* u;
  OK(haloport_field_create(grid, HALOPORT_FLOAT64, count, cells, NULL, &u));
  const int axis = 1;
  for (int order = HALOPORT_ROW_MAJOR; order <= HALOPORT_COLUMN_MAJOR; ++order) {
    OK(haloport_field_exact_sum_along(u, 1, &axis, 6, sums, order));
    for (int i = 0; i < 2; ++i) {
      for (int k = 0; k < 3; ++k)
        EXPECT(sums[order == HALOPORT_ROW_MAJOR ? 3 * i + k : i + 2 * k] == 6 * point(i, 0, k) + 20 * 15);
    }
  }
  REFUSED(haloport_field_exact_sum_along(u, 1, &axis, 5, sums, HALOPORT_ROW_MAJOR), "there are 6 sums");
  haloport_field_free(u);
  haloport_grid_free(grid);
}

void test_columns(const haloport_comm* world) {
  const int me = rank_in(world), ranks = size_of(world);
  haloport_grid_spec cut = haloport_grid_spec_defaults();
  cut.axes = 2;
  cut.cells[0] = width;
  cut.cells[1] = depth;
  cut.ranks[1] = 1;
  haloport_grid* grid;
  OK(haloport_grid_create(world, &cut, &grid));
  const int64_t rows = width / ranks + 2, first = me * width / ranks - 1;

  haloport_field_spec spec = haloport_field_spec_defaults(1);
  for (int wall = 0; wall < 4; ++wall)
    spec.walls[wall / 2][wall % 2].kind =
        wall < 2 ? HALOPORT_WALL_EVEN_ABOUT_CENTRE : HALOPORT_WALL_ODD_ABOUT_CENTRE;
  double surface[width + 2][depth + 2] = {{0}}, columns[width + 2][levels][depth + 2] = {{{0}}};
  haloport_field* fields[2];
  OK(haloport_field_create(grid, HALOPORT_FLOAT64, rows * (depth + 2), surface, &spec, &fields[0]));
  spec.components = levels;
  spec.component_order = HALOPORT_MIDDLE;
  OK(haloport_field_create(grid, HALOPORT_FLOAT64, rows * (depth + 2) * levels, columns, &spec, &fields[1]));
  for (int64_t i = 1; i < rows - 1; ++i) {
    for (int j = 0; j < depth; ++j) {
      surface[i][j + 1] = point(first + i, j, 9);
      for (int k = 0; k < levels; ++k) columns[i][k][j + 1] = point(first + i, j, k);
    }
  }
  haloport_halo* halo;
  OK(haloport_halo_create(2, fields, NULL, &halo));
  OK(haloport_halo_exchange(halo, 2, fields));
  for (int64_t i = 0; i < rows; ++i) {
    for (int j = -1; j <= depth; ++j) {
      const double sign = j < 0 || j == depth ? -1 : 1;
      EXPECT(surface[i][j + 1] == sign * point(mirrored(first + i, width), mirrored(j, depth), 9));
      for (int k = 0; k < levels; ++k)
        EXPECT(columns[i][k][j + 1] == sign * point(mirrored(first + i, width), mirrored(j, depth), k));
    }
  }

  haloport_halo_peer peers[2];
  int count = -1;
  OK(haloport_halo_peers(halo, 0, NULL, &count));
  EXPECT(count == (me > 0) + (me + 1 < ranks));
  OK(haloport_halo_peers(halo, 2, peers, &count));
  for (int each = 0; each < count; ++each) {
    haloport_route route;
    OK(haloport_comm_route(world, peers[each].rank, &route));
    EXPECT(peers[each].rank == (each == 0 && me > 0 ? me - 1 : me + 1) && peers[each].route == route);
    EXPECT(peers[each].bytes_sent >= 8L * depth * (levels + 1) &&
           peers[each].bytes_received == peers[each].bytes_sent);
  }
  const haloport_process_grid* line;
  OK(haloport_grid_processes(grid, &line));
  shifts_of_two_lengths(line, me, ranks);
  sums_over_one_axis(world);

  int any, all;
  OK(haloport_comm_any(world, me == ranks - 1 ? 7 : 0, &any));
  OK(haloport_comm_all(world, me == ranks - 1 ? 7 : 0, &all));
  EXPECT(any == 1 && all == (ranks == 1));
  haloport_halo_free(halo);
  haloport_field_free(fields[0]);
  haloport_field_free(fields[1]);
  haloport_grid_free(grid);
}
