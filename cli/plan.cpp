#include "json.hpp"
#include "machine.hpp"
#include "output.hpp"
#include "picture.hpp"
#include "plan_spec.hpp"

#include <haloport/box.hpp>
#include <haloport/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

namespace haloport::cli {

namespace {

struct Report {
  PlacementSpec spec;
  Rated launched;
  Rated chosen;
  double bound = 0;
  RankSize rank{};
  std::vector<std::string> launch_lines{};
  std::vector<std::string> notes{};
};

Machine first_slots(const Machine& machine, int count) {
  if (count > machine.slots()) {
    throw Error(fmt::format("plan: --np is {}, but the machine holds only {}; {}", count, machine.slots(),
                            machine.doubt().empty() ? "give fewer ranks or more nodes" : machine.doubt()));
  }
  std::vector<int> ranks(static_cast<std::size_t>(count));
  std::iota(ranks.begin(), ranks.end(), 0);
  return machine.subset(ranks);
}

// Cray's file lists the slots in order, and cannot skip one.
Machine filled_in_order(const Machine& machine, std::size_t count) {
  std::vector<int> ranks;
  for (int node = 0; ranks.size() < count; ++node) {
    for (int slot = 0; slot < machine.slots(node) && ranks.size() < count; ++slot)
      ranks.push_back(machine.rank_at({node, slot}));
  }
  return machine.subset(ranks);
}

Report report_for(const PlanOptions& options) {
  PlacementSpec spec = spec_from(options);
  Machine machine = machine_from(options.source);
  if (options.job_size > 0) machine = first_slots(machine, options.job_size);
  const int slots = machine.slots();
  if (!options.rank_order.empty()) {
    spec.ranks = choose_ranks(machine, spec);
    machine = filled_in_order(machine, static_cast<std::size_t>(Box{0, spec.ranks}.volume()));
  }
  const Placement chosen(machine, spec);
  const Placement launched = chosen.unplaced();
  Report report{spec,
                {launched, launched.loads()},
                {chosen, chosen.loads()},
                chosen.lower_bound(),
                rank_size(options.source)};
  if (!machine.doubt().empty()) report.notes.push_back(machine.doubt() + ", or with --slots");
  if (chosen.size() < slots)
    report.notes.push_back(
        fmt::format("the grid uses {} of the {} slots{}", chosen.size(), slots,
                    options.rank_order.empty() ? "" : ": the first, since Cray's file cannot skip one"));
  if (options.source.host_file && report.chosen.loads.cost == report.launched.loads.cost &&
      machine.nodes() > 1)
    report.notes.emplace_back(
        "if hosts repeat out of turn, Open MPI fills one after another, and Hydra and Slurm follow the file; "
        "the default follows only a file in their notation, such as n1:4 or n1*4");
  return report;
}

// A name that starts with a dash would be taken for an option.
std::string path_word(const std::string& path) {
  return shell_word(path.starts_with('-') ? "./" + path : path);
}

// Without these, srun may spread the ranks over more nodes.
std::string layout_of(const Machine& machine) {
  int nodes = 0;
  int most = 0;
  for (int node = 0; node < machine.nodes(); ++node) {
    nodes += machine.slots(node) > 0 ? 1 : 0;
    most = std::max(most, machine.slots(node));
  }
  return fmt::format("--nodes={} --ntasks-per-node={}", nodes, most);
}

std::vector<OutputFile> launcher_files(const PlanOptions& options, Report& report) {
  const Placement& placement = report.chosen.placement;
  const int cores = report.rank.cores;
  const int ranks = placement.size();
  const std::string srun = fmt::format("srun --ntasks={} --cpus-per-task={}", ranks, report.rank.slurm_cpus);
  std::vector<OutputFile> files;
  const auto wanted = [&](const std::string& path, LauncherFile format) {
    if (!path.empty()) files.push_back({path, placement.file_text(format, cores)});
    return !path.empty();
  };
  const auto launch = [&](const std::string& line) {
    report.launch_lines.push_back(line + " " + path_word(options.program));
  };

  if (wanted(options.rank_file, LauncherFile::open_mpi)) {
    launch(fmt::format("mpirun -np {} --rankfile {}", ranks, path_word(options.rank_file)));
    // It takes only hosts that it has been given too.
    launch(fmt::format("mpirun -np {}{} --map-by rankfile:file={}", ranks,
                       options.source.host_file ? " --hostfile " + path_word(*options.source.host_file) : "",
                       shell_word(options.rank_file)));
    report.launch_lines.back() += "  # Open MPI 5";
    if (cores > 1)
      report.notes.push_back(
          fmt::format("slots count ranks, not cores, so the rank file needs {} cores on the first node",
                      std::int64_t{cores} * placement.machine().slots(0)));
    if (placement.machine().host(0).empty())
      report.notes.emplace_back(
          "the machine has no host names, so the rank file counts the hosts of a batch system's allocation; "
          "outside one, plan with --hostfile");
  }
  if (wanted(options.host_per_rank, LauncherFile::host_per_rank)) {
    launch(
        fmt::format("SLURM_HOSTFILE={} {} --distribution=arbitrary", path_word(options.host_per_rank), srun));
    launch(fmt::format("mpiexec.hydra -n {} -bind-to core:{} -f {}", ranks, cores,
                       path_word(options.host_per_rank)));
    if (report.chosen.loads.between_domains > 0)
      report.notes.emplace_back(
          "a file of hosts cannot choose the slot, so it does not place ranks on NUMA domains");
    report.notes.emplace_back(
        "when hosts repeat out of turn, MPICH 4 takes every rank for a node of its own, and shares no "
        "memory");
  }
  if (wanted(options.rank_order, LauncherFile::cray))
    launch(fmt::format("MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE={} {} {} --distribution=block",
                       path_word(options.rank_order), srun, layout_of(placement.machine())));
  if (wanted(options.map_file, LauncherFile::blue_gene))
    launch(fmt::format("mpirun -np {} -mapfile {}", ranks, path_word(options.map_file)));
  return files;
}

std::string unit_of(const PlacementSpec& spec) {
  const char* const one = !spec.cells.empty()             ? "cells"
                          : spec.traffic == Traffic::halo ? "faces"
                                                          : "ranks' worth of cells";
  return spec.bytes == Index(1) ? one : "bytes";
}

std::string table_of(const Report& report) {
  const Loads& before = report.launched.loads;
  const Loads& after = report.chosen.loads;
  const auto row = [](std::string_view name, std::optional<double> a, std::optional<double> b,
                      std::string_view bound = "") {
    return fmt::format("{:<22} {:>14} {:>14}{:>{}}\n", name, a ? amount_text(*a) : "not counted",
                       b ? amount_text(*b) : "not counted", bound,
                       bound.empty() ? 0 : std::max<std::size_t>(15, bound.size() + 1));
  };
  std::string text = fmt::format("{:<22}{:>15}{:>15}{:>15}\n", "", "default", "chosen", "lower bound");
  text += row("cost", before.cost, after.cost, amount_text(report.bound));
  text += row("busiest node", before.busiest_node, after.busiest_node);
  text += row("busiest link", before.busiest_link, after.busiest_link);
  if (before.between_domains + after.between_domains > 0)
    text += row("between NUMA domains", before.between_domains, after.between_domains);
  return text;
}

std::string plan_as_text(const Report& report, const PlanOptions& options) {
  const Placement& placement = report.chosen.placement;
  const PlacementSpec& spec = report.spec;
  std::string text = fmt::format("Machine  {}\n", summary_of(placement.machine()));
  text += fmt::format("Grid     {} ranks{}, periodic {}\n", shape_text(placement.ranks()),
                      spec.cells.empty() ? "" : " on " + shape_text(spec.cells) + " cells",
                      to_string(placement.periodic()));
  text += fmt::format("Order    {}{}\n",
                      spec.numbering == Order::row_major
                          ? "last axis fastest (row-major), as MPI_Cart_create numbers ranks"
                          : "first axis fastest (column-major), as WRF and MILC number ranks",
                      options.order.empty() ? "; assumed, see --order" : "");
  text += fmt::format("Traffic  {}, in {}; the cost is traffic times hops\n\n",
                      spec.traffic == Traffic::halo ? "halo" : "transposes", unit_of(spec));
  text += table_of(report);
  text += "\nChosen: " + placement.strategy();
  if (const double cost = report.chosen.loads.cost; cost < report.launched.loads.cost)
    text += fmt::format(", at {:.1f}% of the default's cost", 100 * cost / report.launched.loads.cost);
  if (report.chosen.loads.between_domains < report.launched.loads.between_domains)
    text += ", with less traffic between NUMA domains";
  text += ".\n";
  for (const std::string& note : report.notes) text += "Note: " + note + ".\n";
  if (report.launch_lines.empty())
    return text +
           "To launch it, add --order and one of --rankfile, --host-per-rank, --rank-order and --mapfile.\n";
  return text + fmt::format("\nLaunch, with {} core{} for each rank:\n  {}\n", report.rank.cores,
                            report.rank.cores == 1 ? "" : "s", fmt::join(report.launch_lines, "\n  "));
}

Json loads_as_json(const Loads& loads) {
  return {{"cost", json_amount(loads.cost)},
          {"busiest_node", json_amount(loads.busiest_node)},
          {"busiest_link", loads.busiest_link ? json_amount(*loads.busiest_link) : Json()},
          {"between_numa_domains", json_amount(loads.between_domains)}};
}

std::string plan_as_json(const Report& report) {
  const Placement& placement = report.chosen.placement;
  const Machine& machine = placement.machine();
  Json all = {{"ranks", placement.ranks()},
              {"cells", report.spec.cells},
              {"periodic", placement.periodic()},
              {"order", report.spec.numbering == Order::row_major ? "last-fastest" : "first-fastest"},
              {"traffic", report.spec.traffic == Traffic::halo ? "halo" : "transposes"},
              {"machine", summary_of(machine)},
              {"strategy", placement.strategy()},
              {"default", loads_as_json(report.launched.loads)},
              {"chosen", loads_as_json(report.chosen.loads)},
              {"lower_bound", json_amount(report.bound)},
              {"launch", report.launch_lines},
              {"notes", report.notes}};
  Json hosts = Json::array();
  for (int node = 0; node < machine.nodes() && !machine.host(node).empty(); ++node)
    hosts.push_back(machine.host(node));
  Json nodes = Json::array();
  Json slots = Json::array();
  for (int rank = 0; rank < placement.size(); ++rank) {
    const Place place = placement.place(rank);
    nodes.push_back(place.node);
    slots.push_back(place.slot);
  }
  all["hosts"] = std::move(hosts);
  all["node_of_rank"] = nullptr;  // both keys first, since the object copies its values when it grows
  all["slot_of_rank"] = std::move(slots);
  all["node_of_rank"] = std::move(nodes);
  return json_text(all);
}

}  // namespace

int run_plan(const PlanOptions& options) {
  if (options.order.empty() &&
      !(options.rank_file + options.host_per_rank + options.rank_order + options.map_file).empty()) {
    throw Error(
        "plan: a launcher file needs --order, since a wrong guess makes the job slower; give last-fastest if "
        "the program "
        "numbers ranks as MPI_Cart_create does, or first-fastest if as WRF and MILC do");
  }
  Report report = report_for(options);
  std::vector<OutputFile> files = launcher_files(options, report);
  if (!options.svg.empty())
    files.push_back({options.svg, picture_of(report.launched, report.chosen, report.spec)});
  const std::string text = options.json ? plan_as_json(report) : plan_as_text(report, options);
  write_files(files, inputs_of(options.source));
  print(text);
  return 0;
}

}  // namespace haloport::cli
