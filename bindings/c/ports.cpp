#include "arguments.hpp"

#include <memory>

using namespace haloport;
using namespace haloport::bindings;

namespace {

haloport_ports* new_ports(const Comm& comm, haloport_type type, std::int64_t capacity,
                          const std::vector<Wire>& wires) {
  auto made = std::make_unique<haloport_ports>();
  made->ports.resize(wires.size());
  for (haloport_ports::Port& port : made->ports) made->list.push_back(&port);
  made->element_size = element_of(type).size;
  detail::open_ports(comm, element_of(type), capacity, wires, made->list);
  return made.release();
}

template <class Set>
auto& port_of(Set* ports, int port) {
  const auto number = static_cast<std::size_t>(detail::checked_port(GIVEN(ports).list, port));
  return ports->ports[number];
}

haloport_channel* new_channel(const haloport_process_grid* processes, bool sends, int axis,
                              haloport_side side, haloport_type type, std::int64_t count,
                              const void* buffer) {
  return new haloport_channel{
      {GIVEN(processes),
       {sends, axis, CHOICE(side, Side::high), element_of(type), count, buffer == nullptr, buffer}}};
}

}  // namespace

haloport_status haloport_ports_create(const haloport_comm* comm, haloport_type type, int64_t capacity,
                                      int count, const haloport_wire* wires, haloport_ports** ports) {
  return created(__func__, ports, [&] {
    std::vector<Wire> list;
    for (const haloport_wire& wire : elements<const haloport_wire>(wires, count, "wires"))
      list.push_back({wire.rank, wire.port});
    return new_ports(GIVEN(comm), type, capacity, list);
  });
}

haloport_status haloport_ports_ring(const haloport_comm* comm, haloport_type type, int64_t capacity,
                                    haloport_ports** ports) {
  return created(__func__, ports,
                 [&] { return new_ports(GIVEN(comm), type, capacity, detail::ring_wires(GIVEN(comm))); });
}

haloport_status haloport_ports_fan(const haloport_comm* comm, haloport_type type, int64_t capacity, int root,
                                   haloport_ports** ports) {
  return created(__func__, ports, [&] {
    return new_ports(GIVEN(comm), type, capacity, detail::fan_wires(GIVEN(comm), root));
  });
}

haloport_status haloport_ports_torus(const haloport_process_grid* processes, haloport_type type,
                                     int64_t capacity, haloport_ports** ports) {
  return created(__func__, ports, [&] {
    return new_ports(GIVEN(processes).comm(), type, capacity, detail::torus_wires(GIVEN(processes)));
  });
}

void haloport_ports_free(haloport_ports* ports) { delete ports; }

haloport_status haloport_ports_size(const haloport_ports* ports, int* size) {
  return guarded(__func__, [&] { GIVEN(size) = static_cast<int>(GIVEN(ports).ports.size()); });
}

haloport_status haloport_ports_peer(const haloport_ports* ports, int port, haloport_wire* peer) {
  return guarded(__func__, [&] {
    const Wire wire = port_of(ports, port).peer();
    GIVEN(peer) = {wire.rank, wire.port};
  });
}

haloport_status haloport_ports_present(const haloport_ports* ports, int port, int* present) {
  return guarded(__func__, [&] { GIVEN(present) = port_of(ports, port).present(); });
}

haloport_status haloport_ports_buffer(const haloport_ports* ports, int port, void** buffer) {
  return guarded(__func__, [&] { GIVEN(buffer) = port_of(ports, port).buffer_bytes().data(); });
}

haloport_status haloport_ports_send(haloport_ports* ports, int port, int64_t count) {
  return guarded(__func__, [&] { port_of(ports, port).send(count); });
}

haloport_status haloport_ports_receive(haloport_ports* ports, int port, int64_t* count, void** buffer) {
  return guarded(__func__, [&] {
    GIVEN(count) = 0;
    GIVEN(buffer) = nullptr;
    const std::span bytes = port_of(ports, port).receive_bytes();
    *count = static_cast<std::int64_t>(bytes.size() / ports->element_size);
    *buffer = bytes.data();
  });
}

haloport_status haloport_ports_test(haloport_ports* ports, int port, int* done) {
  return guarded(__func__, [&] { GIVEN(done) = port_of(ports, port).test(); });
}

haloport_status haloport_ports_wait_any(haloport_ports* ports, int* port) {
  return guarded(__func__, [&] {
    const int next = GIVEN(ports).last + 1;
    GIVEN(port) = ports->last = detail::wait_any(ports->list, next);
  });
}

haloport_status haloport_ports_describe(const haloport_ports* ports, int port, const char** text) {
  return guarded(__func__, [&] { GIVEN(text) = lend_text(port_of(ports, port).describe()); });
}

haloport_status haloport_channel_create_send(const haloport_process_grid* processes, int axis,
                                             haloport_side to, haloport_type type, int64_t count,
                                             const void* buffer, haloport_channel** channel) {
  return created(__func__, channel,
                 [&] { return new_channel(processes, true, axis, to, type, count, buffer); });
}

haloport_status haloport_channel_create_receive(const haloport_process_grid* processes, int axis,
                                                haloport_side from, haloport_type type, int64_t count,
                                                void* buffer, haloport_channel** channel) {
  return created(__func__, channel,
                 [&] { return new_channel(processes, false, axis, from, type, count, buffer); });
}

haloport_status haloport_channel_buffer(const haloport_channel* channel, void** buffer) {
  return guarded(__func__, [&] { GIVEN(buffer) = GIVEN(channel).buffer().data(); });
}

haloport_status haloport_channel_start(haloport_channel* channel) {
  return guarded(__func__, [&] { GIVEN(channel).start(); });
}

haloport_status haloport_channel_test(haloport_channel* channel, int* done) {
  return guarded(__func__, [&] { GIVEN(done) = GIVEN(channel).test(); });
}

haloport_status haloport_channel_finish(haloport_channel* channel) {
  return guarded(__func__, [&] { GIVEN(channel).finish(); });
}

void haloport_channel_free(haloport_channel* channel) { delete channel; }
