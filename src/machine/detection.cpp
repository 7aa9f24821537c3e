#include "machine/detection.hpp"

#include "core/hash.hpp"
#include "core/parse.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"
#include "machine/cores.hpp"
#include "machine/formats.hpp"
#include "machine/host_list.hpp"
#include "machine/lines.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace haloport::topology {

using namespace detail;

namespace {

// A host's report is comma-separated: the host, Slurm's name for it, a warning, and then its switches.
constexpr char field_mark = ',';
constexpr std::size_t first_switch_field = 3;

constexpr std::string_view levels_unknown =
    "only the leaf switches are known because the names in SLURM_TOPOLOGY_ADDR have dots; describe the "
    "machine from topology.conf to get all";
constexpr std::string_view extents_unknown =
    "a torus or ring counts as one switch because SLURM_TOPOLOGY_ADDR does not give its extents; describe it "
    "in HALOPORT_MACHINE to place ranks on it";

// Where a level has several switches, Slurm lists them. Nothing if the text is no list of names.
std::string first_name_in(std::string_view list) {
  std::string first;
  try {
    for_each_host(list, [&](const std::string& name) { first = first.empty() ? name : first; });
  } catch (const Error&) {
    return {};
  }
  return first;
}

// The index of the part at which the node's name starts. Names may contain dots, so the pattern cannot tell.
std::size_t start_of_node(std::span<const std::string_view> parts, std::size_t levels, std::string_view host,
                          std::string_view node_name) {
  if (levels == 0) return 0;
  const std::vector<std::string_view> own = split(node_name, '.');
  if (!node_name.empty() && own.size() + levels <= parts.size() &&
      std::ranges::equal(own, parts.last(own.size())))
    return parts.size() - own.size();
  const auto found = std::ranges::find(parts.subspan(levels), host.substr(0, host.find('.')));
  return std::min(static_cast<std::size_t>(found - parts.subspan(levels).begin()) + levels, parts.size() - 1);
}

std::string first_names_joined(std::span<const std::string_view> parts) {
  std::string name;
  for (const std::string_view part : parts) {
    const std::string first = first_name_in(part);
    name += name.empty() || first.empty() ? first : "." + first;
  }
  return first_name_in(name);
}

bool tell_apart(const Table<std::string>& names) {
  const std::unordered_set<std::string_view> distinct(names.begin(), names.end());
  return distinct.size() == names.size() && !distinct.contains("");
}

void read_reports(std::string_view reports, Model& model) {
  Table<std::string> slurm_names;
  Table<Switch> switches;
  Table<int> leaves;
  std::unordered_map<std::string_view, int> numbers;
  for (const std::string_view report : split(reports.substr(0, reports.size() - 1), '\n')) {
    const std::vector<std::string_view> fields = split(report, field_mark);
    model.hosts.emplace_back(fields[0]);
    slurm_names.emplace_back(fields[1]);
    if (!fields[2].empty()) model.warning = fields[2];
    int above = -1;
    for (const std::string_view name : std::span(fields).subspan(first_switch_field)) {
      const auto [entry, fresh] = numbers.try_emplace(name, switches.count());
      if (fresh) switches.push_back({std::string(name), above, above < 0 ? 0 : switches[above].depth + 1});
      above = entry->second;
    }
    leaves.push_back(above >= 0 && switches[above].depth < most_switch_levels ? above : -1);
  }
  if (!tell_apart(model.hosts)) model.hosts.clear();
  // A launcher that copies its own environment gives every node the same address, which is then useless.
  if (tell_apart(slurm_names) && std::ranges::min(leaves) >= 0) {
    model.set_switches(switches, leaves);
  } else if (!switches.empty()) {
    model.warning = "SLURM_TOPOLOGY_ADDR does not give every node its own address, so no switches are known";
  }
}

Model model_of_allocation(const Slurm& slurm) {
  Model model;
  with_context([] { return "SLURM_JOB_NODELIST and SLURM_TASKS_PER_NODE"; },
               [&] { model = read_node_list(slurm.nodes, slurm.tasks_per_node); });
  return model;
}

Model model_of_this_host(int cores_per_rank) {
  const std::vector<NumaDomain> cores = cores_of_this_host();
  const std::vector<NumaDomain> slots = domains_of_slots(cores, cores_per_rank);
  if (slots.empty()) {
    fail("this host has ", counted(std::ssize(cores), "core"), ", too few for a rank of ", cores_per_rank,
         "; describe the machine that the job gets");
  }
  Model model;
  model.add_nodes(1, std::ssize(slots));
  if (const std::string name = name_of_this_host(); has_host_characters(name)) model.hosts.push_back(name);
  model.set_layout(0, layout_from(slots));
  return model;
}

}  // namespace

