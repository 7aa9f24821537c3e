#include "core.hpp"

#include <array>

namespace haloport::python {

namespace {

void reduce_array(const PyComm& comm, std::size_t how, haloport_type type, Array in, Array out) {
  static constexpr std::array calls{haloport_comm_sum, haloport_comm_min, haloport_comm_max,
                                    haloport_comm_exclusive_scan};
  check(calls.at(how)(&comm, type, in.count, in.data, out.data));
}

// For single numbers, where making an array would cost more than the reduction.
std::vector<double> reduce_floats(const PyComm& comm, std::size_t how, std::vector<double> values) {
  const Array array{.data = values.data(), .count = std::ssize(values)};
  reduce_array(comm, how, HALOPORT_FLOAT64, array, array);
  return values;
}

std::pair<double, std::int64_t> locate_value(const PyComm& comm, haloport_reduction how, double value,
                                             std::int64_t location) {
  check(haloport_comm_locate(&comm, how, &value, &location));
  return {value, location};
}

PendingSum start_array_sum(const PyComm& comm, haloport_type type, Array in, Array out) {
  haloport_pending_sum* made = nullptr;
  check(haloport_comm_start_sum(&comm, type, in.count, in.data, out.data, &made));
  const std::unique_ptr<haloport_pending_sum, void (*)(haloport_pending_sum*)> owner(
      made, haloport_pending_sum_free);
  return static_cast<PendingSum&&>(*made);
}

// Starts both sums in one call, so that no KeyboardInterrupt can come between them.
std::pair<PyPending<PendingSum>, PyPending<PendingSum>> start_sums(const PyComm& comm, Array header,
                                                                   haloport_type type, Array in, Array out) {
  check_in_step(comm, CallKind::collective, "Comm.start_sum");
  open_line(comm, "Comm.start_sum");
  auto first = held_pending(start_array_sum(comm, HALOPORT_FLOAT64, header, header));
  return {std::move(first), held_pending(in.count > 0 ? start_array_sum(comm, type, in, out) : PendingSum())};
}

std::vector<nb::bytes> gather_bytes(const PyComm& comm, Array piece, std::optional<int> root) {
  const Gathered<std::byte> all = [&] {
    const CollectiveCallLock lock;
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

std::pair<PyComm, PyComm> make_ensemble(const PyComm& world, int instances) {
  const Ensemble ensemble(world, instances);
  return {held(ensemble.comm()), held(ensemble.across())};
}

}  // namespace

void bind_comm(nb::module_& module) {
  bind_pending<PendingSum>(module, "PendingSum");
  nb::class_<PyComm>(module, "Comm")
      .def("rank", &Comm::rank)
      .def("size", &Comm::size)
      .def("same", [](const PyComm& a, const PyComm& b) { return static_cast<const Comm&>(a) == b; })
      .def(
          "route", [](const PyComm& comm, int rank) { return static_cast<int>(comm.route(rank)); }, Locked())
      .def("fallback", &Comm::fallback, Locked())
      .def(
          "split",
          [](const PyComm& comm, int group, int key) {
            return unless_empty(haloport_comm{comm.split(group, key)});
          },
          InCollective())
      .def("reduce", reduce_array, InCollective())
      .def("reduce_floats", reduce_floats, InCollective())
      .def("locate", locate_value, InCollective())
      .def("start_sums", start_sums, Locked())
      .def("broadcast", broadcast_array, InCollective())
      .def("gather", gather_bytes, nb::arg("piece"), nb::arg("root").none())
      .def("scatter", scatter_array, InCollective())
      .def("ensemble", make_ensemble, InCollective());
}

}  // namespace haloport::python
