// Checking a graph of wires, and opening its ports.
#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "comm/edges.hpp"
#include "comm/port_state.hpp"
#include "core/checks.hpp"
#include "core/hash.hpp"
#include "core/memory.hpp"
#include "transport/memory_edge.hpp"

#include <algorithm>
#include <limits>

namespace haloport::detail {

namespace {

constexpr std::int64_t most_port_bytes = std::int64_t{1} << 46;

void check_capacity(const ElementType& element, std::int64_t capacity) {
  const std::int64_t most = most_port_bytes / static_cast<std::int64_t>(element.size);
  if (capacity < 0 || capacity > most)
    fail("Ports: the capacity is ", capacity, "; give 0 to ", most, " elements");
  if (element.alignment > transport::max_alignment) {
    fail("Ports: the elements are aligned to ", element.alignment, " bytes; use a type aligned to at most ",
         transport::max_alignment);
  }
}

std::string end_text(int rank, std::int64_t port) { return concat("port ", port, " of rank ", rank); }

// If every wire leads back, the terms of all ranks cancel.
std::uint64_t imbalance(int rank, std::span<const Wire> wires) {
  std::uint64_t sum = 0;
  for (std::size_t port = 0; port < wires.size(); ++port) {
    if (wires[port].rank == no_rank) continue;
    const std::string here = end_text(rank, static_cast<std::int64_t>(port));
    const std::string there = end_text(wires[port].rank, wires[port].port);
    sum += hash_of(concat(here, " to ", there)) - hash_of(concat(there, " to ", here));
  }
  return sum;
}

// Gathers all wires, which only a graph that is known to be wrong pays for.
void refuse_one_way_wire(transport::Group& group, std::span<const Wire> wires, transport::Describe what) {
  std::uint64_t most = wires.size();
  group.all_reduce_words({&most, 1}, Reduction::max, what);
  constexpr int missing = std::numeric_limits<int>::min();
  std::vector<Wire> all(most * static_cast<std::size_t>(group.size()), Wire{.rank = missing});
  const auto wires_of = [&](int rank) {
    return std::span(all).subspan(static_cast<std::size_t>(rank) * most, most);
  };
  std::ranges::copy(wires, wires_of(group.rank()).begin());
  group.all_gather(std::as_writable_bytes(std::span(all)), what);

  for (int rank = 0; rank < group.size(); ++rank) {
    int port = -1;
    for (const Wire& wire : wires_of(rank)) {
      ++port;
      if (wire.rank < 0) continue;
      const auto far_port = static_cast<std::size_t>(wire.port);
      const Wire back = far_port < most ? wires_of(wire.rank)[far_port] : Wire{.rank = missing};
      if (back.rank == rank && back.port == port) continue;
      const std::string leads =
          back.rank == no_rank ? "leads to no rank" : concat("leads to ", end_text(back.rank, back.port));
      fail("Ports: ", end_text(rank, port), " leads to ", end_text(wire.rank, wire.port), ", which ",
           back.rank == missing ? "does not exist" : leads, "; every wire must lead back");
    }
  }
}

transport::Lanes lanes_for(const ElementType& element, std::int64_t capacity) {
  const std::size_t bytes = static_cast<std::size_t>(capacity) * element.size;
  // A large buffer starts on a cache line, for vector loops; a small one shares the line of its header.
  return {.capacities = {bytes}, .alignment = std::max(element.alignment, bytes >= 1024 ? cache_line : 1)};
}

void join_own_ports(int rank, const transport::Lanes& lanes,
                    std::vector<std::unique_ptr<PortState>>& states) {
  for (const auto& port : states) {
    if (port->peer.rank == no_rank)
      port->sink = allocate_bytes(lanes.capacities[0], lanes.alignment, "a port's buffer");
    if (port->peer.rank != rank || port->peer.port < port->number) continue;
    if (port->peer.port == port->number) {
      port->edge = transport::loop_edge(lanes);
      continue;
    }
    auto ends = transport::edge_to_self(lanes);
    port->edge = std::move(ends[0]);
    // A wire that does not lead back is refused later.
    if (const auto other = static_cast<std::size_t>(port->peer.port); other < states.size())
      states[other]->edge = std::move(ends[1]);
  }
}

}  // namespace

void open_ports(const Comm& comm, const ElementType& element, std::int64_t capacity,
                std::span<const Wire> wires, PortList ports) {
  transport::Group& group = group_of(comm);
  std::vector<std::unique_ptr<PortState>> states;
  std::vector<transport::EdgeRequest> requests;

  Agreement agreement(group, "Ports");
  agreement.same("the element is", element, "give every rank the same element type");
  agreement.same("the capacity is", capacity, "give every rank the same capacity");
  agreement.attempt([&] {
    check_capacity(element, capacity);
    const transport::Lanes lanes = lanes_for(element, capacity);
    for (const Wire& wire : wires) {
      const int number = static_cast<int>(states.size());
      states.push_back(std::make_unique<PortState>(PortState{.comm = comm,
                                                             .edge = {},
                                                             .sink = {},
                                                             .number = number,
                                                             .peer = wire,
                                                             .capacity = capacity,
                                                             .element_size = element.size}));
      if (wire.rank == no_rank) continue;
      check_rank(wire.rank, group.size(), concat("Ports: port ", number));
      if (wire.port < 0) fail("Ports: port ", number, " leads to port ", wire.port, "; ports count from 0");
      if (wire.rank != group.rank()) {
        requests.push_back({.peer = wire.rank,
                            .id = group.rank() < wire.rank ? number : wire.port,
                            .shared = lanes,
                            .mpi = lanes});
      }
    }
    join_own_ports(group.rank(), lanes, states);
  });
  agreement.settle();

  const auto waiting = [&] { return agreement.waiting(); };
  std::uint64_t sum = imbalance(group.rank(), wires);
  group.all_reduce_words({&sum, 1}, Reduction::sum, waiting);
  if (sum != 0) refuse_one_way_wire(group, wires, waiting);

  auto edges = open_edges(group, requests, "Ports");
  auto edge = edges.begin();
  for (std::size_t i = 0; i < states.size(); ++i) {
    if (wires[i].rank != no_rank && wires[i].rank != group.rank()) states[i]->edge = std::move(*edge++);
    Access::pointer(*ports[i]) = std::move(states[i]);
  }
}

std::vector<Wire> ring_wires(const Comm& comm) {
  return {{.rank = (comm.rank() + comm.size() - 1) % comm.size(), .port = 1},
          {.rank = (comm.rank() + 1) % comm.size(), .port = 0}};
}

std::vector<Wire> fan_wires(const Comm& comm, int root) {
  Agreement agreement(group_of(comm), "fan");
  agreement.same("the root is", root, "give every rank the same root");
  agreement.attempt([&] { check_rank(root, comm.size(), "fan", "root"); });
  agreement.settle();

  if (comm.rank() != root)
    return {{.rank = root, .port = comm.rank() < root ? comm.rank() : comm.rank() - 1}};
  std::vector<Wire> wires;
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (rank != root) wires.push_back({.rank = rank, .port = 0});
  }
  return wires;
}

}  // namespace haloport::detail
