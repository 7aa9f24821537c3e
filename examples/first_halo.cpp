#include <haloport/haloport.hpp>

int main(int argc, char** argv) {
  const haloport::Session session(argc, argv);
  const haloport::Grid grid(session.world(), {.cells = {64, 48, 32}, .periodic = true});
  haloport::Field<double> u(grid, {.ghosts = 1});
  haloport::Halo halo(u);
  halo.exchange(u);  // u(-1, j, k) now holds the low neighbour's last layer
}
