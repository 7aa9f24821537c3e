#include "comm/comm_state.hpp"
#include "comm/port_state.hpp"
#include "core/access.hpp"
#include "core/text.hpp"
#include "transport/wait.hpp"

#include <ostream>

namespace haloport {

using namespace detail;

namespace {

bool arrived(PortState& port) { return !port.edge || port.edge->arrived(0); }

// Whether the port waits for another port of this rank, which nobody can send on while this thread waits.
bool would_deadlock(PortState& port) {
  return port.edge && port.edge->route() == Route::self && !arrived(port);
}

transport::Wait waiting_on(const PortState& port, const char* call) {
  return {call, &group_of(port.comm), port.peer.rank,
          concat("port ", port.number, " to its port ", port.peer.port, ", ",
                 transport::rounds_text(port.edge->route(), port.sent, port.received, "round"))};
}

}  // namespace

PortBase::PortBase() noexcept = default;
PortBase::PortBase(PortBase&& other) noexcept = default;
PortBase& PortBase::operator=(PortBase&& other) noexcept = default;
PortBase::~PortBase() = default;

void PortBase::send(std::int64_t count) {
  PortState& port = Access::state(*this);
  if (!port.present()) fail("Port::send: ", describe(), "; it has been sent already, so call receive first");
  if (count < 0 || count > port.capacity) {
    fail("Port::send: the count ", count, " does not fit port ", port.number, ", whose capacity is ",
         port.capacity, "; send 0 to ", port.capacity, " elements, or make larger ports");
  }
  if (port.edge) port.edge->send(0, static_cast<std::size_t>(count) * port.element_size);
  ++port.sent;
}

bool PortBase::test() {
  PortState& port = Access::state(*this);
  if (port.present()) fail("Port::test: ", describe(), "; both ends send once a round, so call send first");
  if (arrived(port)) return true;
  port.poll.missed(port.sent, [&] { return waiting_on(port, "Port::test"); });
  return false;
}

std::span<std::byte> PortBase::receive_bytes() {
  PortState& port = Access::state(*this);
  if (port.present())
    fail("Port::receive: ", describe(), "; both ends send once a round, so call send first");
  if (!arrived(port)) {
    if (would_deadlock(port))
      fail("Port::receive: ", describe(), "; it would wait for ever, so send on port ", port.peer.port,
           " first");
    transport::wait_until([&] { return port.edge->arrived(0); },
                          [&] { return waiting_on(port, "Port::receive"); });
  }
  ++port.received;
  return port.edge ? port.edge->take(0) : std::span(port.sink.get(), 0);
}

std::span<std::byte> PortBase::buffer_bytes() const {
  const PortState& port = Access::state(*this);
  if (!port.present())
    fail("Port::buffer: ", describe(), "; its buffer is with the peer, so call receive first");
  return {port.edge ? port.edge->buffer(0) : port.sink.get(),
          static_cast<std::size_t>(port.capacity) * port.element_size};
}

bool PortBase::present() const { return Access::state(*this).present(); }

std::int64_t PortBase::capacity() const { return Access::state(*this).capacity; }

Wire PortBase::peer() const { return Access::state(*this).peer; }

Route PortBase::route() const {
  const PortState& port = Access::state(*this);
  return port.edge ? port.edge->route() : Route::self;
}

std::string PortBase::describe() const {
  if (!state_) return "no port";
  const PortState& port = *state_;
  const std::string peer =
      port.edge ? concat("port ", port.peer.port, " of rank ", port.peer.rank, " (", route(), ")")
                : "no rank";
  return concat("port ", port.number, " of rank ", port.comm.rank(), " to ", peer, ": ",
                port.present() ? "present" : "absent", ", capacity ", port.capacity, ", sent ", port.sent,
                ", received ", port.received);
}

std::ostream& operator<<(std::ostream& out, const PortBase& port) { return out << port.describe(); }

namespace detail {

int checked_port(PortList ports, std::int64_t port) {
  if (port < 0 || port >= std::ssize(ports)) {
    fail("Ports: there is no port ", port, "; this rank has ", counted(std::ssize(ports), "port"),
         ", counted from 0");
  }
  return static_cast<int>(port);
}

int wait_any(PortList ports, int first) {
  const auto absent = [&](std::size_t i) -> PortState* {
    PortState* const port = Access::pointer(*ports[i]).get();
    return port != nullptr && !port->present() ? port : nullptr;
  };
  const PortState* awaited = nullptr;
  for (std::size_t i = 0; i < ports.size() && awaited == nullptr; ++i) {
    if (absent(i) != nullptr && !would_deadlock(*absent(i))) awaited = absent(i);
  }
  if (awaited == nullptr)
    fail(
        "Ports::wait_any: no port can receive, so it would wait for ever; send on a port first, and on both "
        "ends of an edge within this rank");

  auto next = static_cast<std::size_t>(first);
  const auto found = [&] {
    for (std::size_t left = ports.size(); left > 0; --left, ++next) {
      next %= ports.size();
      if (absent(next) != nullptr && arrived(*absent(next))) return true;
    }
    return false;
  };
  transport::wait_until(found, [&] { return waiting_on(*awaited, "Ports::wait_any"); });
  return static_cast<int>(next);
}

}  // namespace detail
}  // namespace haloport
