// A grid of 6 x 6 cells, written from strips of rows and read into strips of columns.
#include "check.h"

#include <stdio.h>
#include <stdlib.h>

enum { side = 6 };

typedef struct Strip {
  haloport_grid* grid;
  haloport_field* field;
  haloport_box own;
  int32_t cells[side * side];
} Strip;

static void make_strip(const haloport_comm* world, int whole_axis, Strip* strip) {
  haloport_grid_spec spec = haloport_grid_spec_defaults();
  spec.axes = 2;
  spec.cells[0] = spec.cells[1] = side;
  spec.ranks[whole_axis] = 1;
  OK(haloport_grid_create(world, &spec, &strip->grid));
  OK(haloport_grid_owned(strip->grid, &strip->own));
  OK(haloport_field_create(strip->grid, HALOPORT_INT32, side * side / size_of(world), strip->cells, NULL,
                           &strip->field));
}

// Sets a step's values, or checks them.
static void visit_strip(const Strip* strip, int32_t* cell, int step, int check) {
  for (int64_t i = strip->own.start[0]; i < strip->own.stop[0]; ++i) {
    for (int64_t j = strip->own.start[1]; j < strip->own.stop[1]; ++j, ++cell) {
      if (!check) *cell = (int32_t)(100 * (i + 10 * j) + step);
      EXPECT(*cell == 100 * (i + 10 * j) + step);
    }
  }
}

static void restart_and_series(const haloport_comm* world, const char* folder, Strip* rows, Strip* columns) {
  char restart[64], run[64], xdmf[64];
  snprintf(restart, sizeof restart, "%s/state.h5", folder);
  snprintf(run, sizeof run, "%s/run.h5", folder);
  snprintf(xdmf, sizeof xdmf, "%s/run.xdmf", folder);
  int64_t written = 42, read = 0, count = -1;
  const haloport_dataset saved[] = {{"u", rows->field, NULL, 0}, {"n", NULL, &written, HALOPORT_INT64}};
  const haloport_dataset restored[] = {{"u", columns->field, NULL, 0}, {"n", NULL, &read, HALOPORT_INT64}};
  visit_strip(rows, rows->cells, 7, 0);
  if (!WITH_HDF5) {
    REFUSED(haloport_write_hdf5(restart, 2, saved, NULL), "install HDF5");
    return;
  }
  OK(haloport_write_hdf5(restart, 2, saved, NULL));
  OK(haloport_read_hdf5(world, restart, 1, restored + 1));
  OK(haloport_read_hdf5(NULL, restart, 1, restored));
  EXPECT(read == 42);
  visit_strip(columns, columns->cells, 7, 1);
  REFUSED(haloport_write_hdf5(restart, 1, saved, NULL), "replace");
  haloport_write_spec replacing = haloport_write_spec_defaults();
  replacing.replace = 1;
  OK(haloport_write_hdf5(restart, 1, saved, &replacing));
  const haloport_dataset nothing = {"u", NULL, NULL, 0};
  REFUSED(haloport_read_hdf5(world, restart, 1, &nothing), "no rank has a field");

  const char* const names[] = {"lat", "lon"};
  const double positions[side] = {0, 1, 2, 4, 8, 16};
  haloport_series_spec spec = haloport_series_spec_defaults();
  spec.axis_names = names;
  spec.axis_count = 2;
  haloport_series* series;
  OK(haloport_series_create(run, &spec, &series));
  OK(haloport_series_set_coordinates(series, "lon", side - 1, positions));
  REFUSED(haloport_series_append(series, 0, 2, saved, NULL), "lon");
  OK(haloport_series_set_coordinates(series, "lon", side, positions));
  OK(haloport_series_set_units(series, "u", "K"));
  OK(haloport_series_set_text_attribute(series, "title", "strips"));
  OK(haloport_series_set_integer_attribute(series, "u/level", 3));
  OK(haloport_series_set_real_attribute(series, "u/scale", 0.5));
  for (written = 0; written < 3; ++written) {
    visit_strip(rows, rows->cells, (int)written, 0);
    OK(haloport_series_append(series, 1.5 * (double)written, 2, saved, NULL));
  }
  double time = 0, times[3] = {0, 0, -1};
  OK(haloport_series_read(series, 1, 2, restored, &time));
  EXPECT(time == 1.5 && read == 1);
  visit_strip(columns, columns->cells, 1, 1);
  OK(haloport_series_times(series, 2, times, &count));
  EXPECT(count == 3 && times[1] == 1.5 && times[2] == -1);
  REFUSED(haloport_series_append(series, 1, 2, saved, NULL), "cut_back");
  haloport_append_spec again = haloport_append_spec_defaults();
  again.cut_back = 1;
  OK(haloport_series_append(series, 1, 2, saved, &again));
  OK(haloport_series_times(series, 3, times, &count));
  EXPECT(count == 2 && times[1] == 1);
  OK(haloport_series_set_units(series, "u", "m"));
  REFUSED(haloport_series_append(series, 2, 2, saved, NULL), "units");
  haloport_series_free(series);
  if (rank_in(world) == 0) EXPECT(remove(restart) == 0 && remove(run) == 0 && remove(xdmf) == 0);
}

void test_files(const haloport_comm* world) {
  Strip rows, columns;
  make_strip(world, 1, &rows);
  make_strip(world, 0, &columns);
  char folder[] = "c_files_XXXXXX";
  if (rank_in(world) == 0) EXPECT(mkdtemp(folder) != NULL);
  OK(haloport_comm_broadcast(world, HALOPORT_INT8, sizeof folder, folder, 0));
  restart_and_series(world, folder, &rows, &columns);
  if (rank_in(world) == 0) EXPECT(remove(folder) == 0);

  haloport_redistribution* plan;
  int32_t from[side * side], to[side * side];
  OK(haloport_redistribution_create(haloport_field_array(rows.field), haloport_field_array(columns.field),
                                    NULL, &plan));
  haloport_field_free(rows.field);
  haloport_field_free(columns.field);
  visit_strip(&rows, from, 9, 0);
  REFUSED(haloport_redistribution_run_on(plan, from, NULL), "null");
  OK(haloport_redistribution_run_on(plan, from, to));
  visit_strip(&columns, to, 9, 1);
  haloport_redistribution_free(plan);
  haloport_grid_free(rows.grid);
  haloport_grid_free(columns.grid);
}
