#include "core/access.hpp"
#include "core/checks.hpp"
#include "core/parse.hpp"
#include "machine/cores.hpp"
#include "machine/formats.hpp"
#include "machine/lines.hpp"

#include <haloport/machine.hpp>
#include <haloport/route.hpp>

#include <sys/stat.h>

#include <algorithm>

namespace haloport {

using namespace detail;
using topology::Model;

namespace {

const Model& model_with_node(const Machine& machine, int node, std::string_view call) {
  const Model& model = Access::state(machine);
  if (node < 0 || node >= model.nodes())
    fail("Machine::", call, ": there is no node ", node, "; give 0 to ", model.nodes() - 1);
  return model;
}

void check_has_shape(const Model& model, std::string_view call) {
  if (!model.torus()) fail("Machine::", call, ": a cluster's nodes have no coordinates; use their numbers");
}

Machine edited(const Machine& machine, FunctionRef<void(Model&)> edit) {
  Model model = Access::state(machine);
  edit(model);
  return machine_from(std::move(model));
}

}  // namespace

Machine topology::machine_from(Model model) {
  return Access::wrap<Machine>(std::make_shared<Model>(std::move(model)));
}

Machine Machine::parse(std::string_view spec_or_path, std::string_view source) {
  const std::string text(trimmed(spec_or_path));
  struct stat file {};
  if (!topology::is_spec(text) && stat(text.c_str(), &file) == 0)
    return machine_from(topology::read_machine_file(text));
  try {
    if (!topology::is_spec(text))
      fail("there is no such file, and it starts with none of cluster:, torus: and mesh:");
    return machine_from(topology::read_spec(text));
  } catch (const Error& error) {
    fail(source, " is ", detail::quoted(spec_or_path), ": ", error.cause(),
         "; write it like cluster:50x48, cluster:10x48+6x64, torus:8x8x16/4 or mesh:8x8x8, or name a machine "
         "file");
  }
}

Machine Machine::from_host_file(const std::string& path, int default_slots) {
  return machine_from(topology::read_host_file(path, default_slots));
}

Machine Machine::from_node_list(std::string_view nodes, std::string_view tasks_per_node) {
  return machine_from(topology::read_node_list(nodes, tasks_per_node));
}

int Machine::threads_per_core(const std::string& node_xml) {
  return topology::most_threads_in_a_core(node_xml);
}

Machine Machine::with_switches(const std::string& topology_conf) const {
  return with_switches(topology_conf, "");
}

Machine Machine::with_switches(const std::string& topology_yaml, const std::string& name) const {
  return edited(*this, [&](Model& model) { read_topology(topology_yaml, name, model); });
}

Machine Machine::with_node_xml(const std::string& path, int cores_per_rank) const {
  topology::check_cores_per_rank(cores_per_rank, "Machine::with_node_xml");
  const std::vector<topology::NumaDomain> cores = topology::cores_in_xml(path);
  if (const int most = Access::state(*this).most_slots();
      std::int64_t{most} * cores_per_rank > std::ssize(cores)) {
    fail(topology::file_position(path), ": the node has ", counted(std::ssize(cores), "core"),
         ", too few for ", counted(most, "rank"), " of ", counted(cores_per_rank, "core"),
         "; describe the node that the job gets");
  }
  const std::vector<topology::NumaDomain> of_slot = domains_of_slots(cores, cores_per_rank);
  return edited(*this, [&](Model& model) {
    model.layouts.clear();
    model.layout_of.clear();
    for (int node = 0; node < model.nodes(); ++node)
      model.set_layout(node,
                       layout_from(std::span(of_slot).first(static_cast<std::size_t>(model.slots(node)))));
  });
}

Machine Machine::with_launch_order(std::string_view letters) const {
  return edited(*this, [&](Model& model) { read_launch_order(letters, model); });
}

Machine Machine::with_map_file(const std::string& path) const {
  return edited(*this, [&](Model& model) { read_map_file(path, model); });
}

Machine Machine::subset(std::span<const int> ranks) const {
  if (ranks.empty()) fail("Machine::subset: the list of ranks is empty; keep at least one");
  for (const int rank : ranks) check_rank(rank, slots(), "Machine::subset");
  return machine_from(subset_of(*state_, ranks));
}

int Machine::nodes() const { return Access::state(*this).nodes(); }

int Machine::slots() const { return Access::state(*this).slots(); }

int Machine::slots(int node) const { return model_with_node(*this, node, "slots").slots(node); }

std::string Machine::host(int node) const {
  const Model& model = model_with_node(*this, node, "host");
  return model.hosts.empty() ? "" : model.hosts[node];
}

std::vector<int> Machine::packages(int node) const {
  return model_with_node(*this, node, "packages").layout(node).packages;
}

std::vector<int> Machine::numa_domains(int node) const {
  return model_with_node(*this, node, "numa_domains").layout(node).numa;
}

std::vector<std::string> Machine::switches(int node) const {
  const Model& model = model_with_node(*this, node, "switches");
  std::vector<std::string> names;
  for (int at = model.tree() ? model.leaf[node] : -1; at >= 0; at = model.switches[at].parent) {
    if (!model.switches[at].name.empty()) names.push_back(model.switches[at].name);
  }
  return names;
}

Index Machine::shape() const { return Access::state(*this).shape; }

PerAxis<bool> Machine::wraps() const { return Access::state(*this).wraps; }

Index Machine::coords(int node) const {
  check_has_shape(model_with_node(*this, node, "coords"), "coords");
  return topology::coords_in(shape(), node);
}

int Machine::node_at(const Index& coords) const {
  check_has_shape(Access::state(*this), "node_at");
  const Index at = one_per_axis(coords, shape().size(), "Machine::node_at", "coords");
  const bool inside = std::ranges::min(at) >= 0 && std::ranges::equal(at, shape(), std::less<>());
  return inside ? topology::number_in(shape(), at) : -1;
}

int Machine::distance(int a, int b) const {
  model_with_node(*this, a, "distance");
  return model_with_node(*this, b, "distance").distance(a, b);
}

int Machine::pset(int node) const {
  const Model& model = model_with_node(*this, node, "pset");
  if (model.pset.empty()) return model.tree() ? model.leaf[node] : node;
  Index at = coords(node);
  Index psets = at;
  for (int axis = 0; axis < at.size(); ++axis) {
    at[axis] /= model.pset[axis];
    psets[axis] = topology::divided_up(model.shape[axis], model.pset[axis]);
  }
  return topology::number_in(psets, at);
}

Place Machine::place(int rank) const {
  check_rank(rank, slots(), "Machine::place");
  return state_->place_of_slot(state_->launch_slot(rank));
}

int Machine::rank_at(const Place& place) const {
  const Model& model = Access::state(*this);
  if (place.node < 0 || place.node >= model.nodes() || place.slot < 0 ||
      place.slot >= model.slots(place.node))
    return no_rank;
  return model.launch_rank(model.first_slot[place.node] + place.slot);
}

std::string Machine::doubt() const { return Access::state(*this).warning; }

std::string Machine::file_text() const { return machine_file_text(Access::state(*this)); }

}  // namespace haloport
