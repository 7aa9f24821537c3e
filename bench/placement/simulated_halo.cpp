// Times one halo exchange with the ranks in launch order, and placed. simulate.sh runs it under SimGrid.
// Usage: simulated_halo CELLS...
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

// MPI's clock is the simulated one.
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

int finished(MPI_Request* request, int status) {
  *request = MPI_REQUEST_NULL;
  return status;
}

}  // namespace

// SimGrid's non-blocking collectives send a message between every two ranks, which is slow to simulate.
// Only the set-up uses them, so the blocking ones stand in, through MPI's profiling interface.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names
int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request) { return finished(request, MPI_Barrier(comm)); }

int MPI_Ibcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm, MPI_Request* request) {
  return finished(request, MPI_Bcast(data, count, type, root, comm));
}

int MPI_Iallreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request* request) {
  return finished(request, MPI_Allreduce(in, out, count, type, op, comm));
}

int MPI_Iallgather(const void* in, int in_count, MPI_Datatype in_type, void* out, int out_count,
                   MPI_Datatype out_type, MPI_Comm comm, MPI_Request* request) {
  return finished(request, MPI_Allgather(in, in_count, in_type, out, out_count, out_type, comm));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main(int argc, char** argv) {
  const hp::Session session(argc, argv);
  hp::Index cells;
  for (const char* const extent : std::span(argv + 1, argv + argc)) cells.push_back(std::stoll(extent));
  for (const bool reorder : {false, true}) {
    const hp::Grid grid(session.world(), {.cells = cells, .periodic = true, .reorder = reorder});
    const double time = microseconds(grid);
    if (grid.comm().rank() == 0) {
      std::printf("  %-8s %8.1f us simulated, on %s ranks\n", reorder ? "placed" : "unplaced", time,
                  to_string(grid.ranks()).c_str());
      std::fflush(stdout);
    }
  }
}
