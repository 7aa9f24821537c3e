// The command line of `haloport`.
#include "commands.hpp"

#include <haloport/config.hpp>

#include <CLI/CLI.hpp>

#include <exception>
#include <iostream>
#include <limits>
#include <set>

namespace {

namespace cli = haloport::cli;

// Tells an option that is given but empty, as an unset shell variable leaves it, from one that is absent.
CLI::Option* add_optional(CLI::App& group, const char* name, std::optional<std::string>& value,
                          const char* help) {
  return group.add_option_function<std::string>(
      name, [&value](const std::string& text) { value = text; }, help);
}

void add_machine_source(CLI::App& command, cli::MachineSource& source) {
  const CLI::Range positive(1, std::numeric_limits<int>::max(), "POSITIVE");
  command.option_defaults()->group("The machine (by default detected)");
  auto* spec = add_optional(command, "--machine", source.spec,
                            "cluster:50x48, torus:8x8x16/4, mesh:8x8x8, or a machine file");
  auto* hosts =
      add_optional(command, "--hostfile", source.host_file, "A host file of Open MPI, Hydra, PBS or Slurm")
          ->excludes(spec);
  command
      .add_option("--slots", source.default_slots,
                  "Ranks on a host that the host file names once, without a count")
      ->check(positive)
      ->needs(hosts);
  auto* nodes =
      add_optional(command, "--nodelist", source.node_list, "Slurm's list of hosts, such as n[01-16]")
          ->excludes(spec, hosts);
  nodes->needs(command
                   .add_option("--tasks-per-node", source.tasks_per_node,
                               "Slurm's list of counts, such as 48(x15),24, or one for all")
                   ->needs(nodes));
  auto* topology = command.add_option(
      "--topology", source.topology,
      "Slurm's topology.conf, topology.yaml or output of scontrol show topology, for the switches");
  command
      .add_option("--topology-name", source.topology_name,
                  "Which topology of topology.yaml, instead of the cluster's default")
      ->needs(topology);
  command.add_option("--node-xml", source.node_xml,
                     "hwloc's XML of one node, for its packages and NUMA domains");
  auto* letters = command.add_option("--launch-order", source.launch_order,
                                     "How the launcher fills a torus, such as XYZT");
  command.add_option("--launch-map", source.map_file, "The same, from a Blue Gene map file")
      ->excludes(letters);
  command
      .add_option("--cpus-per-task", source.cores_per_rank,
                  "Cores for each rank; by default those that hold SLURM_CPUS_PER_TASK threads, or 1")
      ->check(positive);
  // Hidden, since they only read the environment.
  command.option_defaults()->group("");
  command.add_option("--slurm-cpus-per-task", source.slurm_cpus_per_task)->envname("SLURM_CPUS_PER_TASK");
  command.add_option("--slurm-threads-per-core", source.slurm_threads_per_core)
      ->envname("SLURM_THREADS_PER_CORE");
  command.add_option("--slurm-hint", source.slurm_hint)->envname("SLURM_HINT");
  command.option_defaults()->group("Output");
}

void add_machine(CLI::App& app, cli::MachineOptions& options, int& status) {
  CLI::App& command = *app.add_subcommand(
      "machine", "Print and save the machine that is detected or read; under a launcher, the job's.");
  add_machine_source(command, options.source);
  command.add_option("--save", options.save, "Write a machine file, for --machine and HALOPORT_MACHINE");
  command.add_flag("--json", options.json, "Print one JSON object");
  command.callback([&] { status = cli::run_machine(options); });
}

void add_plan(CLI::App& app, cli::PlanOptions& options, int& status) {
  CLI::App& command = *app.add_subcommand(
      "plan", "Place a grid's ranks on a machine, or lay blocks over a land mask. It needs no launcher.");
  command.option_defaults()->group("The grid");
  command.add_option("--ranks", options.ranks,
                     "Ranks along each axis, such as 32x32; an entry of 0 is chosen");
  command.add_option("--cells", options.cells, "Cells along each axis, such as 512x512x256");
  add_optional(command, "--periodic", options.periodic,
               "Every axis wraps round, or those of a list such as 1,1,0")
      ->expected(0, 1);
  command.add_option("--order", options.order,
                     "How the program numbers its ranks: last-fastest (row-major) or first-fastest");
  command.add_option("--bytes", options.bytes,
                     "Bytes sent for a cell, or a list such as 8,8,0 by axis; by default 1");
  command.add_flag("--transposes", options.transposes, "Place for transposes along the axes, not for a halo");
  command.add_option("-n,--np", options.job_size, "Use only the first so many slots")
      ->check(CLI::Range(1, std::numeric_limits<int>::max(), "POSITIVE"));
  command.add_flag("--divide", options.divide, "Choose only entries of --ranks that divide --cells");
  command.add_flag("--leave-out", options.leave_out, "Let the chosen grid leave slots unused");
  command.add_option("--effort", options.effort,
                     "Scales the work of the search, from 0 to 1000; by default 1");
  command.add_option("--seed", options.seed, "Seeds the search");
  add_machine_source(command, options.source);
  command.add_flag("--json", options.json, "Print one JSON object");
  command.add_option("--svg", options.svg, "Draw both placements into this file");
  command.add_option("--rankfile", options.rank_file, "Write Open MPI's rank file");
  command.add_option("--host-per-rank", options.host_per_rank,
                     "Write one host per rank, for Slurm and Hydra");
  command.add_option("--rank-order", options.rank_order, "Write Cray's MPICH_RANK_ORDER");
  command.add_option("--mapfile", options.map_file, "Write a Blue Gene map file");
  command.add_option("--program", options.program,
                     "The program to name in the launch line, without its arguments");

  command.option_defaults()->group("Or blocks on a land mask, with --periodic, --np, --svg and --json");
  const std::vector<CLI::Option*> of_placements = command.get_options([](CLI::Option* option) {
    return !option->get_group().empty() &&
           !std::set<std::string>{"--help", "--periodic", "--np", "--svg", "--json"}.contains(
               option->get_name());
  });
  auto* mask = add_optional(command, "--mask", options.mask.path,
                            "A text file with a line of numbers for each row, from the south; 0 is land");
  for (CLI::Option* other : of_placements) mask->excludes(other);
  mask->needs(
      command.add_option("--block", options.mask.block, "Cells along both axes of a block, such as 30x30")
          ->needs(mask));
  command.add_option("--tripolar", options.mask.pivot, "Fold the last row about this pivot")
      ->transform(CLI::IsMember({"t", "f", "u"}, CLI::ignore_case))
      ->needs(mask)
      ->excludes("--periodic");
  command.add_option("--rim", options.mask.rim, "Keep blocks with sea within so many cells; by default 1")
      ->needs(mask);
  command
      .add_flag("--weigh-sea", options.mask.weigh_sea,
                "Deal the blocks by their cells of sea, not by all cells")
      ->needs(mask);
  command.callback(
      [&] { status = options.mask.path ? cli::run_plan_of_blocks(options) : cli::run_plan(options); });
}

}  // namespace

int main(int argc, char** argv) try {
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

  cli::CheckOptions check;
  CLI::App& checking = *app.add_subcommand(
      "check", "Verify and time the routes between neighbouring ranks. Start it as you start your jobs.");
  checking.add_flag("--json", check.json, "Print one JSON object, with every link");
  checking.callback([&] { status = cli::run_check(check); });

  cli::MachineOptions machine;
  add_machine(app, machine, status);
  cli::PlanOptions plan;
  add_plan(app, plan, status);

  CLI11_PARSE(app, argc, argv);
  return status;
} catch (const std::exception& error) {
  std::cerr << std::string(error.what()) + "\n";
  return 1;
}
