// Particles with hand-written MPI. Rank r has the unit cube that begins at x = r, and all axes are periodic.
#pragma once

#include <haloport/comm.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace haloport::bench {

using Triple = std::array<double, 3>;

struct Swarm {
  std::vector<Triple> x;
  std::vector<Triple> v;
  std::vector<std::int64_t> id;
};

/// One pass, and one message for each neighbour into a buffer that is large enough. It checks nothing, and
/// moves no particle further than the next rank.
class PackedMigration {
 public:
  PackedMigration(const Comm& comm, std::size_t capacity);
  void migrate(Swarm& swarm);

 private:
  struct Record {
    Triple x;
    Triple v;
    std::int64_t id;
  };

  Comm comm_;
  std::array<std::vector<Record>, 2> out_;
  std::array<std::vector<Record>, 2> in_;
};

/// Axis by axis as in LAMMPS, but with both directions at once. Ghosts are received and sent back in place.
class PackedGhosts {
 public:
  /// Appends the ghosts.
  PackedGhosts(const Comm& comm, double reach, std::vector<Triple>& x);
  void exchange_positions(std::vector<Triple>& x);
  void accumulate(std::vector<Triple>& force);

 private:
  struct Swap {
    std::vector<int> sent;
    std::vector<Triple> buffer;
    Triple shift{};
    std::size_t first = 0;
    int received = 0;
  };

  void forward(std::size_t axis, std::vector<Triple>& x);
  [[nodiscard]] int neighbour(std::size_t side) const;

  Comm comm_;
  std::array<std::array<Swap, 2>, 3> swaps_;
};

}  // namespace haloport::bench
