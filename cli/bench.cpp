#include "commands.hpp"
#include "report.hpp"
#include "suites.hpp"

#include <haloport/haloport.hpp>

#include <algorithm>
#include <iostream>

namespace haloport::cli {

namespace {

void check_suites(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::count(bench::suites, name, &bench::Suite::name) > 0) continue;
    std::string message = "bench: there is no suite \"" + name + "\"; give any of";
    for (const bench::Suite& suite : bench::suites) message.append(" ").append(suite.name);
    throw Error(message);
  }
}

}  // namespace

int run_bench(const BenchOptions& options) {
  check_suites(options.suites);
  const Session session;
  const Comm world = session.world();
  const auto named = [&](const bench::Suite& suite) {
    return std::ranges::count(options.suites, suite.name) > 0;
  };
  for (const bench::Suite& suite : bench::suites) {
    if (world.size() < 2 && !suite.alone && (named(suite) || options.suites.empty()))
      throw Error("bench: it needs two ranks; run `mpirun -n 2 --bind-to core haloport bench`");
    if (world.size() > 1 && suite.alone && named(suite))
      throw Error(
          "bench: threads needs one rank with two cores; run `haloport bench threads` without a launcher");
  }

  const bool text = world.rank() == 0 && !options.json;
  if (text)
    std::cout << "Haloport " HALOPORT_VERSION ", " << bench::mpi_version() << ", " << world.size()
              << (world.size() == 1 ? " rank" : " ranks") << "\n\n";
  const bench::Harness harness(world, options.quick);
  std::vector<bench::Table> tables;
  for (const bench::Suite& suite : bench::suites) {
    if (options.suites.empty() ? suite.alone : !named(suite)) continue;
    for (const bench::Table& table : suite.run(harness)) {
      if (text) std::cout << bench::as_text(table) << std::flush;
      tables.push_back(table);
    }
  }
  if (world.rank() == 0 && options.json)
    std::cout << bench::as_json(tables, world.size(), bench::mpi_version());
  return 0;
}

}  // namespace haloport::cli
