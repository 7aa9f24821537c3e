#include "transport/mpi/mpi_edge.hpp"

#include "transport/mpi/calls.hpp"
#include "transport/mpi/lifetime.hpp"

#include <algorithm>
#include <utility>

namespace haloport::transport {

void MpiEdge::allocate(const Lanes& lanes) {
  const std::size_t alignment = std::max(lanes.alignment, detail::cache_line);
  std::size_t total = 0;
  for (const std::size_t capacity : lanes.capacities) {
    lanes_.push_back({.capacity = capacity});
    total += detail::round_up(capacity, alignment);
  }
  std::byte* next =
      memory_
          .emplace_back(lanes.allocate ? lanes.allocate(2 * total)
                                       : detail::allocate_bytes(2 * total, alignment, "a port's buffers"))
          .get();
  for (Lane& lane : lanes_) {
    lane.mine = next;
    lane.spare = next + total;
    next += detail::round_up(lane.capacity, alignment);
  }
}

void MpiEdge::post_receive(Lane& lane, std::span<std::byte> in) {
  if (closed_) refuse_after_finalize();
  if (lane.message >= 0) return;
  lane.incoming = in.empty() ? std::span(lane.spare, lane.capacity) : in;
  const ByteCount room(lane.incoming.size());
  check(MPI_Irecv(lane.incoming.data(), room.count(), room.type(), peer_, receive_tag_, comm_,
                  &lane.receiving));
  lane.message = posted_++;
}

void MpiEdge::expect(std::size_t lanes) {
  for (Lane& lane : std::span(lanes_).first(lanes)) post_receive(lane);
}

void MpiEdge::send(std::size_t lane, std::span<const std::byte> out, std::span<std::byte> in) {
  Lane& state = lanes_[lane];
  if (closed_) refuse_after_finalize();
  const ByteCount size(out.size());
  check(MPI_Isend(out.data(), size.count(), size.type(), peer_, send_tag_, comm_, &state.sending));
  ++sent_;
  post_receive(state, in);
}

// The send must have ended too: on many networks it moves only while this rank is inside MPI, and the peer
// would wait through all of our next computation.
bool MpiEdge::arrived(std::size_t lane) {
  Lane& state = lanes_[lane];
  if (closed_) refuse_after_finalize();
  if (state.receiving != MPI_REQUEST_NULL) {
    int done = 0;
    MPI_Status status;
    check(MPI_Test(&state.receiving, &done, &status));
    if (done == 0) return false;
    state.incoming = state.incoming.first(ByteCount(state.incoming.size()).received(status));
  }
  return state.sending == MPI_REQUEST_NULL || test_all({&state.sending, 1});
}

std::span<std::byte> MpiEdge::take(std::size_t lane) noexcept {
  Lane& state = lanes_[lane];
  std::swap(state.mine, state.spare);
  state.message = -1;
  return state.incoming;
}

void MpiEdge::close(Mailbox& mailbox) {
  if (std::exchange(closed_, true)) return;
  mailbox.post(peer_, {.subject = {.kind = Subject::Kind::closed, .id = send_tag_}, .count = sent_});
}

bool MpiEdge::drained(Mailbox& mailbox) {
  if (!peer_closed_) {
    const std::optional<ControlMessage> message =
        mailbox.take(peer_, {.kind = Subject::Kind::closed, .id = receive_tag_});
    if (!message) return false;
    peer_closed_ = true;
    discard_unread(message->count);
  }
  return quiet();
}

// A receive left posted would steal a later message on this tag, and a message left unread would pose as one.
void MpiEdge::discard_unread(std::int64_t peer_sent) {
  std::size_t largest = 0;
  for (Lane& lane : lanes_) {
    largest = std::max(largest, lane.capacity);
    if (lane.receiving != MPI_REQUEST_NULL && lane.message >= peer_sent) check(MPI_Cancel(&lane.receiving));
  }
  const ByteCount room(largest);
  for (; posted_ < peer_sent; ++posted_) {
    std::byte* const sink =
        memory_.emplace_back(detail::allocate_bytes(largest, 1, "an unread message")).get();
    check(MPI_Irecv(sink, room.count(), room.type(), peer_, receive_tag_, comm_,
                    &lanes_.emplace_back().receiving));
  }
}

bool MpiEdge::quiet() {
  return std::ranges::all_of(lanes_, [](Lane& lane) {
    return (lane.receiving == MPI_REQUEST_NULL || test_all({&lane.receiving, 1})) &&
           (lane.sending == MPI_REQUEST_NULL || test_all({&lane.sending, 1}));
  });
}

void MpiEdge::release_buffers() {
  if (quiet()) memory_.clear();
}

}  // namespace haloport::transport
