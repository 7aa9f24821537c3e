// One-off messages between two ranks.
#include "comm/comm_state.hpp"
#include "comm/pipe.hpp"
#include "comm/signed_message.hpp"
#include "core/checks.hpp"
#include "transport/fallback.hpp"

#include <climits>
#include <cstdio>
#include <exception>
#include <iostream>

namespace haloport {

using namespace detail;

namespace {

// Connects to both peers at once; otherwise each rank of a ring would wait for the next. A line of a process
// grid that has no communicator yet uses pipes between nodes too.
void open_pipes(CommState& comm, transport::Group& group, int to, int from, std::string_view call) {
  const auto on_node = [&](int peer) { return std::ranges::binary_search(group.node_ranks(), peer); };
  std::vector<transport::EdgeRequest> requests;
  for (const int peer : {to, from == to ? no_rank : from}) {
    if (peer == no_rank || comm.pipes.contains(peer) || !(comm.line || on_node(peer))) continue;
    requests.push_back({.peer = peer,
                        .id = comm.line ? static_cast<int>(comm.line->subgroup.id % INT_MAX) + 1 : 0,
                        .shared = pipe_lanes(),
                        .mpi = comm.line ? pipe_lanes() : transport::Lanes()});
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
    if (!shared && on_node(peer))
      transport::report_fallback(group.rank() < peer, concat(call, ": rank ", group.rank()), made.fallback);
    comm.pipes[peer] = shared || comm.line ? std::move(made.edges[i]) : nullptr;
  }
}

transport::MessageKind kind_of_messages(CommCall call) {
  using transport::MessageKind;
  return call == CommCall::transfer ? MessageKind::transfer
         : call == CommCall::shift  ? MessageKind::shift
                                    : MessageKind::collective;
}

transport::Edge* pipe_to(const CommState& comm, int peer) {
  const auto entry = comm.pipes.find(peer);
  return entry != comm.pipes.end() ? entry->second.get() : nullptr;
}

void check_received(std::size_t bytes, const Items& in, int from, int rank, CommCall call) {
  if (bytes == in.bytes.size()) return;
  fail(name_of(call), ": rank ", from, " sent ", bytes, " bytes, but rank ", rank, " expected ",
       in.bytes.size(), "; give the receiver as many elements as are sent");
}

// One direction of a transfer. A pipe carries both directions if they have the same peer.
struct Direction {
  std::optional<Pipe<CopyInto>> pipe;
  std::unique_ptr<SignedSend> send;  // on the heap: zeroing them would double a short transfer's time
  std::unique_ptr<SignedReceive> receive;

  [[nodiscard]] bool done() {
    return pipe ? pipe->advance() : send ? send->done() : !receive || receive->done();
  }
  [[nodiscard]] std::size_t received() const {
    return pipe ? pipe->received() : receive ? receive->head().bytes : 0;
  }
  // The peer's signature, or null if the peer sends nothing.
  [[nodiscard]] const Signature* theirs() const {
    return pipe ? &pipe->theirs() : receive ? &receive->head().signature : nullptr;
  }
};

}  // namespace

void detail::send_and_receive(CommState& comm, int to, const ConstItems& out, int from, const Items& in,
                              CommCall call) {
  const int rank = comm.rank();
  if (to == rank) {
    check_received(out.bytes.size(), in, from, rank, call);
    if (out.bytes.data() != in.bytes.data()) std::ranges::copy(out.bytes, in.bytes.begin());
    return;
  }
  transport::Group& group = comm.peer_group();
  open_pipes(comm, group, comm.in_peer_group(to), comm.in_peer_group(from), name_of(call));
  transport::Edge* const forward = pipe_to(comm, comm.in_peer_group(to));
  transport::Edge* const back = pipe_to(comm, comm.in_peer_group(from));
  const bool one_pipe = back != nullptr && back == forward;

  // In place, with separate directions, incoming data could overwrite data that is not yet sent.
  std::vector<std::byte> copy;
  std::span<const std::byte> bytes = out.bytes;
  if (bytes.data() == in.bytes.data() && to != no_rank && from != no_rank && !one_pipe) {
    copy.assign(bytes.begin(), bytes.end());
    bytes = copy;
  }

  const Signature signature(call, element_of(out));
  const transport::MessageKind kind = kind_of_messages(call);
  Direction sending;
  Direction receiving;
  if (back != nullptr)
    receiving.pipe.emplace(*back, signature, one_pipe ? bytes : bytes.first(0), CopyInto{in.bytes});
  if (back == nullptr && from != no_rank)
    receiving.receive = std::make_unique<SignedReceive>(group, from, kind, signature, in.bytes);
  if (forward != nullptr && !one_pipe) sending.pipe.emplace(*forward, signature, bytes, CopyInto{});
  if (forward == nullptr && to != no_rank)
    sending.send = std::make_unique<SignedSend>(group, to, kind, signature, bytes);

  bool received = false;
  const auto both_done = [&] {
    const bool sent = sending.done();
    received = receiving.done();
    return sent && received;
  };
  transport::wait_until(both_done, [&] {
    const transport::Edge* const edge = received ? forward : back;
    return transport::Wait{name_of(call), &group, comm.in_peer_group(received ? to : from),
                           concat(edge != nullptr ? edge->route() : Route::mpi,
                                  received ? "; to send to it" : "; to receive from it")};
  });
  for (const auto& [direction, peer] : {std::pair(&receiving, from), std::pair(&sending, to)}) {
    if (const Signature* const theirs = direction->theirs(); theirs != nullptr && *theirs != signature)
      fail(name_of(call), ": ", difference_text(*theirs, peer, signature, rank));
  }
  if (from != no_rank) check_received(receiving.received(), in, from, rank, call);
}

void Comm::transfer_items(int from, int to, const ConstItems& in, const Items& out) const {
  constexpr CommCall call = CommCall::transfer;
  check_rank(from, size(), name_of(call), "the sender");
  check_rank(to, size(), name_of(call), "the receiver");
  check_in_out(in, out, call);
  if (rank() == from || rank() == to)
    send_and_receive(*state_, rank() == from ? to : no_rank, in, rank() == to ? from : no_rank, out, call);
}

void Comm::pass_token_items(const Items& token, const Items& received,
                            const std::function<void()>& visit) const {
  constexpr CommCall call = CommCall::pass_token;
  begin_and_compare(*this, Signature(call, element_of(token), token.bytes.size()));
  const int before = (rank() + size() - 1) % size();
  if (rank() > 0) {
    send_and_receive(*state_, no_rank, token, before, received, call);
    std::ranges::copy(received.bytes, token.bytes.begin());
  }
  // Pass the token on even if `visit` throws, or the later ranks would hang.
  std::exception_ptr failure;
  try {
    visit();
  } catch (...) {
    failure = std::current_exception();
  }
  send_and_receive(*state_, (rank() + 1) % size(), token, no_rank, received, call);
  if (rank() == 0 && size() > 1) send_and_receive(*state_, no_rank, token, before, received, call);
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
