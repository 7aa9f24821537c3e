#include "cube.hpp"
#include "mpi_halos.hpp"
#include "suites.hpp"

namespace haloport::bench {

namespace {

void race_cube(const Harness& harness, Table& table, const CubeCase& which, const Comm& alone) {
  const Grid grid = which.grid(harness.world());
  Cubes<double> cube(grid, which.width);
  Field<double>& u = cube.fields[0];
  Halo ours(u);
  PackedHalo<double> packed(grid, which.width);
  DatatypeHalo datatypes(grid, which.width);
  NeighbourHalo neighbours(grid, which.width);

  const Grid own_grid = which.grid(alone);
  Cubes<double> own_cube(own_grid, which.width);
  PackedHalo<double> faces(own_grid, which.width);
  // It is timed on the others' array, so that all find the same in the caches.
  Contender floor = cube.contender([&] { faces.exchange(cube.arrays); });
  floor.verify = own_cube.contender([&] { faces.exchange(own_cube.arrays); }).verify;

  harness.race(
      table, which.label(),
      {cube.contender([&] { ours.exchange(u); }), cube.contender([&] { packed.exchange(cube.arrays); }),
       cube.contender([&] { datatypes.exchange(u.data()); }),
       cube.contender([&] { neighbours.exchange(u.data()); }), floor});
}

template <class T>
Table variant(const Harness& harness, const std::string& title, std::size_t fields, Stencil stencil,
              bool split) {
  Table table{.title = title + " " + harness.route_text(),
              .columns = {"Haloport", "hand-packed MPI"},
              .comparisons = {{}}};
  for (const CubeCase& which : cube_cases(harness, {1, 2})) {
    const Grid grid = which.grid(harness.world());
    Cubes<T> cubes(grid, which.width, fields, stencil);
    Halo ours({.stencil = stencil}, cubes.fields);
    PackedHalo<T> packed(grid, which.width, fields, stencil);
    harness.race(
        table, which.label(),
        {cubes.contender([&] { split ? ours.start(cubes.fields).finish() : ours.exchange(cubes.fields); }),
         cubes.contender([&] { packed.exchange(cubes.arrays); })});
  }
  return table;
}

}  // namespace

std::vector<Table> halo_suite(const Harness& harness) {
  Table table{.title = "halo " + harness.route_text(),
              .columns = {"Haloport", "hand-packed MPI", "MPI datatypes", "MPI_Neighbor_alltoallw",
                          "six face copies"},
              .comparisons = {{.theirs = 1, .mean_target = 3.3, .worst_target = 1.8},
                              {.theirs = 2, .mean_target = 4},
                              {.theirs = 3, .worst_target = 1},
                              {.theirs = 4, .mean_target = 1 / 1.25}}};
  if (harness.route() == BenchRoute::mpi_on_node)
    table.comparisons = {
        {.theirs = 1, .mean_target = 1.4, .worst_target = 0.9}, {.theirs = 2}, {.theirs = 3}};
  if (harness.route() == BenchRoute::network)
    table.comparisons = {{.theirs = 1, .mean_target = 1.35, .worst_target = 0.95},
                         {.theirs = 2, .mean_target = 2},
                         {.theirs = 3}};
  const Comm alone = harness.world().split(harness.world().rank());
  for (const CubeCase& which : cube_cases(harness)) race_cube(harness, table, which, alone);
  return {table};
}

std::vector<Table> variant_suite(const Harness& harness) {
  return {variant<float>(harness, "halo of floats", 1, Stencil::box, false),
          variant<double>(harness, "halo of three fields", 3, Stencil::box, false),
          variant<double>(harness, "star halo", 1, Stencil::star, false),
          variant<double>(harness, "split halo", 1, Stencil::box, true)};
}

}  // namespace haloport::bench
