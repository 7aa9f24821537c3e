#include "arguments.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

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
    return new haloport_ports(GIVEN(comm), element_of(type), capacity, list);
  });
}

haloport_status haloport_ports_ring(const haloport_comm* comm, haloport_type type, int64_t capacity,
                                    haloport_ports** ports) {
  return created(__func__, ports, [&] {
    return new haloport_ports(GIVEN(comm), element_of(type), capacity, detail::ring_wires(GIVEN(comm)));
  });
}

haloport_status haloport_ports_fan(const haloport_comm* comm, haloport_type type, int64_t capacity, int root,
                                   haloport_ports** ports) {
  return created(__func__, ports, [&] {
    return new haloport_ports(GIVEN(comm), element_of(type), capacity, detail::fan_wires(GIVEN(comm), root));
  });
}

haloport_status haloport_ports_torus(const haloport_process_grid* processes, haloport_type type,
                                     int64_t capacity, haloport_ports** ports) {
  return created(__func__, ports, [&] {
    return new haloport_ports(GIVEN(processes).comm(), element_of(type), capacity,
                              detail::torus_wires(GIVEN(processes)));
  });
}

haloport_status haloport_ports_buffer(const haloport_ports* ports, int port, void** buffer) {
  return guarded(__func__, [&] { GIVEN(buffer) = GIVEN(ports).at(port).buffer_bytes().data(); });
}

haloport_status haloport_ports_receive(haloport_ports* ports, int port, int64_t* count, void** buffer) {
  return guarded(__func__, [&] {
    GIVEN(count) = 0;
    GIVEN(buffer) = nullptr;
    const std::span bytes = GIVEN(ports).at(port).receive_bytes();
    *count = static_cast<std::int64_t>(bytes.size() / ports->element.size);
    *buffer = bytes.data();
  });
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
