#include "core.hpp"

namespace haloport::python {

namespace {

using PyPorts = Held<haloport_ports>;
using LentBytes = nb::ndarray<nb::numpy, std::uint8_t, nb::ndim<1>>;

PyPorts make_ports(const Comm& comm, const Array& like, std::int64_t capacity,
                   const std::vector<Wire>& wires) {
  return PyPorts({comm, element_of(like), capacity, wires});
}

// The array keeps the ports alive, and with them both buffers of every edge.
LentBytes lend_buffer(PyPorts& ports, int port, bool receive) {
  const std::span<std::byte> bytes = [&] {
    const InterruptibleCallLock lock;
    return receive ? ports.at(port).receive_bytes() : ports.at(port).buffer_bytes();
  }();
  return {bytes.data(), {bytes.size()}, nb::find(ports)};
}

}  // namespace

void bind_ports(nb::module_& module) {
  module.def("ring_wires", detail::ring_wires)
      .def("fan_wires", detail::fan_wires, InCollective())
      .def("torus_wires", detail::torus_wires);
  nb::class_<PyPorts>(module, "Ports")
      .def_static("make", make_ports, InCollective())
      .def("lend", lend_buffer, nb::rv_policy::reference)
      .def("send", &haloport_ports::send, Locked())
      .def("test", &haloport_ports::test, Locked())
      .def("wait_any", &haloport_ports::wait_any, LockedInterruptibly())
      .def("capacity", &haloport_ports::capacity)
      .def("peer", &haloport_ports::peer)
      .def("present", &haloport_ports::present, Locked())
      .def("route", &haloport_ports::route, Locked())
      .def("describe", &haloport_ports::describe, Locked());
}

}  // namespace haloport::python
