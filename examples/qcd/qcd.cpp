// Lattice QCD: the propagator of a Wilson quark from one site, and the pion correlator that it gives.
#include "common/arguments.hpp"
#include "common/checksum.hpp"
#include "common/output.hpp"
#include "common/picture.hpp"
#include "links.hpp"
#include "wilson.hpp"

#include <haloport/field_sums.hpp>
#include <haloport/redistribution.hpp>
#include <haloport/session.hpp>

#include <cmath>
#include <cstdio>
#include <exception>
#include <utility>

namespace {

// A checkerboard fits round a periodic axis only if that is even.
int even_extent(Arguments& arguments, const std::string& name, int fallback) {
  const int sites = arguments.whole(name, fallback, 2, 256);
  if (sites % 2 != 0) arguments.refuse(name, std::to_string(sites), "an even number");
  return sites;
}

Quark point_source(const hp::Grid& grid, int component) {
  const hp::Index origin{0, 0, 0, 0};
  Quark source = make_quark(grid);
  if (grid.owned().contains(origin)) source(grid.to_local(origin), component) = 1;
  return source;
}

// Rank 0 gets the bytes of q[x][y][z][t][component].
std::string gathered_bytes(const Quark& q) {
  const std::vector<Complex> whole = hp::gather(q);
  return {reinterpret_cast<const char*>(whole.data()), whole.size() * sizeof(Complex)};
}

void draw_pion(const std::string& path, const hp::Field<double>& pion,
               const std::vector<double>& correlator) {
  const double faintest = hp::min(pion);
  Picture picture(pion.grid().comm());
  picture.add_log_plot("pion correlator against time", {{.name = "sum over space", .values = correlator}});
  picture.add_map("log10 of pion / least (t, x)", pion.grid(),
                  {.across = 3, .up = 0, .through = {0, 0, 0, 0}},
                  [&](const hp::LocalIndex& x) { return faintest > 0 ? std::log10(pion(x) / faintest) : 0; });
  picture.write(path,
                "A pion spreads from one site of a periodic lattice. Lines are the cuts between ranks.");
}

}  // namespace

int main(int argc, char** argv) try {
  const hp::Session session(argc, argv);
  Arguments arguments(argc, argv, "qcd --space=4 --time=8 --mass=0.2 --gauge=1");
  const int space = even_extent(arguments, "--space", 6);
  const int time = even_extent(arguments, "--time", 16);
  const double mass = arguments.real("--mass", 0.2, 0, 100);
  const double disorder = arguments.real("--disorder", 0.3, 0, 100);
  const int gauge = arguments.whole("--gauge", 0, 0, 1000000000);
  const std::string propagator_path = arguments.path("--propagator");
  const std::string picture_path = arguments.path("--picture", "qcd.svg");
  arguments.refuse_others();

  const hp::Grid grid(session.world(),
                      {.cells = {space, space, space, time}, .periodic = true, .reorder = true});
  const hp::Comm& comm = grid.comm();
  Links links = random_links(grid, disorder);
  if (gauge != 0) transform_gauge(links, gauge);
  say(comm, "%splaquette: %.15f\n", grid.describe().c_str(), plaquette(links));

  // The pion's propagator is the squared size of the quark's, over all spins and colours at both ends.
  Wilson wilson(std::move(links), mass);
  hp::Field<double> pion(grid);
  std::string propagator;
  std::uint64_t checksum = 0;
  for (int column = 0; column < quark_components; ++column) {
    const Wilson::Solution solution = wilson.solve(point_source(grid, column));
    say(comm, "source %d of %d: %d iterations\n", column + 1, quark_components, solution.iterations);
    for (const hp::LocalIndex& x : pion.local()) {
      for (int row = 0; row < quark_components; ++row) pion(x) += std::norm(solution.quark(x, row));
    }
    checksum = hash_field(solution.quark, checksum);
    if (!propagator_path.empty()) propagator += gathered_bytes(solution.quark);
  }
  if (!propagator_path.empty()) write_file(comm, propagator_path, propagator);

  const std::vector<double> correlator = hp::exact_sum(pion, {0, 1, 2});
  for (std::size_t t = 0; t < correlator.size(); ++t) say(comm, "pion at t = %zu: %.16e\n", t, correlator[t]);
  say_checksum(comm, checksum);
  draw_pion(picture_path, pion, correlator);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
