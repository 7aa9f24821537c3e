// Halos, for Python and for compiled loops.
#include "core.hpp"

namespace haloport::python {

namespace {

using PyHalo = Held<haloport_halo>;
using PyPendingExchange = Held<PendingExchange>;
using Fields = std::vector<PyField*>;

PyHalo make_halo(const Fields& fields, int stencil, std::string name, const Index& axes, int sides,
                 const Index& low, const Index& high, std::vector<std::int64_t> components, int parity,
                 int corners) {
  const HaloSpec spec{static_cast<Stencil>(stencil),
                      std::move(name),
                      axes,
                      static_cast<Sides>(sides),
                      Ghosts::low_high(low, high),
                      std::move(components),
                      static_cast<Parity>(parity),
                      static_cast<Corners>(corners)};
  return PyHalo({Halo(spec, fields)});
}

PyPendingExchange start_accumulation(PyHalo& halo, int how, const Fields& fields) {
  return PyPendingExchange(halo.start_accumulate(static_cast<Reduction>(how), fields));
}

template <class Plan>
std::pair<LocalBox, std::vector<LocalBox>> interior_and_rims(const Plan& plan) {
  return {plan.interior(), {plan.rims().begin(), plan.rims().end()}};
}

std::vector<std::tuple<int, int, std::int64_t, std::int64_t>> peers_of(const PyHalo& halo) {
  std::vector<std::tuple<int, int, std::int64_t, std::int64_t>> peers;
  for (const HaloPeer& peer : halo.peers())
    peers.emplace_back(peer.rank, static_cast<int>(peer.route), peer.bytes_sent, peer.bytes_received);
  return peers;
}

// As in haloport/numba.py.
enum class CompiledCall { exchange, start, accumulate, start_accumulate, test, finish };
enum CompiledResult { not_done, done, failed, wrong_thread };

int compiled_call(CompiledCall call, haloport_halo* halo, haloport_reduction how, int count,
                  haloport_field* const* fields) noexcept try {
  const Turn turn;
  int is_done = 1;
  const haloport_status status = [&] {
    switch (call) {
      case CompiledCall::exchange: return haloport_halo_exchange(halo, count, fields);
      case CompiledCall::start: return haloport_halo_start(halo, count, fields);
      case CompiledCall::accumulate: return haloport_halo_accumulate(halo, how, count, fields);
      case CompiledCall::start_accumulate: return haloport_halo_start_accumulate(halo, how, count, fields);
      case CompiledCall::test: return haloport_halo_test(halo, &is_done);
      default: return haloport_halo_finish(halo);
    }
  }();
  if (status != HALOPORT_OK) return failed;
  return is_done != 0 ? done : not_done;
} catch (const Error&) {
  return wrong_thread;
}

}  // namespace

void bind_halo(nb::module_& module) {
  module.attr("compiled_call") = reinterpret_cast<std::uintptr_t>(&compiled_call);
  bind_pending<PendingExchange>(module, "PendingExchange")
      .def("interior_and_rims", interior_and_rims<PyPendingExchange>, InTurn());
  nb::class_<PyHalo>(module, "Halo")
      .def_static("make", make_halo, InTurn())
      .def("address",
           [](PyHalo& halo) { return reinterpret_cast<std::uintptr_t>(static_cast<haloport_halo*>(&halo)); })
      .def(
          "exchange", [](PyHalo& halo, const Fields& fields) { halo.exchange(fields); }, InTurn())
      .def(
          "exchange_one", [](PyHalo& halo, PyField& field) { halo.exchange(field); }, InTurn())
      .def(
          "start", [](PyHalo& halo, const Fields& fields) { return PyPendingExchange(halo.start(fields)); },
          InTurn())
      .def("start_accumulate", start_accumulation, InTurn())
      .def("interior_and_rims", interior_and_rims<PyHalo>, InTurn())
      .def("peers", peers_of, InTurn())
      .def("describe", &Halo::describe, InTurn());
}

}  // namespace haloport::python
