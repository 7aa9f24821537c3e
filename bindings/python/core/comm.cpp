#include "core.hpp"

#include <array>

namespace haloport::python {

namespace {

// `how` is None for an exclusive scan.
void reduce_elements(const PyComm& comm, std::optional<Reduction> how, haloport_type type, std::int64_t count,
                     const void* in, void* out) {
  static constexpr std::array calls{haloport_comm_sum, haloport_comm_min, haloport_comm_max};
  check((how ? calls.at(static_cast<std::size_t>(*how)) : haloport_comm_exclusive_scan)(&comm, type, count,
                                                                                        in, out));
}

void reduce_array(const PyComm& comm, std::optional<Reduction> how, const Array& in, const Array& out) {
  reduce_elements(comm, how, type_of(in), count_of(in), in.data(), data_of(out));
}

// For single numbers, where making an array would cost more than the reduction.
std::vector<double> reduce_floats(const PyComm& comm, std::optional<Reduction> how,
                                  std::vector<double> values) {
  reduce_elements(comm, how, HALOPORT_FLOAT64, std::ssize(values), values.data(), values.data());
  return values;
}

std::pair<double, std::int64_t> locate_value(const PyComm& comm, Reduction how, double value,
                                             std::int64_t location) {
  check(haloport_comm_locate(&comm, static_cast<haloport_reduction>(how), &value, &location));
  return {value, location};
}

PendingSum start_array_sum(const PyComm& comm, const Array& in, const Array& out) {
  haloport_pending_sum* made = nullptr;
  check(haloport_comm_start_sum(&comm, type_of(in), count_of(in), in.data(), data_of(out), &made));
  const std::unique_ptr<haloport_pending_sum, void (*)(haloport_pending_sum*)> owner(
      made, haloport_pending_sum_free);
  return static_cast<PendingSum&&>(*made);
}

// Starts both sums in one call, so that no KeyboardInterrupt can come between them.
std::pair<PyPending<PendingSum>, PyPending<PendingSum>> start_sums(const PyComm& comm, const Array& header,
                                                                   const Array& in, const Array& out) {
  check_in_step(comm, CallKind::collective, "Comm.start_sum");
  open_line(comm, "Comm.start_sum");
  auto first = held_pending(start_array_sum(comm, header, header));
  return {std::move(first), held_pending(in.size() > 0 ? start_array_sum(comm, in, out) : PendingSum())};
}

std::vector<nb::bytes> gather_bytes(const PyComm& comm, const Array& piece, std::optional<int> root) {
  const Gathered<std::byte> all = [&] {
    const CollectiveCallLock lock;
    return root ? comm.gather(bytes_of(piece), *root) : comm.all_gather(bytes_of(piece));
  }();
  std::vector<nb::bytes> pieces;
  for (int rank = 0; rank + 1 < std::ssize(all.offsets); ++rank)
    pieces.emplace_back(all.piece(rank).data(), all.piece(rank).size());
  return pieces;
}

std::vector<std::pair<int, nb::bytes>> send_bytes_sparsely(
    const PyComm& comm, const std::vector<std::pair<int, Array>>& messages) {
  std::vector<std::pair<int, std::span<std::byte>>> sent;
  sent.reserve(messages.size());
  for (const auto& [rank, bytes] : messages) sent.emplace_back(rank, bytes_of(bytes));
  const auto came = [&] {
    const CollectiveCallLock lock;
    return comm.sparse_exchange(sent);
  }();
  std::vector<std::pair<int, nb::bytes>> received;
  received.reserve(came.size());
  for (const auto& [rank, bytes] : came) received.emplace_back(rank, nb::bytes(bytes.data(), bytes.size()));
  return received;
}

void broadcast_array(const PyComm& comm, const Array& data, int root) {
  comm.broadcast(bytes_of(data), root);
}

void scatter_array(const PyComm& comm, const Array& all, const Array& piece, int root) {
  check(haloport_comm_scatter(&comm, type_of(piece), count_of(all), all.data(), count_of(piece),
                              data_of(piece), root));
}

std::optional<PyComm> split_comm(const Comm& comm, int group, int key) {
  return unless_empty(haloport_comm{comm.split(group, key)});
}

std::pair<Comm, Comm> make_ensemble(const Comm& world, int instances) {
  const Ensemble ensemble(world, instances);
  return {ensemble.comm(), ensemble.across()};
}

}  // namespace

void bind_comm(nb::module_& module) {
  bind_pending<PendingSum>(module, "PendingSum");
  nb::class_<PyComm>(module, "Comm")
      .def("rank", &Comm::rank)
      .def("size", &Comm::size)
      .def("same", [](const Comm& a, const Comm& b) { return a == b; })
      .def("route", &Comm::route, Locked())
      .def("fallback", &Comm::fallback, Locked())
      .def("split", split_comm, InCollective())
      .def("reduce", reduce_array, InCollective())
      .def("reduce_floats", reduce_floats, InCollective())
      .def("locate", locate_value, InCollective())
      .def("start_sums", start_sums, Locked())
      .def("broadcast", broadcast_array, InCollective())
      .def("gather", gather_bytes)
      .def("sparse_exchange", send_bytes_sparsely)
      .def("scatter", scatter_array, InCollective())
      .def("use_own_device", use_own_device, InCollective())
      .def("ensemble", make_ensemble, InCollective());
}

}  // namespace haloport::python
