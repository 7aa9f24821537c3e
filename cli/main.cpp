// The command line of `haloport`.
#include "commands.hpp"

#include <haloport/config.hpp>

#include <CLI/CLI.hpp>

#include <exception>
#include <iostream>

int main(int argc, char** argv) try {
  namespace cli = haloport::cli;
  CLI::App app("Tools for simulations on a process grid.", "haloport");
  app.set_version_flag("--version", HALOPORT_VERSION);
  app.require_subcommand(1);
  int status = 0;

  cli::BenchOptions bench;
  CLI::App& command = *app.add_subcommand(
      "bench", "Time Haloport against plain MPI. Start it under a launcher, on two pinned ranks.");
  command.add_option("suites", bench.suites, "Which suites to run; by default all");
  command.add_flag("--json", bench.json, "Print one JSON object instead of tables");
  command.add_flag("--quick", bench.quick, "Check small cases; the times then mean nothing");
  command.callback([&] { status = cli::run_bench(bench); });

  CLI11_PARSE(app, argc, argv);
  return status;
} catch (const std::exception& error) {
  std::cerr << std::string(error.what()) + "\n";
  return 1;
}
