#include "core.hpp"

namespace haloport::python {

namespace {

using NodeAndSlot = std::pair<int, int>;

NodeAndSlot pair_of(const Place& place) { return {place.node, place.slot}; }

void bind_machine(nb::module_& module) {
  nb::class_<Machine>(module, "Machine")
      .def_static("parse", [](std::string_view text) { return Machine::parse(text); })
      .def_static("from_host_file", Machine::from_host_file)
      .def_static("from_node_list", Machine::from_node_list)
      .def_static("detect", Machine::detect)
      .def("with_switches", &Machine::with_switches)
      .def("with_node_xml", &Machine::with_node_xml)
      .def("with_launch_order", &Machine::with_launch_order)
      .def("with_map_file", &Machine::with_map_file)
      .def("subset",
           [](const Machine& machine, const std::vector<int>& ranks) { return machine.subset(ranks); })
      .def("nodes", &Machine::nodes)
      .def("slots", nb::overload_cast<>(&Machine::slots, nb::const_))
      .def("slots_of", nb::overload_cast<int>(&Machine::slots, nb::const_))
      .def("host", &Machine::host)
      .def("packages", &Machine::packages)
      .def("numa_domains", &Machine::numa_domains)
      .def("switches", &Machine::switches)
      .def("shape", &Machine::shape)
      .def("wraps", &Machine::wraps)
      .def("coords", &Machine::coords)
      .def("node_at", &Machine::node_at)
      .def("distance", &Machine::distance)
      .def("pset", &Machine::pset)
      .def("place", [](const Machine& machine, int rank) { return pair_of(machine.place(rank)); })
      .def("rank_at",
           [](const Machine& machine, int node, int slot) {
             return machine.rank_at({node, slot});
           })
      .def("doubt", &Machine::doubt)
      .def("file_text", &Machine::file_text);
}

Placement search_placement(const Machine& machine, const Index& cells, const Index& ranks,
                           const PerAxis<bool>& periodic, int traffic, const Index& bytes, int numbering,
                           bool divide, bool leave_out, bool keep_first, double effort, std::uint64_t seed) {
  return {machine,
          {cells, ranks, periodic, static_cast<Traffic>(traffic), bytes, static_cast<Order>(numbering),
           divide, leave_out, keep_first, effort, seed}};
}

void bind_sites(nb::module_& module) {
  using PySites = Held<Sites>;
  nb::class_<PySites>(module, "Sites")
      .def_static(
          "find", [](const PyComm& comm) { return PySites(Sites(comm)); }, InCollective())
      .def("machine", [](const PySites& sites) { return sites.machine(); })
      .def("place", [](const PySites& sites, int rank) { return pair_of(sites.place(rank)); })
      .def("rank_at",
           [](const PySites& sites, int node, int slot) {
             return sites.rank_at({node, slot});
           })
      .def(
          "node", [](const PySites& sites) { return held(sites.node()); }, InCollective())
      .def(
          "across_nodes", [](const PySites& sites) { return held(sites.across_nodes()); }, InCollective())
      .def(
          "pset", [](const PySites& sites) { return held(sites.pset()); }, InCollective())
      .def(
          "across_psets", [](const PySites& sites) { return held(sites.across_psets()); }, InCollective());
}

}  // namespace

void bind_placement(nb::module_& module) {
  bind_machine(module);
  bind_sites(module);
  nb::class_<Placement>(module, "Placement")
      .def_static("search", search_placement, nb::call_guard<nb::gil_scoped_release>())
      .def("unplaced", &Placement::unplaced)
      .def("ranks", &Placement::ranks)
      .def("periodic", &Placement::periodic)
      .def("size", &Placement::size)
      .def("place", [](const Placement& placement, int rank) { return pair_of(placement.place(rank)); })
      .def("launch_rank", &Placement::launch_rank)
      .def("strategy", &Placement::strategy)
      .def("loads",
           [](const Placement& placement) {
             const Loads loads = placement.loads();
             return std::tuple(loads.cost, loads.busiest_node, loads.busiest_link, loads.between_domains);
           })
      .def("lower_bound", &Placement::lower_bound)
      .def("file_text", [](const Placement& placement, int format, int cores_per_rank) {
        return placement.file_text(static_cast<LauncherFile>(format), cores_per_rank);
      });
}

}  // namespace haloport::python
