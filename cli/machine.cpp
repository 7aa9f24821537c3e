#include "machine.hpp"

#include "json.hpp"
#include "output.hpp"

#include <haloport/error.hpp>
#include <haloport/session.hpp>
#include <haloport/sites.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace haloport::cli {

namespace {

constexpr int most_node_lines = 40;

// 0 if the variable is not set.
int count_in_variable(const char* name, const std::string& text) {
  int count = 0;
  const char* const end = text.data() + text.size();
  if (!text.empty() && (std::from_chars(text.data(), end, count).ptr != end || count < 1))
    throw Error(fmt::format("{} is \"{}\"; set it to a positive count, or unset it", name, text));
  return count;
}

Machine refined(Machine machine, const MachineSource& source) {
  if (!source.topology.empty()) machine = machine.with_switches(source.topology, source.topology_name);
  if (!source.node_xml.empty()) machine = machine.with_node_xml(source.node_xml, rank_size(source).cores);
  if (!source.launch_order.empty()) machine = machine.with_launch_order(source.launch_order);
  if (!source.map_file.empty()) machine = machine.with_map_file(source.map_file);
  return machine;
}

bool names_machine(const MachineSource& source) {
  return source.spec || source.host_file || source.node_list;
}

bool fills_nodes_in_order(const Machine& machine) {
  for (int node = 0, rank = 0; node < machine.nodes(); ++node) {
    for (int slot = 0; slot < machine.slots(node); ++slot) {
      if (machine.rank_at({node, slot}) != rank++) return false;
    }
  }
  return true;
}

std::string node_text(const Machine& machine, int node) {
  std::string text = fmt::format("{} slot{}", machine.slots(node), machine.slots(node) == 1 ? "" : "s");
  if (const auto packages = machine.packages(node); packages.size() > 1)
    text += fmt::format(", packages of {}", fmt::join(packages, "+"));
  if (const auto domains = machine.numa_domains(node); domains.size() > 1)
    text += fmt::format(", NUMA domains of {}", fmt::join(domains, "+"));
  if (const auto switches = machine.switches(node); !switches.empty())
    text += fmt::format(", under {}", fmt::join(switches, " < "));
  return text;
}

// Runs of equal nodes share a line.
std::string machine_as_text(const Machine& machine) {
  std::string text = summary_of(machine) + "\n";
  int first = 0;
  for (int lines = 0, stop = 0; first < machine.nodes() && lines < most_node_lines; first = stop, ++lines) {
    const std::string each = node_text(machine, stop++);
    while (stop < machine.nodes() && node_text(machine, stop) == each) ++stop;
    const std::string others = fmt::format(" to {} ({} nodes)", name_of(machine, stop - 1), stop - first);
    text += fmt::format("  {}{}: {}\n", name_of(machine, first), stop - first > 1 ? others : "", each);
  }
  if (first < machine.nodes())
    text += fmt::format("  and {} more; --json and --save give all\n", machine.nodes() - first);
  text += fills_nodes_in_order(machine)
              ? "Ranks fill the slots in order.\n"
              : "Ranks do not fill the slots in order; --json and --save give theirs.\n";
  return machine.doubt().empty() ? text : text + "Note: " + machine.doubt() + ".\n";
}

std::string machine_as_json(const Machine& machine) {
  Json nodes = Json::array();
  for (int node = 0; node < machine.nodes(); ++node) {
    nodes.push_back({{"host", machine.host(node)},
                     {"slots", machine.slots(node)},
                     {"packages", machine.packages(node)},
                     {"numa_domains", machine.numa_domains(node)},
                     {"switches", machine.switches(node)},
                     {"pset", machine.pset(node)}});
  }
  Json launched = Json::array();
  for (int rank = 0; rank < machine.slots(); ++rank) launched.push_back(machine.place(rank).node);
  Json all = {{"slots", machine.slots()},
              {"shape", machine.shape()},
              {"wraps", machine.wraps()},
              {"doubt", machine.doubt()}};
  all["nodes"] = std::move(nodes);
  all["node_of_rank"] = std::move(launched);
  return json_text(all);
}

}  // namespace

RankSize rank_size(const MachineSource& source) {
  const int cpus = count_in_variable("SLURM_CPUS_PER_TASK", source.slurm_cpus_per_task);
  const int most_threads = count_in_variable("SLURM_THREADS_PER_CORE", source.slurm_threads_per_core);
  if (source.cores_per_rank == 0 && cpus == 0) return {};
  // Outside an allocation, this host says nothing of the job's nodes.
  const bool is_known = !source.node_xml.empty() || cpus > 0;
  int threads = is_known ? Machine::threads_per_core(source.node_xml) : 1;
  if (most_threads > 0) threads = std::min(threads, most_threads);
  if (source.slurm_hint.find("nomultithread") != std::string::npos) threads = 1;
  if (source.cores_per_rank > 0)
    return {source.cores_per_rank, std::int64_t{source.cores_per_rank} * threads};
  return {(cpus - 1) / threads + 1, cpus};
}

Machine machine_from(const MachineSource& source) {
  if (source.spec) return refined(Machine::parse(*source.spec, "--machine"), source);
  if (source.host_file)
    return refined(Machine::from_host_file(*source.host_file, source.default_slots), source);
  if (source.node_list)
    return refined(Machine::from_node_list(*source.node_list, source.tasks_per_node), source);
  return refined(Machine::detect(rank_size(source).cores), source);
}

std::vector<std::string> inputs_of(const MachineSource& source) {
  return {source.spec.value_or(""), source.host_file.value_or(""), source.topology, source.node_xml,
          source.map_file};
}

std::string summary_of(const Machine& machine) {
  const PerAxis<bool> wraps = machine.wraps();
  const auto rings = std::ranges::count(wraps, true);
  std::string kind = machine.switches(0).empty() ? "cluster" : "switch tree";
  if (!wraps.empty()) kind = shape_text(machine.shape()) + (rings == 0 ? " mesh" : " torus");
  if (rings > 0 && rings < wraps.size()) kind += ", wrapping " + to_string(wraps) + ",";
  return fmt::format("{} of {} node{} with {} slot{}", kind, machine.nodes(), machine.nodes() == 1 ? "" : "s",
                     machine.slots(), machine.slots() == 1 ? "" : "s");
}

std::string name_of(const Machine& machine, int node) {
  const std::string host = machine.host(node);
  return host.empty() ? fmt::format("node {}", node) : host;
}

int run_machine(const MachineOptions& options) {
  std::optional<Session> session;
  Machine job;
  if (under_launcher()) {
    const Comm world = session.emplace().world();
    job = Sites(world).machine();
    if (world.rank() != 0) return 0;
  }
  const Machine machine =
      job && !names_machine(options.source) ? refined(job, options.source) : machine_from(options.source);
  const std::string text = options.json ? machine_as_json(machine) : machine_as_text(machine);
  if (!options.save.empty()) write_files({{options.save, machine.file_text()}}, inputs_of(options.source));
  print(text);
  return 0;
}

}  // namespace haloport::cli
