// Many migrations, with crowds and far jumps, in which no particle may be lost or doubled. Usage: migrations
// ROUNDS
#include "support/random.hpp"

#include <haloport/haloport.hpp>

#include <cstdio>

namespace hp = haloport;
using hp::test::mix;

namespace {

using Point = std::array<double, 3>;
constexpr std::uint64_t particles_a_rank = 500;

// Where a particle lies after a round, in the unit cube. Most stay in place for eight rounds.
Point point_at(std::uint64_t id, std::uint64_t round) {
  const std::uint64_t bits = mix(id + ((round + id) / 8 << 32));
  const double side = round % 1000 == 999 ? 0x1p-14 : 0x1p-10;
  return {static_cast<double>(bits % 1024) * side, static_cast<double>((bits >> 10) % 1024) * side,
          static_cast<double>((bits >> 20) % 1024) * side};
}

}  // namespace

int main(int argc, char** argv) {
  const hp::Session session(argc, argv);
  const hp::Grid grid(session.world(), {.cells = {64, 8, 8}, .ranks = {0, 1, 1}, .periodic = true});
  const hp::Comm& comm = grid.comm();
  hp::Particles particles(grid, {.high = 1, .reach = 0.05});
  std::vector<Point> x(particles_a_rank);
  std::vector<std::uint64_t> id(x.size());
  std::uint64_t all = 0;
  for (std::uint64_t i = 0; i < id.size(); ++i)
    all += mix(id[i] = particles_a_rank * static_cast<std::uint64_t>(comm.rank()) + i);
  all = comm.sum(all);

  const std::uint64_t rounds = argc > 1 ? std::stoull(argv[1]) : 100000;
  for (std::uint64_t round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < x.size(); ++i)
      (x[i] = point_at(id[i], round))[0] += static_cast<double>(id[i] % 5) - 2;
    particles.migrate(x, id);
    std::uint64_t held = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const bool is_right = x[i] == point_at(id[i], round) &&
                            grid.owned().contains({static_cast<std::int64_t>(64 * x[i][0]), 0, 0});
      held += is_right ? mix(id[i]) : 0;
    }
    if (comm.sum(held) != all)
      comm.abort("round " + std::to_string(round) + " has lost, doubled or misplaced a particle");
    if (round % 7 == 0) particles.find_ghosts(x, id);
  }
  if (comm.rank() == 0)
    std::printf("%llu migrations lost nothing\n", static_cast<unsigned long long>(rounds));
}
