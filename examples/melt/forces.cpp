#include "forces.hpp"

#include <haloport/box.hpp>

#include <algorithm>

namespace hp = haloport;

namespace {

Vector difference(const Vector& a, const Vector& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
double square(const Vector& a) { return a[0] * a[0] + a[1] * a[1] + a[2] * a[2]; }

// Cubes as wide as the reach, with an empty layer round them.
class Bins {
 public:
  explicit Bins(const std::vector<Vector>& x) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto [least, most] = std::ranges::minmax(x, {}, [&](const Vector& point) { return point[axis]; });
      low_[axis] = least[axis];
      counts_[axis] = static_cast<std::int64_t>((most[axis] - least[axis]) / list_reach) + 3;
    }
    atoms_.resize(static_cast<std::size_t>(counts_[0] * counts_[1] * counts_[2]));
    for (std::uint32_t atom = 0; atom < x.size(); ++atom) atoms_[number(x[atom], {0, 0, 0})].push_back(atom);
  }

  [[nodiscard]] const std::vector<std::uint32_t>& near(const Vector& point, const hp::Index& step) const {
    return atoms_[number(point, step)];
  }

 private:
  [[nodiscard]] std::size_t number(const Vector& point, const hp::Index& step) const {
    std::int64_t bin = 0;
    for (std::size_t axis = 0; axis < 3; ++axis)
      bin = bin * counts_[axis] + static_cast<std::int64_t>((point[axis] - low_[axis]) / list_reach) + 1 +
            step[static_cast<int>(axis)];
    return static_cast<std::size_t>(bin);
  }

  Vector low_{};
  std::array<std::int64_t, 3> counts_{};
  std::vector<std::vector<std::uint32_t>> atoms_;
};

}  // namespace

void PairLists::build(const std::vector<Vector>& x, const std::vector<std::int64_t>& id, std::size_t owned) {
  ends_.resize(owned);
  partners_.clear();
  if (owned == 0) return;
  const Bins bins(x);
  for (std::size_t i = 0; i < owned; ++i) {
    for (const hp::Index& step : hp::Box{{-1, -1, -1}, {2, 2, 2}}) {
      for (const std::uint32_t j : bins.near(x[i], step)) {
        // The parity of the ids shares the pairs with ghosts evenly.
        const bool is_ours = j < owned ? i < j : (id[i] < id[j]) == ((id[i] + id[j]) % 2 == 0);
        if (is_ours && square(difference(x[i], x[j])) <= list_reach * list_reach) partners_.push_back(j);
      }
    }
    ends_[i] = partners_.size();
  }
}

double PairLists::compute(const std::vector<Vector>& x, std::vector<Vector>& force) const {
  force.assign(x.size(), {});
  double energy = 0;
  for (std::size_t i = 0, pair = 0; i < ends_.size(); ++i) {
    for (; pair < ends_[i]; ++pair) {
      const std::size_t j = partners_[pair];
      const Vector apart = difference(x[i], x[j]);
      if (square(apart) >= cutoff * cutoff) continue;
      const double inverse = 1 / square(apart);
      const double sixth = inverse * inverse * inverse;
      energy += 4 * sixth * (sixth - 1);
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const double push = sixth * (48 * sixth - 24) * inverse * apart[axis];
        force[i][axis] += push;
        force[j][axis] -= push;
      }
    }
  }
  return energy;
}
