// One plan and one array, reached from each language, so that only the way in differs.
// Usage: mpirun -n 2 --bind-to core language_bench [--quick] [--json]
#include "cube.hpp"
#include "handles.hpp"
#include "report.hpp"

extern "C" {
void fortran_plan(haloport_grid* grid, double* data, int extent, haloport_halo** halo,
                  haloport_field** field);
void fortran_exchange_field();
void fortran_exchange_array();
}

namespace haloport::bench {
namespace {

std::vector<Table> language_suite(const Harness& harness) {
  Table table{.title = "exchange at 16^3", .columns = {"C++", "C", "Fortran", "Fortran, bare array"}};
  for (const std::size_t language : {1U, 2U, 3U})
    table.comparisons.push_back({.ours = language, .theirs = 0, .mean_target = 0.953});
  for (const int axis : {0, 1, 2}) {
    const CubeCase which{16, 1, axis};
    Cubes<double> cube(which.grid(harness.world()), which.width);
    // Fortran's axes are the reverse.
    haloport_grid grid{CubeCase{16, 1, 2 - axis}.grid(harness.world())};
    haloport_halo* halo = nullptr;
    haloport_field* field = nullptr;
    fortran_plan(&grid, cube.arrays[0], which.side + 2 * which.width, &halo, &field);
    harness.race(table, which.label(),
                 {cube.contender([&] { halo->exchange(*field); }),
                  cube.contender([&] { haloport_check(haloport_halo_exchange(halo, 1, &field)); }),
                  cube.contender(fortran_exchange_field), cube.contender(fortran_exchange_array)});
  }
  return {table};
}

}  // namespace
}  // namespace haloport::bench

int main(int argc, char** argv) {
  return haloport::bench::run_alone(argc, argv, haloport::bench::language_suite);
}
