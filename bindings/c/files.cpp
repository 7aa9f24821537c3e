#include "generated/specs.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

template <class Dataset>
std::vector<Dataset> listed(int count, const haloport_dataset* datasets) {
  std::vector<Dataset> list;
  for (const haloport_dataset& each : elements<const haloport_dataset>(datasets, count, "datasets")) {
    const char* const name = &pointee(each.name, "a dataset's name");
    const bool is_number = each.field == nullptr && each.number != nullptr;
    list.push_back(is_number ? Dataset(name, each.number, element_of(each.type))
                             : dataset_of<Dataset>(name, each.field));
  }
  return list;
}

}  // namespace

haloport_status haloport_write_hdf5(const char* path, int count, const haloport_dataset* datasets,
                                    const haloport_write_spec* spec) {
  return guarded(__func__, [&] { write_hdf5(&GIVEN(path), listed<Saved>(count, datasets), cxx_spec(spec)); });
}

haloport_status haloport_read_hdf5(const haloport_comm* comm, const char* path, int count,
                                   const haloport_dataset* datasets) {
  return guarded(__func__, [&] {
    const std::vector list = listed<Restored>(count, datasets);
    comm != nullptr ? read_hdf5(*comm, &GIVEN(path), list) : read_hdf5(&GIVEN(path), list);
  });
}

haloport_status haloport_series_create(const char* path, const haloport_series_spec* spec,
                                       haloport_series** series) {
  return created(__func__, series, [&] {
    const haloport_series_spec given = c_spec(spec);
    SeriesSpec options;
    if (given.comm != nullptr) options.comm = *given.comm;
    for (const char* const name :
         elements<const char* const>(given.axis_names, given.axis_count, "axis_names"))
      options.axis_names.emplace_back(&pointee(name, "an axis's name"));
    return new haloport_series(&GIVEN(path), options);
  });
}

haloport_status haloport_series_set_coordinates(haloport_series* series, const char* name, int64_t count,
                                                const double* positions) {
  return guarded(__func__, [&] {
    GIVEN(series).set_coordinates(&GIVEN(name), elements<const double>(positions, count, "positions"));
  });
}

haloport_status haloport_series_append(haloport_series* series, double time, int count,
                                       const haloport_dataset* datasets, const haloport_append_spec* spec) {
  return guarded(__func__,
                 [&] { GIVEN(series).append(time, listed<Saved>(count, datasets), cxx_spec(spec)); });
}

haloport_status haloport_series_read(haloport_series* series, int64_t step, int count,
                                     const haloport_dataset* datasets, double* time) {
  return guarded(__func__, [&] {
    const double found = GIVEN(series).read(step, listed<Restored>(count, datasets));
    if (time != nullptr) *time = found;
  });
}

haloport_status haloport_series_times(const haloport_series* series, int64_t capacity, double* times,
                                      int64_t* count) {
  return guarded(__func__, [&] {
    const std::span room = elements<double>(times, capacity, "times");
    const std::vector<double> all = GIVEN(series).times();
    GIVEN(count) = std::ssize(all);
    std::copy_n(all.begin(), std::min(all.size(), room.size()), room.begin());
  });
}
