#include "core.hpp"

namespace haloport::python {

namespace {

void bind_machine(nb::module_& module) {
  nb::class_<Machine>(module, "Machine")
      .def_static("parse", [](std::string_view text) { return Machine::parse(text); })
      .def_static("from_host_file", Machine::from_host_file)
      .def_static("from_node_list", Machine::from_node_list)
      .def_static("detect", Machine::detect)
      .def("with_switches",
           nb::overload_cast<const std::string&, const std::string&>(&Machine::with_switches, nb::const_))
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
      .def("place", &Machine::place)
      .def("rank_at", &Machine::rank_at)
      .def("doubt", &Machine::doubt)
      .def("file_text", &Machine::file_text);
}

void bind_sites(nb::module_& module) {
  using PySites = Held<Sites>;
  nb::class_<PySites>(module, "Sites")
      .def_static(
          "find", [](const PyComm& comm) { return PySites(Sites(comm)); }, InCollective())
      .def("machine", &Sites::machine)
      .def("place", nb::overload_cast<int>(&Sites::place, nb::const_))
      .def("rank_at", &Sites::rank_at)
      .def("node", &Sites::node, InCollective())
      .def("across_nodes", &Sites::across_nodes, InCollective())
      .def("pset", &Sites::pset, InCollective())
      .def("across_psets", &Sites::across_psets, InCollective());
}

}  // namespace

void bind_placement(nb::module_& module) {
  bind_machine(module);
  bind_sites(module);
  nb::class_<Loads>(module, "Loads")
      .def_ro("cost", &Loads::cost)
      .def_ro("busiest_node", &Loads::busiest_node)
      .def_ro("busiest_link", &Loads::busiest_link)
      .def_ro("between_domains", &Loads::between_domains);
  nb::class_<Placement>(module, "Placement")
      .def(nb::init<const Machine&, const PlacementSpec&>(), nb::call_guard<nb::gil_scoped_release>())
      .def("unplaced", &Placement::unplaced)
      .def("ranks", &Placement::ranks)
      .def("periodic", &Placement::periodic)
      .def("size", &Placement::size)
      .def("place", &Placement::place)
      .def("launch_rank", &Placement::launch_rank)
      .def("strategy", &Placement::strategy)
      .def("loads", &Placement::loads)
      .def("lower_bound", &Placement::lower_bound)
      .def("file_text", &Placement::file_text);
}

}  // namespace haloport::python
