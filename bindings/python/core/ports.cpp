#include "core.hpp"

#include <nanobind/ndarray.h>

namespace haloport::python {

namespace {

using PyPorts = Held<haloport_ports>;
using WireList = std::vector<std::pair<int, int>>;
using LentBytes = nb::ndarray<nb::numpy, std::uint8_t, nb::ndim<1>>;

WireList listed(const std::vector<Wire>& wires) {
  WireList list;
  for (const Wire& wire : wires) list.emplace_back(wire.rank, wire.port);
  return list;
}

PyPorts make_ports(const PyComm& comm, haloport_type type, std::int64_t capacity, const WireList& list) {
  std::vector<Wire> wires;
  for (const auto& [rank, port] : list) wires.push_back({rank, port});
  haloport_ports made;
  made.ports.resize(wires.size());
  for (haloport_ports::Port& port : made.ports) made.list.push_back(&port);
  detail::open_ports(comm, element_of_type(type), capacity, wires, made.list);
  return PyPorts(std::move(made));
}

// The array keeps the ports alive, and with them both buffers of every edge.
LentBytes lend_buffer(PyPorts& ports, std::size_t port, bool receive) {
  const std::span<std::byte> bytes = [&] {
    const InterruptibleCallLock lock;
    return receive ? ports.ports.at(port).receive_bytes() : ports.ports.at(port).buffer_bytes();
  }();
  return {bytes.data(), {bytes.size()}, nb::find(ports)};
}

std::tuple<bool, int, std::string> state_of_port(const PyPorts& ports, std::size_t number) {
  const PortBase& port = ports.ports.at(number);
  return {port.present(), static_cast<int>(port.route()), port.describe()};
}

}  // namespace

void bind_ports(nb::module_& module) {
  module.def("ring_wires", [](const PyComm& comm) { return listed(detail::ring_wires(comm)); })
      .def(
          "fan_wires", [](const PyComm& comm, int root) { return listed(detail::fan_wires(comm, root)); },
          InCollective())
      .def("torus_wires",
           [](const PyProcessGrid& processes) { return listed(detail::torus_wires(processes)); });
  nb::class_<PyPorts>(module, "Ports")
      .def_static("make", make_ports, InCollective())
      .def("lend", lend_buffer, nb::rv_policy::reference)
      .def(
          "send",
          [](PyPorts& ports, std::size_t port, std::int64_t count) { ports.ports.at(port).send(count); },
          Locked())
      .def(
          "test", [](PyPorts& ports, std::size_t port) { return ports.ports.at(port).test(); }, Locked())
      .def(
          "wait_any",
          [](PyPorts& ports) { return ports.last = detail::wait_any(ports.list, ports.last + 1); },
          LockedInterruptibly())
      .def("state", state_of_port, Locked());
}

}  // namespace haloport::python
