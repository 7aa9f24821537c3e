#include "core.hpp"

#include <nanobind/stl/tuple.h>

namespace haloport::python {

namespace {

using IntegerArray = nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig>;

Integers integers_of(const IntegerArray& array) { return std::span(array.data(), array.size()); }

PyIndexMap map_with_ghosts(const PyComm& comm, const IntegerArray& owned, const IntegerArray& ghosts,
                           const IntegerArray& rings) {
  return PyIndexMap(IndexMap(comm, {integers_of(owned), integers_of(ghosts), integers_of(rings)}));
}

PyIndexMap shared_map(const PyComm& comm, const IntegerArray& ids) {
  return PyIndexMap(IndexMap::shared(comm, integers_of(ids)));
}

PyIndexMap map_from_lists(
    const PyComm& comm, std::int64_t size,
    const std::vector<std::tuple<int, IntegerArray, IntegerArray, IntegerArray>>& given) {
  std::vector<NeighbourLists> neighbours;
  neighbours.reserve(given.size());
  for (const auto& [rank, send, receive, rings] : given)
    neighbours.push_back({rank, integers_of(send), integers_of(receive), integers_of(rings)});
  return PyIndexMap(IndexMap::from_lists(comm, size, neighbours));
}

void find_owned(const PyIndexMap& map, const IntegerArray& entries,
                const nb::ndarray<bool, nb::ndim<1>, nb::c_contig>& owned) {
  for (std::size_t i = 0; i < entries.size(); ++i) owned(i) = map.owns(entries(i));
}

}  // namespace

void bind_index_map(nb::module_& module) {
  nb::class_<PyIndexMap>(module, "IndexMap")
      .def_static("make", map_with_ghosts, InCollective())
      .def_static("shared", shared_map, InCollective())
      .def_static("from_lists", map_from_lists, InCollective())
      .def("size", &IndexMap::size)
      .def("owned_count", &IndexMap::owned_count)
      .def("global_count", &IndexMap::global_count)
      .def("owns", find_owned)
      .def("ids", [](const PyIndexMap& map) { return lent_list(map.ids(), nb::find(map)); })
      .def("describe", &IndexMap::describe, Locked());
}

}  // namespace haloport::python
