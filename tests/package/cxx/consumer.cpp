// A program that knows only the installed package.
#include <haloport/haloport.hpp>

#include <cstdio>

namespace hp = haloport;

namespace {

// Each rank's value reaches the next rank: on a mesh, on blocks, and as a particle.
bool other_kinds_work(const hp::Comm& world) {
  const int rank = world.rank();
  const int before = (rank + world.size() - 1) % world.size();
  hp::Field<int> on_mesh(hp::IndexMap(world, {.owned = {rank}, .ghosts = {before}}));
  on_mesh.fill(rank);
  hp::Halo(on_mesh).exchange(on_mesh);

  const hp::Domain ring = hp::Domain::box({world.size()}, true);
  hp::BlockField<int> on_blocks(hp::BlockGrid::from_owned(world, ring, {{.box = {{rank}, {rank + 1}}}}),
                                {.ghosts = 1});
  on_blocks.fill(rank);
  hp::Halo(on_blocks).exchange(on_blocks);

  std::vector x{rank + 1.5};
  std::vector from{rank};
  hp::Particles(hp::Grid(world, {.cells = {world.size()}, .periodic = true})).migrate(x, from);
  return world.all(on_mesh(1) == before && on_blocks[0](-1) == before && from == std::vector{before});
}

}  // namespace

int main(int argc, char** argv) {
  const hp::Session session(argc, argv);
  if (!other_kinds_work(session.world())) return 1;
  const hp::Grid grid(session.world(), {.cells = {12}, .periodic = true});
  hp::Field<long> u(grid, {.ghosts = 1});
  for (const hp::Index& cell : grid.owned()) u(grid.to_local(cell)) = cell[0];
  hp::Halo(u).exchange(u);
  const long total = hp::sum(u);
  try {
    static_cast<void>(u.at(99));
  } catch (const hp::Error&) {
    if (grid.comm().rank() == 0) std::printf("ghost %ld, sum %ld\n", u(-1), total);
  }
}
