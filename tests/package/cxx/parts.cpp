// The optional parts of the installed package: a product, which loads the BLAS module, and a file.
#include <haloport/haloport.hpp>
#include <haloport/hdf5.hpp>

#include <cstdio>

int main(int argc, char** argv) {
  const haloport::Session session(argc, argv);
  const haloport::ProcessGrid processes(session.world(), {.ranks = {0, 0}});
  const haloport::Grid grid(processes, {.cells = {3, 3}});
  haloport::Field<double> u(grid, {});
  u.fill([](const haloport::Index& cell) { return 3 * cell[0] + cell[1]; });

  haloport::Matrix<double> a(processes, {.rows = 3, .cols = 3, .block_rows = 1, .block_cols = 2});
  haloport::Matrix<double> square = a;
  haloport::redistribute(u, a);
  haloport::gemm(1.0, a, a, 0.0, square);
  haloport::redistribute(square, u);

  haloport::Field<double> restored(grid, {});
  haloport::write_hdf5(argv[1], {{"square", u}});
  haloport::read_hdf5(argv[1], {{"square", restored}});
  const double total = haloport::sum(restored);
  if (grid.comm().rank() == 0) std::printf("the square sums to %g\n", total);
}
