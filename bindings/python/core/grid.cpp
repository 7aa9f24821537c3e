#include "core.hpp"

namespace haloport::python {

namespace {

template <class Made, class On, class Spec>
std::optional<Held<Made>> make(const On& on, const Spec& spec) {
  return unless_empty(Made(on, spec));
}

PyGrid grid_from_owned(const PyComm& comm, const Box& owned, const PerAxis<bool>& periodic) {
  return PyGrid(Grid::from_owned(comm, owned, periodic));
}

void bind_processes(nb::module_& module) {
  nb::class_<PyProcessGrid>(module, "ProcessGrid")
      .def_static("make", make<ProcessGrid, Comm, ProcessGridSpec>, InCollective())
      .def_static("of_machine", ProcessGrid::of_machine, InCollective())
      .def("comm", &ProcessGrid::comm)
      .def("ranks", &ProcessGrid::ranks)
      .def("periodic", &ProcessGrid::periodic)
      .def("coords", nb::overload_cast<int>(&ProcessGrid::coords, nb::const_))
      .def("rank_at", &ProcessGrid::rank_at)
      .def("neighbour", &ProcessGrid::neighbour)
      .def("along", &ProcessGrid::along, Locked())
      .def("row", &ProcessGrid::row, Locked())
      .def("column", &ProcessGrid::column, Locked())
      .def("describe", &ProcessGrid::describe, Locked());
}

}  // namespace

void bind_grid(nb::module_& module) {
  bind_processes(module);
  spec_class<GridSpec>().def(
      "set_cuts",
      [](GridSpec& spec, const std::vector<std::vector<std::int64_t>>& cuts) { spec.cuts = cuts; });
  nb::class_<PyGrid>(module, "Grid")
      .def_static("make", make<Grid, Comm, GridSpec>, InCollective())
      .def_static("make", make<Grid, ProcessGrid, GridSpec>, InCollective())
      .def_static("from_owned", grid_from_owned, InCollective())
      .def("processes", &Grid::processes)
      .def("cells", &Grid::cells)
      .def("cuts", &Grid::cuts)
      .def("owned", nb::overload_cast<int>(&Grid::owned, nb::const_))
      .def("owner", &Grid::owner)
      .def("owners", find_owners<PyGrid>)
      .def("to_local", nb::overload_cast<const Index&>(&Grid::to_local, nb::const_))
      .def("to_global", nb::overload_cast<const LocalIndex&>(&Grid::to_global, nb::const_))
      .def("describe", &Grid::describe, Locked());
}

}  // namespace haloport::python
