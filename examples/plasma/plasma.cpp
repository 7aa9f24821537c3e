// Landau damping: a wave in a plasma without collisions fades, as the Vlasov-Poisson equations in two space
// and two velocity axes predict.
#include "common/arguments.hpp"
#include "common/checksum.hpp"
#include "common/output.hpp"
#include "common/picture.hpp"
#include "restart.hpp"
#include "vlasov.hpp"

#include <haloport/session.hpp>

#include <cmath>
#include <cstdio>
#include <exception>
#include <optional>

namespace {

// A wave whose peaks follow exp(log_height + rate * t).
struct Damping {
  double rate;
  double frequency;
  double log_height;
};

// From the first and the last peak of the field's strength, which peaks twice in a period.
std::optional<Damping> measure_damping(const Curve& strength, double from, double until) {
  struct Peak {
    double time;
    double log_height;
  };
  std::vector<Peak> peaks;
  for (std::size_t i = 1; i + 1 < strength.values.size(); ++i) {
    const double before = std::log(strength.values[i - 1]);
    const double here = std::log(strength.values[i]);
    const double after = std::log(strength.values[i + 1]);
    if (here <= before || here < after) continue;
    const double offset = (after - before) / (2 * (2 * here - before - after));  // the top of their parabola
    const double time = strength.first + (static_cast<double>(i) + offset) * strength.step;
    if (time >= from && time <= until) peaks.push_back({time, here + offset * (after - before) / 4});
  }
  if (peaks.size() < 3) return std::nullopt;
  const double span = peaks.back().time - peaks.front().time;
  const double rate = (peaks.back().log_height - peaks.front().log_height) / span;
  return Damping{.rate = rate,
                 .frequency = std::numbers::pi * static_cast<double>(peaks.size() - 1) / span,
                 .log_height = peaks.front().log_height - rate * peaks.front().time};
}

void draw_plasma(const std::string& path, const Vlasov& plasma, const Curve& strength,
                 const std::optional<Damping>& damping) {
  std::vector<Curve> curves{strength};
  if (damping) {
    const double span = strength.step * static_cast<double>(strength.values.size() - 1);
    const auto height = [&](double time) { return std::exp(damping->log_height + damping->rate * time); };
    curves.push_back(
        {"measured rate", strength.first, span, {height(strength.first), height(strength.first + span)}});
  }
  const hp::Grid& grid = plasma.grid();
  Picture picture(grid.comm());
  picture.add_log_plot("electric field against time", curves);
  picture.add_map("f - Maxwellian (x, vx)", grid,
                  {.across = 0, .up = 2, .through = {0, 0, 0, grid.cells()[3] / 2}},
                  [&](const hp::LocalIndex& cell) { return plasma.perturbation(cell); });
  picture.write(path,
                "The field fades as the wave is sheared in phase space. Lines are the cuts between ranks.");
}

}  // namespace

int main(int argc, char** argv) try {
  const hp::Session session(argc, argv);
  Arguments arguments(argc, argv, "plasma --cells=16 --steps=100 --save=plasma.h5");
  const int cells = arguments.whole("--cells", 16, 3, 512);
  const int velocities = arguments.whole("--velocities", 64, 4, 1024);
  const int steps = arguments.whole("--steps", 200, 1, 10000000);
  const std::string restart_path = arguments.path("--restart");
  const std::string save_path = arguments.path("--save");
  const std::string picture_path = arguments.path("--picture", "plasma.svg");
  arguments.refuse_others();
  if (!restart_path.empty() || !save_path.empty()) require_restart_files();

  Vlasov plasma(session.world(), cells, velocities);
  const hp::Comm& comm = plasma.grid().comm();
  say(comm, "%s", plasma.grid().describe().c_str());
  int done = 0;
  if (!restart_path.empty()) {
    done = load_state(restart_path, plasma.f());
    if (steps <= done)
      arguments.refuse("--steps", std::to_string(steps),
                       "more than the " + std::to_string(done) + " in " + restart_path);
    plasma.solve_field();
    say(comm, "restarted after step %d\n", done);
  }

  Curve strength{"root mean square", done * Vlasov::dt, Vlasov::dt, {plasma.field().strength()}};
  for (int step = done + 1; step <= steps; ++step) {
    plasma.step();
    strength.values.push_back(plasma.field().strength());
    if (ends_a_tenth(step, steps))
      say(comm, "step %d of %d: t = %.2f, field %.6e\n", step, steps, step * Vlasov::dt,
          strength.values.back());
  }
  if (!save_path.empty()) save_state(save_path, plasma.f(), steps);

  // Faster-fading waves spoil the start, and the recurrence casts a shadow before it.
  const std::optional<Damping> damping = measure_damping(strength, 6, plasma.recurrence_time() - 12);
  if (damping) {
    say(comm, "rate: %.5f\nfrequency: %.5f\n", damping->rate, damping->frequency);
  } else {
    say(comm, "too few peaks to measure the damping; give more --steps or --velocities\n");
  }
  say_checksum(comm, hash_field(plasma.f()));
  draw_plasma(picture_path, plasma, strength, damping);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
