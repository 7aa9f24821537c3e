// Times one halo exchange with the ranks in launch order, and placed.
// Usage: placed_halo CELLS...
#include <haloport/haloport.hpp>

#include <cstdio>
#include <span>
#include <string>

namespace {

namespace hp = haloport;

constexpr int exchanges = 4;

double value_at(const hp::Index& cell, const hp::Index& cells) {
  std::int64_t number = 0;
  for (int axis = 0; axis < cells.size(); ++axis)
    number = number * cells[axis] + (cell[axis] + cells[axis]) % cells[axis];
  return static_cast<double>(number);
}

void check_ghosts(const hp::Field<double>& u) {
  const hp::Grid& grid = u.grid();
  for (int axis = 0; axis < grid.axes(); ++axis) {
    for (const std::int64_t layer : {grid.owned().start[axis] - 1, grid.owned().stop[axis]}) {
      hp::Box face = grid.owned();
      face.start[axis] = layer;
      face.stop[axis] = layer + 1;
      for (const hp::Index& cell : face) {
        if (u(grid.to_local(cell)) != value_at(cell, grid.cells())) grid.comm().abort("a ghost is wrong");
      }
    }
  }
}

// Under SimGrid, MPI's clock is the simulated one.
double microseconds(const hp::Grid& grid) {
  hp::Field<double> u(grid, {.ghosts = 1});
  for (const hp::Index& cell : grid.owned()) u(grid.to_local(cell)) = value_at(cell, grid.cells());
  hp::Halo halo({.stencil = hp::Stencil::star}, u);
  halo.exchange(u);
  check_ghosts(u);
  grid.comm().barrier();
  const double start = MPI_Wtime();
  for (int i = 0; i < exchanges; ++i) halo.exchange(u);
  return 1e6 * grid.comm().max(MPI_Wtime() - start) / exchanges;
}

}  // namespace

int main(int argc, char** argv) {
  const hp::Session session(argc, argv);
  hp::Index cells;
  for (const char* const extent : std::span(argv + 1, argv + argc)) cells.push_back(std::stoll(extent));
  for (const bool reorder : {false, true}) {
    const hp::Grid grid(session.world(), {.cells = cells, .periodic = true, .reorder = reorder});
    const double time = microseconds(grid);
    if (grid.comm().rank() == 0) {
      std::printf("  %-8s %8.1f us, on %s ranks\n", reorder ? "placed" : "unplaced", time,
                  to_string(grid.ranks()).c_str());
      std::fflush(stdout);
    }
  }
}
