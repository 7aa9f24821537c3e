#include "check.h"

#include <stddef.h>
#include <string.h>

static void process_grids(const haloport_comm* world, int rank, int size) {
  haloport_process_grid_spec spec = haloport_process_grid_spec_defaults();
  spec.axes = 2;
  spec.ranks[0] = 1;
  spec.periodic[1] = 1;
  haloport_process_grid* processes;
  OK(haloport_process_grid_create(world, &spec, &processes));
  int64_t list[2];
  int flags[2], found;
  OK(haloport_process_grid_ranks(processes, list));
  OK(haloport_process_grid_periodic(processes, flags));
  EXPECT(list[0] == 1 && list[1] == size && !flags[0] && flags[1]);
  OK(haloport_process_grid_coords_of(processes, size - 1, list));
  EXPECT(list[1] == size - 1);
  OK(haloport_process_grid_coords(processes, list));
  list[1] += 2;
  OK(haloport_process_grid_rank_at(processes, list, &found));
  EXPECT(found == (rank + 2) % size);
  OK(haloport_process_grid_neighbour(processes, 0, 1, &found));
  EXPECT(found == HALOPORT_NO_RANK);
  REFUSED(haloport_process_grid_neighbour(processes, 2, 1, &found), "no axis 2");

  const haloport_comm *line, *again;
  const int second = 1;
  OK(haloport_process_grid_along(processes, 1, &second, &line));
  OK(haloport_process_grid_along(processes, 1, &second, &again));
  EXPECT(line == again && size_of(line) == size);
  OK(haloport_process_grid_shift(processes, 1, 1, HALOPORT_INT32, 1, &rank, &found));
  EXPECT(found == (rank + size - 1) % size);

  // Rank r gets 2r + 1 cells.
  int64_t cuts[9];
  for (int i = 0; i <= size; ++i) cuts[i] = i * i;
  haloport_grid_spec cut = haloport_grid_spec_defaults();
  cut.axes = 2;
  cut.cells[0] = 3;
  cut.cuts[1] = cuts;
  haloport_grid *grid, *same;
  REFUSED(haloport_grid_create_on(processes, &cut, &grid), "its entry of ranks is 0");
  cut.ranks[1] = size;
  OK(haloport_grid_create_on(processes, &cut, &grid));
  haloport_process_grid_free(processes);
  haloport_box owned;
  OK(haloport_grid_owned(grid, &owned));
  EXPECT(owned.axes == 2 && owned.stop[0] == 3 && owned.start[1] == cuts[rank] &&
         owned.stop[1] == cuts[rank + 1]);
  OK(haloport_grid_from_owned(world, &owned, flags, &same));
  OK(haloport_grid_cells(same, list));
  OK(haloport_grid_owned_by(same, size - 1, &owned));
  EXPECT(list[0] == 3 && list[1] == cuts[size] && owned.start[1] == cuts[size - 1]);
  const int64_t wrapped[2] = {2, -1};
  OK(haloport_grid_owner(same, wrapped, &found));
  EXPECT(found == size - 1);
  haloport_grid_free(grid);
  haloport_grid_free(same);
}

static void specs(const haloport_comm* world, int rank, int size) {
  haloport_grid* grid;
  haloport_grid_spec spec = haloport_grid_spec_defaults();
  REFUSED(haloport_grid_create(world, &spec, &grid), "axes is 0");
  spec.axes = 1;
  spec.cells[0] = 12;
  spec.ranks[0] = size + 1;
  REFUSED(haloport_grid_create(world, &spec, &grid), "haloport: Grid: ");
  EXPECT(grid == NULL);
  spec.ranks[0] = 1;
  spec.leave_out = 1;
  OK(haloport_grid_create(world, &spec, &grid));
  EXPECT((grid != NULL) == (rank == 0));
  haloport_grid_free(grid);

  // A program that was compiled when the spec was shorter gives nothing beyond its size.
  spec.ranks[0] = 0;
  spec.numbering = 99;
  REFUSED(haloport_grid_create(world, &spec, &grid), "numbering is 99");
  spec.size = offsetof(haloport_grid_spec, numbering);
  OK(haloport_grid_create(world, &spec, &grid));
  const char* text;
  OK(haloport_grid_describe(grid, &text));
  EXPECT(strstr(text, "12") != NULL);
  haloport_grid_free(grid);
  spec.size = sizeof spec + 8;
  REFUSED(haloport_grid_create(world, &spec, &grid), "no newer than the library");
  memset(&spec, 0, sizeof spec);
  REFUSED(haloport_grid_create(world, &spec, &grid), "defaults function");
}

static void placements(const haloport_comm* world, int rank, int size) {
  haloport_machine* machine;
  haloport_placement *placed, *unplaced;
  REFUSED(haloport_machine_parse("cluster:4x", &machine), "cluster:4x");
  OK(haloport_machine_parse("cluster:4x6", &machine));
  haloport_placement_spec spec = haloport_placement_spec_defaults();
  spec.axes = 2;
  spec.ranks[0] = 6;
  OK(haloport_placement_create(machine, &spec, &placed));
  OK(haloport_placement_unplaced(placed, &unplaced));

  // Four blocks of 3x2 cut 10 links, and rows of 4 dealt out by sixes cut 14.
  haloport_place places[24];
  int cut = 0, hops;
  for (int i = 0; i < 24; ++i) OK(haloport_placement_place(placed, i, &places[i]));
  for (int i = 0; i < 24; ++i)
    cut += (i % 4 < 3 && places[i].node != places[i + 1].node) +
           (i < 20 && places[i].node != places[i + 4].node);
  haloport_loads ours, theirs;
  OK(haloport_placement_loads(placed, &ours));
  OK(haloport_placement_loads(unplaced, &theirs));
  OK(haloport_machine_distance(machine, 0, 3, &hops));
  EXPECT(cut == 10 && ours.cost == 10 * hops && theirs.cost == 14 * hops);
  int launched;
  OK(haloport_placement_launch_rank(placed, 17, &launched));
  EXPECT(launched == 6 * places[17].node + places[17].slot);
  const char* text;
  OK(haloport_placement_file_text(placed, HALOPORT_FILE_OPEN_MPI, 1, &text));
  EXPECT(strstr(text, "rank 23=") != NULL);
  haloport_placement_free(placed);
  haloport_placement_free(unplaced);
  haloport_machine_free(machine);

  haloport_sites* sites;
  haloport_comm* node;
  OK(haloport_sites_create(world, &sites));
  OK(haloport_sites_node(sites, &node));
  OK(haloport_sites_place(sites, rank, &places[0]));
  EXPECT(size_of(node) == size && places[0].slot == rank);
  haloport_comm_free(node);
  haloport_sites_free(sites);
}

void test_grids(const haloport_comm* world) {
  process_grids(world, rank_in(world), size_of(world));
  specs(world, rank_in(world), size_of(world));
  placements(world, rank_in(world), size_of(world));
}
