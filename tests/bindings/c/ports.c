#include "check.h"

// Each port sends its rank and its number, and must hear those of its peer. Frees the ports.
static void greet(haloport_ports* ports, int rank, int expected_count) {
  int count, port, present;
  OK(haloport_ports_size(ports, &count));
  EXPECT(count == expected_count);
  void* buffer;
  for (port = 0; port < count; ++port) {
    OK(haloport_ports_buffer(ports, port, &buffer));
    ((int32_t*)buffer)[0] = rank;
    ((int32_t*)buffer)[1] = port;
    REFUSED(haloport_ports_send(ports, port, 4), "capacity is 3");
    OK(haloport_ports_send(ports, port, 2));
    OK(haloport_ports_present(ports, port, &present));
    EXPECT(!present);
  }
  for (int left = count; left > 0; --left) {
    int64_t received;
    haloport_wire peer;
    OK(haloport_ports_wait_any(ports, &port));
    OK(haloport_ports_test(ports, port, &present));
    OK(haloport_ports_receive(ports, port, &received, &buffer));
    OK(haloport_ports_peer(ports, port, &peer));
    EXPECT(present && received == 2 && ((int32_t*)buffer)[0] == peer.rank &&
           ((int32_t*)buffer)[1] == peer.port);
  }
  REFUSED(haloport_ports_buffer(ports, count, &buffer), "there is no port");
  haloport_ports_free(ports);
}

static void channels(const haloport_process_grid* processes, int rank, int size) {
  haloport_channel *up, *from_below;
  double got = 0;
  void* buffer;
  OK(haloport_channel_create_send(processes, 0, HALOPORT_HIGH, HALOPORT_FLOAT64, 1, NULL, &up));
  OK(haloport_channel_create_receive(processes, 0, HALOPORT_LOW, HALOPORT_FLOAT64, 1, &got, &from_below));
  OK(haloport_channel_buffer(up, &buffer));
  for (int round = 0; round < 8; ++round) {
    *(double*)buffer = 10 * round + rank;
    OK(haloport_channel_start(from_below));
    OK(haloport_channel_start(up));
    for (int done = 0; !done;) OK(haloport_channel_test(from_below, &done));
    OK(haloport_channel_finish(up));
    EXPECT(got == 10 * round + (rank + size - 1) % size);
  }
  haloport_channel_free(up);
  haloport_channel_free(from_below);
}

void test_ports(const haloport_comm* world) {
  const int rank = rank_in(world), size = size_of(world);
  haloport_ports* ports;
  haloport_wire wire;
  OK(haloport_ports_ring(world, HALOPORT_INT32, 3, &ports));
  OK(haloport_ports_peer(ports, 1, &wire));
  EXPECT(wire.rank == (rank + 1) % size && wire.port == 0);
  greet(ports, rank, 2);
  OK(haloport_ports_fan(world, HALOPORT_INT32, 3, size - 1, &ports));
  greet(ports, rank, rank == size - 1 ? size - 1 : 1);
  wire.rank = size - 1 - rank;
  OK(haloport_ports_create(world, HALOPORT_INT32, 3, 1, &wire, &ports));
  greet(ports, rank, 1);

  haloport_process_grid_spec spec = haloport_process_grid_spec_defaults();
  spec.axes = 2;
  spec.ranks[1] = spec.periodic[0] = 1;
  haloport_process_grid* processes;
  OK(haloport_process_grid_create(world, &spec, &processes));
  OK(haloport_ports_torus(processes, HALOPORT_INT32, 3, &ports));
  greet(ports, rank, 4);
  channels(processes, rank, size);
  haloport_process_grid_free(processes);
}
