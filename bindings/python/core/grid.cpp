#include "core.hpp"

namespace haloport::python {

namespace {

std::optional<PyProcessGrid> make_processes(const PyComm& comm, const Index& ranks,
                                            const PerAxis<bool>& periodic, bool reorder, int numbering,
                                            int traffic, bool leave_out) {
  return unless_empty(ProcessGrid(comm, {ranks, periodic, reorder, static_cast<Order>(numbering),
                                         static_cast<Traffic>(traffic), leave_out}));
}

template <class Ranks>
std::optional<PyGrid> make_grid(const Ranks& on, const Index& cells, const Index& ranks,
                                const PerAxis<bool>& periodic,
                                const std::vector<std::vector<std::int64_t>>& cuts, bool reorder,
                                int numbering, int traffic, bool divide, bool leave_out) {
  return unless_empty(Grid(on, {cells, ranks, periodic, cuts, reorder, static_cast<Order>(numbering),
                                static_cast<Traffic>(traffic), divide, leave_out}));
}

PyGrid grid_from_owned(const PyComm& comm, const Box& owned, const PerAxis<bool>& periodic) {
  return PyGrid(Grid::from_owned(comm, owned, periodic));
}

void bind_processes(nb::module_& module) {
  nb::class_<PyProcessGrid>(module, "ProcessGrid")
      .def_static("make", make_processes, InCollective())
      .def_static(
          "of_machine", [](const PyComm& comm) { return PyProcessGrid(ProcessGrid::of_machine(comm)); },
          InCollective())
      .def("comm", [](const PyProcessGrid& processes) { return held(processes.comm()); })
      .def("ranks", &ProcessGrid::ranks)
      .def("periodic", &ProcessGrid::periodic)
      .def("coords", nb::overload_cast<int>(&ProcessGrid::coords, nb::const_))
      .def("rank_at", &ProcessGrid::rank_at)
      .def("neighbour", &ProcessGrid::neighbour)
      .def(
          "along",
          [](const PyProcessGrid& processes, const Index& axes) { return held(processes.along(axes)); },
          Locked())
      .def(
          "row", [](const PyProcessGrid& processes) { return held(processes.row()); }, Locked())
      .def(
          "column", [](const PyProcessGrid& processes) { return held(processes.column()); }, Locked())
      .def("describe", &ProcessGrid::describe, Locked());
}

}  // namespace

void bind_grid(nb::module_& module) {
  bind_processes(module);
  nb::class_<PyGrid>(module, "Grid")
      .def_static("on_comm", make_grid<PyComm>, InCollective())
      .def_static("on_processes", make_grid<PyProcessGrid>, InCollective())
      .def_static("from_owned", grid_from_owned, InCollective())
      .def("processes", [](const PyGrid& grid) { return PyProcessGrid(grid.processes()); })
      .def("cells", &Grid::cells)
      .def("cuts", &Grid::cuts)
      .def("owned", nb::overload_cast<int>(&Grid::owned, nb::const_))
      .def("owner", &Grid::owner)
      .def("to_local", nb::overload_cast<const Index&>(&Grid::to_local, nb::const_))
      .def("to_global", nb::overload_cast<const LocalIndex&>(&Grid::to_global, nb::const_))
      .def("describe", &Grid::describe, Locked());
}

}  // namespace haloport::python
