// Collectives and exact sums.
#include "core.hpp"

#include <array>

namespace haloport::python {

namespace {

using PyExactSum = haloport_exact_sum;

void reduce_array(const PyComm& comm, std::size_t how, haloport_type type, Array in, Array out) {
  static constexpr std::array calls{haloport_comm_sum, haloport_comm_min, haloport_comm_max,
                                    haloport_comm_exclusive_scan};
  check(calls.at(how)(&comm, type, in.count, in.data, out.data));
}

std::pair<double, std::int64_t> locate_value(const PyComm& comm, haloport_reduction how, double value,
                                             std::int64_t location) {
  check(haloport_comm_locate(&comm, how, &value, &location));
  return {value, location};
}

Held<PendingSum> start_array_sum(const PyComm& comm, haloport_type type, Array in, Array out) {
  haloport_pending_sum* made = nullptr;
  check(haloport_comm_start_sum(&comm, type, in.count, in.data, out.data, &made));
  const std::unique_ptr<haloport_pending_sum, void (*)(haloport_pending_sum*)> owner(
      made, haloport_pending_sum_free);
  return Held<PendingSum>(static_cast<PendingSum&&>(*made));
}

std::vector<nb::bytes> gather_bytes(const PyComm& comm, Array piece, std::optional<int> root) {
  const Gathered<std::byte> all = [&] {
    const Turn turn;
    return root ? comm.gather(piece.bytes(), *root) : comm.all_gather(piece.bytes());
  }();
  std::vector<nb::bytes> pieces;
  for (int rank = 0; rank + 1 < std::ssize(all.offsets); ++rank)
    pieces.emplace_back(all.piece(rank).data(), all.piece(rank).size());
  return pieces;
}

void broadcast_array(const PyComm& comm, Array data, int root) { comm.broadcast(data.bytes(), root); }

void scatter_array(const PyComm& comm, haloport_type type, Array all, Array piece, int root) {
  check(haloport_comm_scatter(&comm, type, all.count, all.data, piece.count, piece.data, root));
}

void transfer_array(const PyComm& comm, int from, int to, haloport_type type, Array in, Array out) {
  check(haloport_comm_transfer(&comm, from, to, type, in.count, in.data, out.data));
}

std::pair<PyComm, PyComm> make_ensemble(const PyComm& world, int instances) {
  const Ensemble ensemble(world, instances);
  return {held(ensemble.comm()), held(ensemble.across())};
}

void bind_exact_sum(nb::module_& module) {
  nb::class_<PyExactSum>(module, "ExactSum")
      .def("__init__",
           [](PyExactSum* self, haloport_type type) {
             haloport_exact_sum* made = nullptr;
             check(haloport_exact_sum_create(type, &made));
             new (self) PyExactSum(*made);
             haloport_exact_sum_free(made);
           })
      .def("add",
           [](PyExactSum& sum, Array terms) { check(haloport_exact_sum_add(&sum, terms.count, terms.data)); })
      .def("add_dot", [](PyExactSum& sum, Array a,
                         Array b) { check(haloport_exact_sum_add_dot(&sum, a.count, a.data, b.data)); })
      .def("add_sum",
           [](PyExactSum& sum, const PyExactSum& other) {
             std::visit([&]<class Sum>(Sum& typed) { typed += std::get<Sum>(other.sum); }, sum.sum);
           })
      .def("value",
           [](const PyExactSum& sum, Array out) { check(haloport_exact_sum_value(&sum, nullptr, out.data)); })
      .def("total", [](const PyExactSum& sum, const PyComm& comm, Array out) {
        const PyExactSum now = sum;  // the GIL guards the original
        const Turn turn;
        check(haloport_exact_sum_value(&now, &comm, out.data));
      });
}

}  // namespace

void bind_comm(nb::module_& module) {
  bind_pending<PendingSum>(module, "PendingSum");
  nb::class_<PyComm>(module, "Comm")
      .def("rank", &Comm::rank)
      .def("size", &Comm::size)
      .def("same", [](const PyComm& a, const PyComm& b) { return static_cast<const Comm&>(a) == b; })
      .def(
          "route", [](const PyComm& comm, int rank) { return static_cast<int>(comm.route(rank)); }, InTurn())
      .def("fallback", &Comm::fallback, InTurn())
      .def(
          "split",
          [](const PyComm& comm, int group, int key) {
            return unless_empty(haloport_comm{comm.split(group, key)});
          },
          InTurn())
      .def("barrier", &Comm::barrier, InTurn())
      .def("sleeping_barrier", &Comm::sleeping_barrier, InTurn())
      .def("reduce", reduce_array, InTurn())
      .def("locate", locate_value, InTurn())
      .def("start_sum", start_array_sum, InTurn())
      .def("broadcast", broadcast_array, InTurn())
      .def("gather", gather_bytes, nb::arg("piece"), nb::arg("root").none())
      .def("scatter", scatter_array, InTurn())
      .def("transfer", transfer_array, InTurn())
      .def("ensemble", make_ensemble, InTurn());
  bind_exact_sum(module);
}

}  // namespace haloport::python
