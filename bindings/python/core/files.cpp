// Restart files and time series.
#include "core.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/variant.h>

namespace haloport::python {

namespace {

using PySeries = Held<haloport_series>;
// By name, a field, an array of one number, or nothing on a rank that is left out.
using Datasets = std::vector<std::pair<std::string, std::optional<std::variant<PyField*, Array>>>>;

template <class Dataset>
std::vector<Dataset> datasets_of(const Datasets& given) {
  std::vector<Dataset> list;
  for (const auto& [name, value] : given) {
    if (const Array* const number = value ? std::get_if<Array>(&*value) : nullptr) {
      list.emplace_back(name, data_of(*number), element_of(*number));
    } else {
      list.push_back(bindings::dataset_of<Dataset>(name, value ? std::get<PyField*>(*value) : nullptr));
    }
  }
  return list;
}

std::string path_of(const nb::bytes& path) { return {path.c_str(), path.size()}; }

void write_file(const nb::bytes& path, const Datasets& datasets, const WriteSpec& spec) {
  const std::string name = path_of(path);
  const CollectiveCallLock lock;
  write_hdf5(name, datasets_of<Saved>(datasets), spec);
}

void read_file(const Comm& comm, const nb::bytes& path, const Datasets& datasets) {
  const std::string name = path_of(path);
  const CollectiveCallLock lock;
  read_hdf5(comm, name, datasets_of<Restored>(datasets));
}

PySeries make_series(const nb::bytes& path, const SeriesSpec& spec) {
  return PySeries(haloport_series(path_of(path), spec));
}

void append_step(PySeries& series, double time, const Datasets& datasets, const AppendSpec& spec) {
  series.append(time, datasets_of<Saved>(datasets), spec);
}

double read_step(PySeries& series, std::int64_t step, const Datasets& datasets) {
  return series.read(step, datasets_of<Restored>(datasets));
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("write_hdf5", write_file).def("read_hdf5", read_file);
  spec_class<SeriesSpec>()
      .def_rw("axis_names", &SeriesSpec::axis_names)
      .def_rw("coordinates", &SeriesSpec::coordinates)
      .def_rw("units", &SeriesSpec::units)
      .def_rw("attributes", &SeriesSpec::attributes);
  nb::class_<PySeries>(module, "Series")
      .def_static("make", make_series)
      .def("set_comm", &haloport_series::set_comm, Locked())
      .def("append", append_step, InCollective())
      .def("read", read_step, InCollective())
      .def("times", &Series::times, InCollective());
}

}  // namespace haloport::python
