#include "check.h"

typedef struct {
  char name[3];
} Tag;

// Each rank sends one particle to the first cell and one to the last.
void test_particles(const haloport_comm* world) {
  const int ranks = size_of(world);
  const double high[2] = {1, 1};
  const double reach[2] = {0.078, 0};
  haloport_grid_spec cells = haloport_grid_spec_defaults();
  cells.axes = 2;
  cells.cells[0] = 64;
  cells.cells[1] = cells.periodic[0] = 1;
  haloport_particle_spec spec = haloport_particle_spec_defaults();
  spec.high = high;
  spec.reach = reach;
  spec.strays = HALOPORT_STRAYS_REMOVE;
  haloport_grid* grid;
  haloport_particles* particles;
  OK(haloport_grid_create(world, &cells, &grid));
  OK(haloport_particles_create(grid, &spec, &particles));

  double x[32] = {7.0625, -0.0625, 0.5};
  double y[32] = {0.25, 0.75, 2};
  Tag tags[32] = {{"lo"}, {"hi"}, {"no"}};
  haloport_particle_array arrays[3] = {
      {x, 3, HALOPORT_FLOAT64, 1}, {y, 3, HALOPORT_FLOAT64, 1}, {tags, 3, HALOPORT_RECORDS, sizeof(Tag)}};
  int64_t length;
  int64_t count;
  OK(haloport_particles_migrate(particles, 3, arrays, &length));
  REFUSED(haloport_particles_drop_ghosts(particles, 3, arrays, &count),
          "array 0 of the last call has not got its new particles");
  for (int each = 0; each < 3; ++each) arrays[each].length = length;
  OK(haloport_particles_place(particles, 3, arrays));
  EXPECT(length == ranks * ((rank_in(world) == 0) + (rank_in(world) == ranks - 1)));
  for (int i = 0; i < length; ++i)
    EXPECT(tags[i].name[0] == 'l' ? x[i] == 0.0625 && y[i] == 0.25 : x[i] == 0.9375 && y[i] == 0.75);
  OK(haloport_particles_removed_count(particles, &count));
  EXPECT(count == 1);

  OK(haloport_particles_find_ghosts(particles, 3, arrays, &count));
  EXPECT(count == 2 * length);
  if (length > 0) REFUSED(haloport_particles_place(particles, 3, arrays), "give it at least");
  for (int each = 0; each < 3; ++each) arrays[each].length = count;
  OK(haloport_particles_place(particles, 3, arrays));
  for (int64_t i = length; i < count; ++i) EXPECT(x[i] == (tags[i].name[0] == 'l' ? 1.0625 : -0.0625));
  REFUSED(haloport_particles_accumulate(particles, 1, &arrays[2]), "cannot be added");
  OK(haloport_particles_start_accumulate(particles, 1, &arrays[1]));
  OK(haloport_particles_finish(particles));
  for (int i = 0; i < length; ++i) EXPECT(y[i] == (tags[i].name[0] == 'l' ? 0.5 : 1.5));

  haloport_field* field;
  double total;
  OK(haloport_particles_field(particles, &arrays[1], &field));
  OK(haloport_field_sum(field, &total));
  EXPECT(total == 2 * ranks);
  OK(haloport_particles_cell(particles, 0, 0.9375, &count));
  EXPECT(count == 60);
  REFUSED(haloport_particles_cell(particles, 2, 0, &count), "no axis 2");
  haloport_field_free(field);
  haloport_particles_free(particles);
  haloport_grid_free(grid);
}
