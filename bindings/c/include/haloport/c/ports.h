/// \file
/// Ports, whose buffers trade owners, and channels, which repeat a one-way transfer.
#ifndef HALOPORT_C_PORTS_H
#define HALOPORT_C_PORTS_H

#include <haloport/c/grid.h>

/// A rank's ports, all of one type and capacity. Both ends of an edge send once a round.
typedef struct haloport_ports haloport_ports;
/// One end of a one-way transfer to a neighbour, to be repeated with one buffer.
typedef struct haloport_channel haloport_channel;

/// Where a port leads: to a port of some rank, which must lead back, or to `HALOPORT_NO_RANK`.
typedef struct haloport_wire {
  int rank;
  int port;
} haloport_wire;

/// Any graph: port p of this rank's `count` leads to `wires[p]`. Collective.
HALOPORT_C_API haloport_status haloport_ports_create(const haloport_comm* comm, haloport_type type,
                                                     int64_t capacity, int count, const haloport_wire* wires,
                                                     haloport_ports** ports);
/// Port 0 leads to rank - 1 and port 1 to rank + 1, wrapping round. Collective.
HALOPORT_C_API haloport_status haloport_ports_ring(const haloport_comm* comm, haloport_type type,
                                                   int64_t capacity, haloport_ports** ports);
/// The root has a port for each other rank, in rank order; each of those has one. Collective.
HALOPORT_C_API haloport_status haloport_ports_fan(const haloport_comm* comm, haloport_type type,
                                                  int64_t capacity, int root, haloport_ports** ports);
/// Two ports for each axis in turn: to the low neighbour and to the high one, wrapping round. Collective.
HALOPORT_C_API haloport_status haloport_ports_torus(const haloport_process_grid* processes,
                                                    haloport_type type, int64_t capacity,
                                                    haloport_ports** ports);
/// Frees them, even with messages in flight.
HALOPORT_C_API void haloport_ports_free(haloport_ports* ports);

/// The number of ports on this rank.
HALOPORT_C_API haloport_status haloport_ports_size(const haloport_ports* ports, int* size);
/// The most elements that one send can carry.
HALOPORT_C_API haloport_status haloport_ports_capacity(const haloport_ports* ports, int64_t* capacity);
/// The other end.
HALOPORT_C_API haloport_status haloport_ports_peer(const haloport_ports* ports, int port,
                                                   haloport_wire* peer);
/// The way to the other end.
HALOPORT_C_API haloport_status haloport_ports_route(const haloport_ports* ports, int port,
                                                    haloport_route* route);
/// Whether the buffer is here.
HALOPORT_C_API haloport_status haloport_ports_present(const haloport_ports* ports, int port, int* present);
/// The whole buffer, while the port is present.
HALOPORT_C_API haloport_status haloport_ports_buffer(const haloport_ports* ports, int port, void** buffer);
/// Gives the buffer away with its first `count` elements, and returns at once. Pointers into it are dead.
HALOPORT_C_API haloport_status haloport_ports_send(haloport_ports* ports, int port, int64_t count);
/// Waits for the peer's buffer, of which it sent `count` elements. That is the buffer to fill next.
HALOPORT_C_API haloport_status haloport_ports_receive(haloport_ports* ports, int port, int64_t* count,
                                                      void** buffer);
/// Whether receiving would return without waiting.
HALOPORT_C_API haloport_status haloport_ports_test(haloport_ports* ports, int port, int* done);
/// Waits until some absent port can receive at once, and gives its number. Ports take turns.
HALOPORT_C_API haloport_status haloport_ports_wait_any(haloport_ports* ports, int* port);
/// A port's state in one line. Valid until this thread asks for the next text.
HALOPORT_C_API haloport_status haloport_ports_describe(const haloport_ports* ports, int port,
                                                       const char** text);

/// A channel to the neighbour on one side, on `buffer`, or on its own if that is null. It involves no other
/// rank: the k-th send channel to a side pairs with that neighbour's k-th receive channel from the opposite.
HALOPORT_C_API haloport_status haloport_channel_create_send(const haloport_process_grid* processes, int axis,
                                                            haloport_side to, haloport_type type,
                                                            int64_t count, const void* buffer,
                                                            haloport_channel** channel);
/// A channel from the neighbour on one side, likewise.
HALOPORT_C_API haloport_status haloport_channel_create_receive(const haloport_process_grid* processes,
                                                               int axis, haloport_side from,
                                                               haloport_type type, int64_t count,
                                                               void* buffer, haloport_channel** channel);
/// The elements, whose address never changes.
HALOPORT_C_API haloport_status haloport_channel_buffer(const haloport_channel* channel, void** buffer);
/// Starts a transfer. The buffer is the library's until that is over.
HALOPORT_C_API haloport_status haloport_channel_start(haloport_channel* channel);
/// Whether the transfer is over, without waiting.
HALOPORT_C_API haloport_status haloport_channel_test(haloport_channel* channel, int* done);
/// Waits until the transfer is over. Does nothing if none is in flight.
HALOPORT_C_API haloport_status haloport_channel_finish(haloport_channel* channel);
/// The rank at the other end; `HALOPORT_NO_RANK` beyond a wall.
HALOPORT_C_API haloport_status haloport_channel_peer(const haloport_channel* channel, int* rank);
/// The way to that rank.
HALOPORT_C_API haloport_status haloport_channel_route(const haloport_channel* channel, haloport_route* route);
/// Waits only while MPI is moving the caller's own buffer.
HALOPORT_C_API void haloport_channel_free(haloport_channel* channel);

#endif
