// A crystal of Lennard-Jones atoms melts, with the parameters of LAMMPS's example `melt`.
// Usage: melt [--cells=10] [--steps=250]
#include "common/arguments.hpp"
#include "common/output.hpp"
#include "forces.hpp"

#include <haloport/haloport.hpp>

#include <cmath>
#include <cstdio>

namespace hp = haloport;

namespace {

constexpr double time_step = 0.005;
constexpr int steps_a_list = 20;
const double spacing = std::cbrt(4 / 0.8442);  // of a face-centred cubic lattice at that density

class Melt {
 public:
  // Each rank makes the atoms of its own lattice cells.
  Melt(const hp::Grid& grid, int cells)
      : particles_(grid, {.high = cells * spacing, .reach = list_reach, .name = "atoms"}),
        atoms_(4.0 * cells * cells * cells) {
    for (const hp::Index& cell : grid.owned()) {
      for (std::size_t corner = 0; corner < 4; ++corner) {
        Vector& point = x_.emplace_back();
        for (std::size_t axis = 0; axis < 3; ++axis)
          point[axis] = spacing * (static_cast<double>(cell[static_cast<int>(axis)]) +
                                   (corner == 3 || corner == axis ? 0 : 0.5));
        // A formula that LAMMPS can evaluate too, so that both start alike.
        const auto [a, b, c] = point;
        const double phase = 17 * a * a + 29 * b * b + 43 * c * c + 11 * a * b * c;
        v_.push_back({std::sin(phase), std::sin(2 * phase), std::sin(3 * phase)});
        id_.push_back(4 * ((cell[0] * cells + cell[1]) * cells + cell[2]) +
                      static_cast<std::int64_t>(corner));
      }
    }
    set_temperature(3);
    compute_forces(true);
    seconds_communicating = 0;
  }

  // Velocity Verlet.
  void step(int number) {
    add(v_, force_, time_step / 2);
    add(x_, v_, time_step);
    compute_forces(number % steps_a_list == 0);
    add(v_, force_, time_step / 2);
  }

  void report(int number) const {
    const double pair = comm().sum(pair_energy_) / atoms_;
    const double kinetic = kinetic_energy();
    say(comm(), "step %4d: temperature %.7f  pair energy %.7f  total energy %.7f\n", number,
        2 * kinetic / (3 * atoms_ - 3), pair, pair + kinetic / atoms_);
  }

  double seconds_communicating = 0;

 private:
  [[nodiscard]] const hp::Comm& comm() const { return particles_.comm(); }

  // The velocities have no ghosts, so they count the owned atoms.
  void add(std::vector<Vector>& to, const std::vector<Vector>& rate, double time) const {
    for (std::size_t i = 0; i < v_.size(); ++i) {
      for (std::size_t axis = 0; axis < 3; ++axis) to[i][axis] += time * rate[i][axis];
    }
  }

  [[nodiscard]] double kinetic_energy() const {
    return hp::exact_dot(particles_.field(v_), particles_.field(v_)) / 2;
  }

  void set_temperature(double temperature) {
    Vector momentum{};
    for (const Vector& each : v_)
      momentum = {momentum[0] + each[0], momentum[1] + each[1], momentum[2] + each[2]};
    comm().sum(momentum);
    add(v_, std::vector(v_.size(), momentum), -1 / atoms_);
    add(v_, v_, std::sqrt(temperature * (3 * atoms_ - 3) / (2 * kinetic_energy())) - 1);
  }

  void compute_forces(bool with_new_lists) {
    seconds_communicating -= hp::wall_time();
    if (with_new_lists) {
      particles_.migrate(x_, v_, id_);
      particles_.find_ghosts(x_, id_);
    } else {
      particles_.exchange_positions(x_);
    }
    seconds_communicating += hp::wall_time();

    if (with_new_lists) pairs_.build(x_, id_, v_.size());
    pair_energy_ = pairs_.compute(x_, force_);

    seconds_communicating -= hp::wall_time();
    particles_.accumulate(force_);
    seconds_communicating += hp::wall_time();
  }

  hp::Particles particles_;
  double atoms_;
  std::vector<Vector> x_, v_, force_;
  std::vector<std::int64_t> id_;
  PairLists pairs_;
  double pair_energy_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  const hp::Session session(argc, argv);
  Arguments arguments(argc, argv, "--cells=10 --steps=250");
  const int cells = arguments.whole("--cells", 10, 2, 500);
  const int steps = arguments.whole("--steps", 250, 0, 100'000'000);
  arguments.refuse_others();

  const hp::Grid grid(session.world(), {.cells = {cells, cells, cells}, .periodic = true, .reorder = true});
  Melt melt(grid, cells);
  melt.report(0);
  for (int step = 1; step <= steps; ++step) {
    melt.step(step);
    if (step % 50 == 0 || step == steps) melt.report(step);
  }
  const hp::Comm& comm = grid.comm();
  say(comm, "seconds of communication on the average rank: %.5f\n",
      comm.sum(melt.seconds_communicating) / comm.size());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
