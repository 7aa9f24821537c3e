// One-off messages between two ranks.
#include "comm/comm_state.hpp"
#include "comm/pipe.hpp"
#include "core/checks.hpp"
#include "transport/fallback.hpp"

#include <cstdio>
#include <exception>
#include <iostream>

namespace haloport {

using namespace detail;

namespace {

// Both at once, since in a ring each rank would otherwise wait for the next to finish with another.
void open_pipes(CommState& comm, int to, int from, std::string_view call) {
  transport::Group& group = *comm.group;
  std::vector<transport::EdgeRequest> requests;
  for (const int peer : {to, from == to ? no_rank : from}) {
    if (peer == no_rank || comm.pipes.contains(peer) || !std::ranges::binary_search(group.node_ranks(), peer))
      continue;
    requests.push_back({.peer = peer, .shared = pipe_lanes(), .mpi = {}});
  }
  if (requests.empty()) return;
  transport::Connections made = group.connect(requests, transport::Meeting::peers_only, [&] {
    return transport::Wait{
        std::string(call), &group, requests.front().peer,
        concat("to connect",
               requests.size() > 1 ? concat("; or for rank ", requests.back().peer, " of its Comm") : "")};
  });
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const int peer = requests[i].peer;
    const bool shared = made.edges[i]->route() == Route::shared_memory;
    if (!shared)
      transport::report_fallback(group.rank() < peer, concat(call, ": rank ", group.rank()), made.fallback);
    comm.pipes[peer] = shared ? std::move(made.edges[i]) : nullptr;
  }
}

transport::Edge* pipe_to(const CommState& comm, int peer) {
  const auto entry = comm.pipes.find(peer);
  return entry != comm.pipes.end() ? entry->second.get() : nullptr;
}

// One direction, or through a pipe both directions with one peer.
struct Leg {
  std::optional<Swap<CopyInto>> swap;
  std::unique_ptr<transport::Request> request;

  [[nodiscard]] bool done() { return swap ? swap->advance() : !request || request->done(); }
  [[nodiscard]] std::size_t received() const { return swap ? swap->received() : request->bytes(); }
};

}  // namespace

void detail::send_and_receive(CommState& comm, int to, std::span<const std::byte> out, int from,
                              std::span<std::byte> in, std::string_view call) {
  transport::Group& group = *comm.group;
  if (to == group.rank()) {
    if (out.data() != in.data()) std::ranges::copy(out, in.begin());
    return;
  }
  open_pipes(comm, to, from, call);
  transport::Edge* const forward = pipe_to(comm, to);
  transport::Edge* const back = pipe_to(comm, from);
  const bool one_pipe = back != nullptr && back == forward;

  // On two legs, what arrives could overwrite what has not left yet.
  std::vector<std::byte> copy;
  if (out.data() == in.data() && to != no_rank && from != no_rank && !one_pipe) {
    copy.assign(out.begin(), out.end());
    out = copy;
  }

  Leg sending;
  Leg receiving;
  if (back != nullptr)
    receiving.swap.emplace(*back, one_pipe ? out : std::span<const std::byte>(), CopyInto{in});
  if (back == nullptr && from != no_rank) receiving.request = group.start_receive(from, in);
  if (forward != nullptr && !one_pipe) sending.swap.emplace(*forward, out, CopyInto{});
  if (forward == nullptr && to != no_rank) sending.request = group.start_send(to, out);

  bool received = false;
  const auto both_done = [&] {
    const bool sent = sending.done();
    received = receiving.done();
    return sent && received;
  };
  transport::wait_until(both_done, [&] {
    const int peer = received ? to : from;
    return transport::Wait{std::string(call), &group, peer,
                           concat(pipe_to(comm, peer) != nullptr ? Route::shared_memory : Route::mpi,
                                  received ? "; to send to it" : "; to receive from it")};
  });
  if (from != no_rank && receiving.received() != in.size()) {
    fail(call, ": rank ", from, " sent ", receiving.received(), " bytes, but rank ", group.rank(),
         " expected ", in.size(), "; give both ranks as many elements");
  }
}

void Comm::transfer_items(int from, int to, const ConstItems& in, const Items& out) const {
  constexpr const char* call = "Comm::transfer";
  check_rank(from, size(), call, "the sender");
  check_rank(to, size(), call, "the receiver");
  check_in_out(in, out, call);
  if (rank() == from || rank() == to)
    send_and_receive(*state_, rank() == from ? to : no_rank, in.bytes, rank() == to ? from : no_rank,
                     out.bytes, call);
}

void Comm::pass_token_items(const Items& token, const Items& received,
                            const std::function<void()>& visit) const {
  constexpr const char* call = "Comm::pass_token";
  const int before = (rank() + size() - 1) % size();
  if (rank() > 0) {
    send_and_receive(*state_, no_rank, {}, before, received.bytes, call);
    std::ranges::copy(received.bytes, token.bytes.begin());
  }
  // The later ranks get their turn even if this one's visit throws.
  std::exception_ptr failure;
  try {
    visit();
  } catch (...) {
    failure = std::current_exception();
  }
  send_and_receive(*state_, (rank() + 1) % size(), token.bytes, no_rank, received.bytes, call);
  if (rank() == 0 && size() > 1) send_and_receive(*state_, no_rank, {}, before, received.bytes, call);
  if (failure) std::rethrow_exception(failure);
}

void Comm::in_turn(const std::function<void()>& work) const {
  std::exception_ptr failure;
  pass_token(char{}, [&](char& /*token*/) {
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    std::cout.flush();
    std::fflush(nullptr);
  });
  barrier();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace haloport
