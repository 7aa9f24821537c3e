// The heat equation of ../heat/heat.cpp in C, with the same checksum.
// Usage: heat_c [cells along each axis] [steps]
#include <haloport.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double diffusion_number = 0.125;  // dt / dx^2; stable up to 1/6

// A Gaussian and its periodic images.
static double blob(double x, double centre) {
  const double variance = 0.07 * 0.07;
  double sum = 0;
  for (int image = -1; image <= 1; ++image) sum += exp(-pow(x - centre + image, 2) / (2 * variance));
  return sum;
}

static double first_value(int64_t i, int64_t j, int64_t k, int cells) {
  const double x = ((double)i + 0.5) / cells, y = ((double)j + 0.5) / cells, z = ((double)k + 0.5) / cells;
  return blob(x, 0.42) * blob(y, 0.38) * blob(z, 0.5) - 0.7 * blob(x, 0.66) * blob(y, 0.88) * blob(z, 0.5);
}

// Local index 0 of a field's array.
static double* origin_of(const haloport_field* field) {
  void* origin;
  haloport_check(haloport_field_origin(field, &origin));
  return origin;
}

static void update(const haloport_field* from, haloport_field* to, const haloport_box* box) {
  int64_t step[3];
  haloport_check(haloport_field_strides(from, step));
  const double* const u = origin_of(from);
  double* const next = origin_of(to);
  for (int64_t i = box->start[0]; i < box->stop[0]; ++i) {
    for (int64_t j = box->start[1]; j < box->stop[1]; ++j) {
      for (int64_t k = box->start[2]; k < box->stop[2]; ++k) {
        const int64_t at = i * step[0] + j * step[1] + k;
        const double around =
            u[at - step[0]] + u[at + step[0]] + u[at - step[1]] + u[at + step[1]] + u[at - 1] + u[at + 1];
        next[at] = u[at] + diffusion_number * (around - 6 * u[at]);
      }
    }
  }
}

static void fill(haloport_field* field, int cells) {
  haloport_box owned;
  int64_t step[3];
  haloport_check(haloport_field_owned(field, &owned));
  haloport_check(haloport_field_strides(field, step));
  double* const u = origin_of(field);
  for (int64_t i = owned.start[0]; i < owned.stop[0]; ++i) {
    for (int64_t j = owned.start[1]; j < owned.stop[1]; ++j) {
      double* const row = u + (i - owned.start[0]) * step[0] + (j - owned.start[1]) * step[1];
      for (int64_t k = owned.start[2]; k < owned.stop[2]; ++k)
        row[k - owned.start[2]] = first_value(i, j, k, cells);
    }
  }
}

static int number(const char* text, long least, long most) {
  char* end;
  const long value = strtol(text, &end, 10);
  if (end != text && *end == '\0' && value >= least && value <= most) return (int)value;
  fprintf(stderr, "heat_c: \"%s\" is not a whole number from %ld to %ld, as in: heat_c 64 200\n", text, least,
          most);
  exit(1);
}

int main(int argc, char** argv) {
  const int cells = number(argc > 1 ? argv[1] : "64", 1, 4096);
  const int steps = number(argc > 2 ? argv[2] : "200", 0, 100000000);

  haloport_session* session;
  const haloport_comm* world;
  haloport_check(haloport_session_create(&argc, &argv, NULL, &session));
  haloport_check(haloport_session_world(session, &world));

  haloport_grid* grid;
  haloport_grid_spec cube = haloport_grid_spec_defaults();
  for (cube.axes = 0; cube.axes < 3; ++cube.axes) {
    cube.cells[cube.axes] = cells;
    cube.periodic[cube.axes] = 1;
  }
  haloport_check(haloport_grid_create(world, &cube, &grid));

  int64_t count;
  const haloport_field_spec one_layer = haloport_field_spec_defaults(1);
  haloport_check(haloport_field_storage_size(grid, &one_layer, &count));
  double* const memory = calloc(2 * (size_t)count, sizeof(double));
  if (memory == NULL) haloport_comm_abort(world, "there is not enough memory for this many cells", 1);
  haloport_field* u[2];
  haloport_check(haloport_field_create(grid, HALOPORT_FLOAT64, count, memory, &one_layer, &u[0]));
  haloport_check(haloport_field_create(grid, HALOPORT_FLOAT64, count, memory + count, &one_layer, &u[1]));
  fill(u[0], cells);

  haloport_halo* halo;
  haloport_halo_spec star = haloport_halo_spec_defaults();
  star.stencil = HALOPORT_STENCIL_STAR;
  haloport_check(haloport_halo_create(1, &u[0], &star, &halo));
  haloport_box interior, rims[6];
  int rim_count;
  haloport_check(haloport_halo_interior(halo, &interior));
  haloport_check(haloport_halo_rims(halo, &rim_count, rims));

  for (int step = 0; step < steps; ++step) {
    haloport_field *now = u[step % 2], *next = u[1 - step % 2];
    haloport_check(haloport_halo_start(halo, 1, &now));
    update(now, next, &interior);  // while the ghosts travel
    haloport_check(haloport_halo_finish(halo));
    for (int rim = 0; rim < rim_count; ++rim) update(now, next, &rims[rim]);
  }

  double checksum;
  int rank;
  haloport_check(haloport_field_exact_dot(u[steps % 2], u[steps % 2], &checksum));
  haloport_check(haloport_comm_rank(world, &rank));
  if (rank == 0) printf("checksum: %a (the same on any number of ranks)\n", checksum);

  haloport_halo_free(halo);
  haloport_field_free(u[0]);
  haloport_field_free(u[1]);
  free(memory);
  haloport_grid_free(grid);
  haloport_session_free(session);
}