const Described& described_machine() {
  static const Described once = []() -> Described {
    if (settings().machine.empty()) return {};
    const Machine machine = Machine::parse(settings().machine, "HALOPORT_MACHINE");
    return {machine, hash_of(machine.file_text())};
  }();
  return once;
}

std::string name_of_this_host() {
  utsname system{};
  return uname(&system) == 0 ? system.nodename : "";
}

std::string host_report(std::string_view name, std::string_view address, std::string_view pattern,
                        std::string_view node_name) {
  const std::string host(has_host_characters(name) ? name : "");
  const std::vector<std::string_view> kinds = split(pattern, '.');
  const std::vector<std::string_view> parts = split(address, '.');
  const std::size_t levels = kinds.size() - 1;
  if (parts.size() <= levels) return host + std::string(first_switch_field - 1, field_mark) + "\n";

  const std::size_t node = start_of_node(parts, levels, name, node_name);
  std::vector<std::string> path;
  std::string_view warning;
  if (node == levels) {
    for (std::size_t level = 0; level < levels; ++level) path.push_back(first_name_in(parts[level]));
  } else {
    path.push_back(first_names_joined(std::span(parts).first(node)));
    if (levels > 1) warning = levels_unknown;
  }
  // As in "torus:x:y:z.node".
  if (levels > 0 && kinds[levels - 1].find(':') != std::string_view::npos) {
    path.back() = path.back().substr(0, path.back().find(':'));
    warning = extents_unknown;
  }
  std::string report = host + field_mark + first_names_joined(std::span(parts).subspan(node)) + field_mark;
  report += warning;
  for (const std::string& above : path) report += above.empty() ? "" : field_mark + above;
  return report + "\n";
}

Model model_of_job(std::span<const RankPosition> ranks, std::string_view reports) {
  const auto seen = [&](int rank) -> const RankPosition& { return ranks[static_cast<std::size_t>(rank)]; };
  Table<int> rank_in_slot = first_numbers(std::ssize(ranks));
  std::ranges::stable_sort(rank_in_slot, {}, [&](int rank) { return seen(rank).first_on_host; });

  Model model;
  for (auto first = rank_in_slot.begin(), stop = first; first != rank_in_slot.end(); first = stop) {
    stop =
        std::find_if(first, rank_in_slot.end(), [&](int rank) { return seen(rank).first_on_host != *first; });
    model.add_nodes(1, stop - first);
    // If any rank of a node is unbound, ignore the node's domains: placing the others would gain little.
    if (std::any_of(first, stop, [&](int rank) { return seen(rank).domain.numa == RankPosition::unbound; }))
      continue;
    std::stable_sort(first, stop, [&](int a, int b) { return seen(a).domain < seen(b).domain; });
    std::vector<NumaDomain> domains;
    std::for_each(first, stop, [&](int rank) { domains.push_back(seen(rank).domain); });
    model.set_layout(model.nodes() - 1, layout_from(domains));
  }
  Table<int> slot_of_rank(rank_in_slot.count());
  for (int slot = 0; slot < rank_in_slot.count(); ++slot) slot_of_rank[rank_in_slot[slot]] = slot;
  model.set_launch(std::move(slot_of_rank));
  read_reports(reports, model);
  return model;
}

}  // namespace haloport::topology

namespace haloport {

Machine Machine::detect(int cores_per_rank) {
  topology::check_cores_per_rank(cores_per_rank, "Machine::detect");
  if (const Machine& described = topology::described_machine().machine) return described;
  const detail::Slurm& slurm = detail::settings().slurm;
  return machine_from(slurm.nodes.empty() ? topology::model_of_this_host(cores_per_rank)
                                          : topology::model_of_allocation(slurm));
}

}  // namespace haloport
