// A program that knows only the installed package.
#include <haloport/haloport.hpp>

#include <cstdio>

int main(int argc, char** argv) {
  const haloport::Session session(argc, argv);
  const haloport::Grid grid(session.world(), {.cells = {12}, .periodic = true});
  haloport::Field<long> u(grid, {.ghosts = 1});
  for (const haloport::Index& cell : grid.owned()) u(grid.to_local(cell)) = cell[0];
  haloport::Halo(u).exchange(u);
  const long total = haloport::sum(u);
  try {
    static_cast<void>(u.at(99));
  } catch (const haloport::Error&) {
    if (grid.comm().rank() == 0) std::printf("ghost %ld, sum %ld\n", u(-1), total);
  }
}
