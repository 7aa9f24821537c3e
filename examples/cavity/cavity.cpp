// A microwave cavity: a pulse rings in a metal box of 1 by 5/6 by 2/3, and a probe hears its modes.
#include "common/arguments.hpp"
#include "common/checksum.hpp"
#include "common/output.hpp"
#include "common/picture.hpp"
#include "spectrum.hpp"
#include "yee.hpp"

#include <haloport/session.hpp>

#include <cmath>
#include <cstdio>
#include <exception>

namespace {

// Steps on, and gives every rank what the probe heard. It listens to B, which has no static part.
Curve listen(Yee& yee, const hp::Grid& grid, int steps, double dt) {
  const hp::Index cells = grid.cells();
  const hp::Index probe{cells[0] * 5 / 6, cells[1] * 2 / 5, cells[2] * 3 / 4};
  const bool mine = grid.owned().contains(probe);
  const hp::LocalIndex at = grid.to_local(probe);
  Curve signal{"B at the probe", dt / 2, dt, {}};
  for (int step = 1; step <= steps; ++step) {
    yee.step();
    if (mine) signal.values.push_back(yee.b()[0](at) + yee.b()[1](at) + yee.b()[2](at));
    if (ends_a_tenth(step, steps))
      say(grid.comm(), "step %d of %d: t = %.2f, energy %.15e\n", step, steps, step * dt, yee.energy());
  }
  grid.comm().broadcast(signal.values, grid.owner(probe));
  return signal;
}

}  // namespace

int main(int argc, char** argv) try {
  const hp::Session session(argc, argv);
  Arguments arguments(argc, argv, "cavity --cells=24 --time=150");
  const int cells = arguments.whole("--cells", 48, 6, 3000);
  if (cells % 6 != 0) arguments.refuse("--cells", std::to_string(cells), "a multiple of 6");
  const double time = arguments.real("--time", 150, 0.1, 2000);
  const std::string picture_path = arguments.path("--picture", "cavity.svg");
  arguments.refuse_others();

  const hp::Grid grid(session.world(), {.cells = {cells, cells * 5 / 6, cells * 2 / 3}, .reorder = true});
  const hp::Comm& comm = grid.comm();
  const double dt = Yee::courant / cells;
  say(comm, "%s", grid.describe().c_str());
  Yee yee(grid);
  const Curve signal = listen(yee, grid, static_cast<int>(std::lround(time / dt)), dt);

  const Curve amplitudes = spectrum(signal, 8);
  if (time < 100) {
    say(comm, "too short to tell the modes apart; give a --time of 100 or more\n");
  } else {
    for (const double frequency : resonances(signal, amplitudes)) say(comm, "mode: %.6f\n", frequency);
  }
  std::uint64_t checksum = 0;
  for (const hp::Field<double>& component : yee.e()) checksum = hash_field(component, checksum);
  say_checksum(comm, checksum);

  Picture picture(comm);
  picture.add_log_plot("amplitude against angular frequency", {amplitudes});
  picture.add_map("Ez (x, y) at the end", grid, {.through = {0, 0, grid.cells()[2] / 2}},
                  [&](const hp::LocalIndex& point) { return yee.e()[2](point); });
  picture.write(picture_path,
                "Each peak is a mode of the box. Lines are its walls and the cuts between ranks.");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
