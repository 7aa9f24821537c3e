#include "check.h"

static int not_the_first(void* context, const haloport_block* block) {
  ++*(int*)context;
  return block->box.start[0] + block->box.start[1] > 0;
}

// Blocks of 4 x 3 cells, of which the first is not needed and the second is dry.
static void fold_a_vector(const haloport_comm* world) {
  const int64_t cells[2] = {8, 6};
  unsigned char sea[8][6] = {{1, 0, 0, 1}, {0}, {0}, {0}, {0, 0, 0, 1}};
  int asked = 0;
  haloport_domain* domain;
  haloport_block_grid* grid;
  haloport_block_grid_spec options = haloport_block_grid_spec_defaults();
  options.block[0] = 4;
  options.block[1] = 3;
  options.needed = not_the_first;
  options.context = &asked;
  options.sea = &sea[0][0];
  options.sea_count = 48;
  options.rim = 0;
  OK(haloport_domain_tripolar(2, cells, HALOPORT_PIVOT_F, &domain));
  OK(haloport_block_grid_create(world, domain, &options, &grid));
  EXPECT(asked == 3);

  haloport_block blocks[2];
  int count;
  double u[2][6][5] = {{{0}}};
  void* const arrays[2] = {u[0], u[1]};
  const int64_t sizes[2] = {30, 30};
  OK(haloport_block_grid_blocks(grid, rank_in(world), 2, blocks, &count));
  for (int b = 0; b < count; ++b) {
    for (int i = 1; i <= 4; ++i) u[b][i][3] = (double)(600 + blocks[b].box.start[0] + i);
  }
  haloport_field_spec spec = haloport_field_spec_defaults(1);
  haloport_field* field;
  haloport_halo* halo;
  spec.quantity = HALOPORT_QUANTITY_VECTOR;
  REFUSED(haloport_field_create_on_blocks(grid, HALOPORT_FLOAT64, count, sizes, arrays, &spec, &field),
          "set quantity_axis");
  spec.quantity_axis = 0;
  spec.has_missing = 1;
  spec.missing = -9;
  OK(haloport_field_create_on_blocks(grid, HALOPORT_FLOAT64, count, sizes, arrays, &spec, &field));
  OK(haloport_halo_create(1, &field, NULL, &halo));
  OK(haloport_halo_exchange(halo, 1, &field));
  for (int b = 0; b < count; ++b) {
    haloport_field* view;
    void* origin;
    haloport_box boxes[4];
    int rims;
    OK(haloport_field_block(field, b, &view));
    OK(haloport_field_origin(view, &origin));
    OK(haloport_halo_block_rims(halo, b, &rims, boxes));
    EXPECT(origin == &u[b][1][1] && u[b][1][4] == (double)(blocks[b].box.start[0] - 608) && u[b][1][0] == -9);
    EXPECT(size_of(world) == 1 ? rims == 0 : rims > 0);
    haloport_field_free(view);
  }
  double total;
  void* data;
  OK(haloport_field_exact_sum(field, &total));
  EXPECT(total == 8 * 600 + 36);
  REFUSED(haloport_field_data(field, &data), "an array for each block");
  haloport_halo_free(halo);
  haloport_field_free(field);
  haloport_block_grid_free(grid);
  haloport_domain_free(domain);
}

// Two rods that meet head to head.
static void join_two_tiles(const haloport_comm* world) {
  const int64_t cells[2] = {2, 3};
  const haloport_contact contact = {0, 1, {1, {2}, {2}}, {0}, {-1}, {5}};
  const haloport_block blocks[2] = {{0, {1, {0}, {2}}}, {1, {1, {0}, {3}}}};
  const int count = rank_in(world) == 0 ? 2 : 0;
  int32_t first[4] = {0, 1, 2, 0};
  int32_t second[5] = {0, 3, 4, 5, 0};
  void* const arrays[2] = {first, second};
  int64_t sizes[2];
  const haloport_field_spec spec = haloport_field_spec_defaults(1);
  haloport_domain* domain;
  haloport_block_grid* grid;
  haloport_field* field;
  haloport_halo* halo;
  for (int b = 0; b < 2; ++b) OK(haloport_block_storage_size(&blocks[b], &spec, &sizes[b]));
  OK(haloport_domain_create(1, 2, cells, 1, &contact, &domain));
  OK(haloport_block_grid_from_owned(world, domain, count, blocks, &grid));
  OK(haloport_field_create_on_blocks(grid, HALOPORT_INT32, count, sizes, arrays, &spec, &field));
  OK(haloport_halo_create(1, &field, NULL, &halo));
  OK(haloport_halo_exchange(halo, 1, &field));
  EXPECT(count == 0 || (first[3] == 5 && second[4] == 2 && first[0] == 0));
  haloport_halo_free(halo);
  haloport_field_free(field);
  haloport_block_grid_free(grid);
  haloport_domain_free(domain);
}

void test_blocks(const haloport_comm* world) {
  fold_a_vector(world);
  join_two_tiles(world);
}
