#include "exchange/edge_cache.hpp"

#include "comm/agreement.hpp"
#include "comm/edges.hpp"
#include "core/memory.hpp"
#include "exchange/device_edges.hpp"

#include <algorithm>
#include <numeric>

namespace haloport::detail {

namespace {

void enlarge_if_cheap(Capacities& lanes, const Capacities& wanted) {
  constexpr std::size_t always_cheap = std::size_t{64} << 10;
  const auto total = [](const Capacities& each) { return std::reduce(each.begin(), each.end()); };
  const bool cheap = total(wanted) <= total(lanes) + std::max(always_cheap, total(lanes) / 3);
  enlarge(lanes, cheap ? wanted : Capacities{always_cheap});
}

transport::Lanes marked_lanes(Capacities capacities) {
  // A large piece starts on a cache line, for vector loops. A small one shares the line of its header.
  const std::size_t alignment = capacities.front() >= 256 ? cache_line : 1;
  for (std::size_t& capacity : capacities) capacity = round_up(capacity, mark_unit) + mark_unit;
  return {std::move(capacities), alignment};
}

Link link_through_mpi(const transport::Group* group, int peer) {
  return group != nullptr && group->on_another_node(peer) ? Link::network : Link::mpi_on_node;
}

}  // namespace

void EdgeSizes::add(const ExchangePlan& plan) {
  for (const Stage& stage : plan.stages) {
    for (const PeerTransfers& peer : stage.peers) {
      enlarge(peers[peer.rank].shared, Pieces(peer, plan, Link::memory).window);
      enlarge(peers[peer.rank].mpi, Pieces(peer, plan, link_through_mpi(group, peer.rank)).window);
    }
  }
}

void EdgeSizes::add_if_cheap(const ExchangePlan& plan) {
  EdgeSizes wanted{group};
  wanted.add(plan);
  for (const auto& [rank, lanes] : wanted.peers) {
    enlarge_if_cheap(peers[rank].shared, lanes.shared);
    enlarge_if_cheap(peers[rank].mpi, lanes.mpi);
  }
}

void EdgeSizes::add_up_to(int peer, std::int64_t bytes) {
  enlarge(peers[peer].shared, lanes_up_to(bytes, Link::memory));
  enlarge(peers[peer].mpi, lanes_up_to(bytes, link_through_mpi(group, peer)));
}

// Both ends of an edge have seen the same sizes, so both ask for it or neither does.
void EdgeCache::open(transport::Group& group, const EdgeSizes& sizes, const PlanMemory& memory,
                     const std::string& call) {
  std::vector<transport::EdgeRequest> requests;
  for (const auto& [rank, needed] : sizes.peers) {
    const auto known = edges_.find(rank);
    if (known == edges_.end() || !fits_into(needed.on(known->second.edge->route()), known->second.lanes))
      requests.push_back(
          {.peer = rank, .shared = marked_lanes(needed.shared), .mpi = marked_lanes(needed.mpi)});
  }
  for (transport::EdgeRequest& request : requests) prepare_for_device(request, memory, group.rank());
  std::vector<std::unique_ptr<transport::Edge>> opened = open_edges(group, requests, call);
  if (memory.has_devices()) {
    Agreement agreement(group, call);
    agreement.attempt([&] {
      if (memory.packer.queue() != nullptr)
        naming_errors(call, [&] { adapt_to_device(opened, requests, memory, group, call); });
    });
    agreement.settle();
  }
  auto request = requests.begin();
  for (auto& edge : opened) {
    const int rank = request++->peer;
    const Capacities& lanes = sizes.peers.at(rank).on(edge->route());
    const Link link = edge->route() == Route::mpi ? link_through_mpi(&group, rank) : Link::memory;
    edges_[rank] = {std::move(edge), lanes, link};
    ++version_;
  }
}

}  // namespace haloport::detail
