// Usage: mpirun -n 2 --bind-to core petsc_bench [--quick] [--json]
#include "cube.hpp"
#include "report.hpp"

#include <petscdmda.h>

namespace haloport::bench {
namespace {

// PETSc's first axis is the fastest.
void race_petsc(const Harness& harness, Table& table, const CubeCase& which) {
  const Grid grid = which.grid(harness.world());
  Cubes<double> cube(grid, which.width);
  Field<double>& u = cube.fields[0];
  Halo ours(u);

  const auto cells = [&](int axis) { return static_cast<PetscInt>(grid.cells()[axis]); };
  const auto ranks = [&](int axis) { return static_cast<PetscInt>(grid.ranks()[axis]); };
  DM array = nullptr;
  Vec local = nullptr;
  DMDACreate3d(grid.comm().mpi(), DM_BOUNDARY_PERIODIC, DM_BOUNDARY_PERIODIC, DM_BOUNDARY_PERIODIC,
               DMDA_STENCIL_BOX, cells(2), cells(1), cells(0), ranks(2), ranks(1), ranks(0), 1, which.width,
               nullptr, nullptr, nullptr, &array);
  DMSetUp(array);
  VecCreateSeqWithArray(PETSC_COMM_SELF, 1, static_cast<PetscInt>(u.size()), u.data(), &local);
  const auto theirs = [&] {
    DMLocalToLocalBegin(array, local, INSERT_VALUES, local);
    DMLocalToLocalEnd(array, local, INSERT_VALUES, local);
  };
  harness.race(table, which.label(), {cube.contender([&] { ours.exchange(u); }), cube.contender(theirs)});
  VecDestroy(&local);
  DMDestroy(&array);
}

std::vector<Table> petsc_suite(const Harness& harness) {
  Table table{.title = "halo on a node",
              .columns = {"Haloport", "DMLocalToLocal"},
              .comparisons = {{.worst_target = 1}}};
  PetscInitializeNoArguments();
  for (const CubeCase& which : cube_cases(harness)) race_petsc(harness, table, which);
  PetscFinalize();
  return {table};
}

}  // namespace
}  // namespace haloport::bench

int main(int argc, char** argv) {
  return haloport::bench::run_alone(argc, argv, haloport::bench::petsc_suite);
}
