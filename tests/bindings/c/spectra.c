#include "check.h"

// Rank 0 has two spectra of 4 modes, which the last rank gets padded to 6.
void test_spectra(const haloport_comm* world) {
  double data[4][6] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 9, 9, 9, 9, 9}, {9, 9, 9, 9, 9, 9}};
  haloport_field* fields[4] = {NULL};
  haloport_array* arrays[4];
  const int last = size_of(world) - 1;
  for (int i = 0; i < 4; ++i) {
    haloport_comm* alone;
    OK(haloport_comm_split(world, rank_in(world) == (i < 2 ? 0 : last) ? 0 : -1, 0, &alone));
    haloport_grid_spec spec = haloport_grid_spec_defaults();
    spec.axes = 1;
    spec.cells[0] = i < 2 ? 4 : 6;
    haloport_grid* grid = NULL;
    if (alone != NULL) OK(haloport_grid_create(alone, &spec, &grid));
    if (alone != NULL)
      OK(haloport_field_create(grid, HALOPORT_FLOAT64, spec.cells[0], data[i], NULL, &fields[i]));
    arrays[i] = haloport_field_array(fields[i]);
    haloport_grid_free(grid);
    haloport_comm_free(alone);
  }

  haloport_redistribution_spec spec = haloport_redistribution_spec_defaults();
  spec.comm = world;
  haloport_redistribution *plan, *back;
  REFUSED(haloport_redistribution_create_many(2, arrays, arrays + 2, &spec, &plan), "resize");
  spec.resize[0] = HALOPORT_RESIZE_MIDDLE;
  OK(haloport_redistribution_create_many(2, arrays, arrays + 2, &spec, &plan));
  OK(haloport_redistribution_run_many(plan, 2, arrays, arrays + 2));
  const double padded[2][6] = {{1, 2, 0, 0, 3, 4}, {5, 6, 0, 0, 7, 8}};
  for (int i = 0; i < 12 && rank_in(world) == last; ++i) {
    EXPECT(data[2 + i / 6][i % 6] == padded[i / 6][i % 6]);
    data[2 + i / 6][i % 6] += 10;
  }
  OK(haloport_redistribution_reversed(plan, &back));
  haloport_redistribution_free(plan);
  OK(haloport_redistribution_start_many(back, 2, arrays + 2, arrays));
  OK(haloport_redistribution_finish(back));
  for (int i = 0; i < 8 && rank_in(world) == 0; ++i) EXPECT(data[i / 4][i % 4] == 11 + i);
  haloport_redistribution_free(back);
  for (int i = 0; i < 4; ++i) haloport_field_free(fields[i]);
}
