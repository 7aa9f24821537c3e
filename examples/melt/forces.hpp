// Lennard-Jones forces from lists of pairs. Nothing here communicates.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

using Vector = std::array<double, 3>;

constexpr double cutoff = 2.5;
/// The lists reach further, so that they last for some steps.
constexpr double list_reach = cutoff + 0.3;

class PairLists {
 public:
  /// The first `owned` atoms are this rank's. A pair with a ghost is listed on only one of its two ranks.
  void build(const std::vector<Vector>& x, const std::vector<std::int64_t>& id, std::size_t owned);

  /// Writes the forces on all atoms, also on the ghosts, and returns the energy of the listed pairs.
  double compute(const std::vector<Vector>& x, std::vector<Vector>& force) const;

 private:
  std::vector<std::size_t> ends_;  // of each owned atom's partners
  std::vector<std::uint32_t> partners_;
};
