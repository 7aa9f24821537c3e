#include "particles/message_exchange.hpp"

#include "comm/comm_state.hpp"
#include "comm/edges.hpp"
#include "comm/sparse_exchange.hpp"

#include <haloport/internal/thresholds.hpp>

#include <bit>

namespace haloport::detail {

// Each bit has a word of its own, so that the maximum ORs them. That of ~signature gives the least signature.
unsigned news_of_all(const Comm& comm, unsigned news, std::uint64_t signature) {
  constexpr std::size_t bits = std::bit_width(unsigned{some_are_unmarked});
  std::array<std::uint64_t, bits + 2> most{};
  for (std::size_t bit = 0; bit < bits; ++bit) most[bit] = news & 1U << bit;
  most[bits] = signature;
  most[bits + 1] = ~signature;
  comm.max(most);
  for (std::size_t bit = 0; bit < bits; ++bit) news |= static_cast<unsigned>(most[bit]);
  return news | (most[bits] != ~most[bits + 1] ? some_failed : 0U);
}

MessageExchange::MessageExchange(const Comm& comm, const std::vector<int>& neighbours, std::string call)
    : comm_(comm), call_(std::move(call)), counters_(diagnosis::ProfileCounters::of(call_)) {
  static_cast<void>(slot_of(comm.rank()));
  for (const int rank : neighbours) static_cast<void>(slot_of(rank));
  connect(1);
}

// The slots from `first_slot` on get edges.
void MessageExchange::connect(std::size_t first_slot) {
  transport::Group& group = group_of(comm_);
  std::vector<transport::EdgeRequest> requests;
  for (std::size_t slot = first_slot; slot < peers_.size(); ++slot) {
    Peer& peer = peers_[slot];
    peer.first_piece = static_cast<std::size_t>(group.on_another_node(peer.rank) ? thresholds().network_eager
                                                                                 : thresholds().node_eager);
    requests.push_back({.peer = peer.rank, .shared = pipe_lanes(), .mpi = {{peer.first_piece}}});
  }
  for (auto& edge : open_edges(group, requests, call_)) peers_[first_slot++].edge = std::move(edge);
  neighbours_ = peers_.size() - 1;
  all_are_neighbours_ = comm_.all(std::ssize(peers_) == comm_.size());
  arrivals_.reserve(peers_.size());
}

void MessageExchange::begin_round() {
  for (; peers_.size() > neighbours_ + 1; peers_.pop_back()) slots_.erase(peers_.back().rank);
  for (Peer& peer : peers_) {
    peer.count = 0;
    peer.out = peer.in = {};
  }
}

void MessageExchange::trim() noexcept {
  for (Peer& peer : peers_) {
    peer.out_buffer.end_round();
    peer.in_buffer.end_round();
  }
}

std::size_t MessageExchange::slot_of(int rank) {
  if (const auto known = slots_.find(rank); known != slots_.end()) return known->second;
  peers_.push_back({rank});
  return slots_[rank] = peers_.size() - 1;
}

std::span<std::byte> MessageExchange::compose(std::size_t slot, std::size_t count, std::size_t bytes) {
  Peer& peer = peers_[slot];
  peer.out = peer.out_buffer.room(sizeof(Header) + bytes);
  peer.count = count;
  return peer.out.subspan(sizeof(Header));
}

auto MessageExchange::header_of(std::span<const std::byte> message) -> Header {
  Header header;
  if (!message.empty()) std::memcpy(static_cast<void*>(&header), message.data(), sizeof header);
  return header;
}

void MessageExchange::Receiver::operator()(std::size_t offset, std::span<const std::byte> piece) const {
  if (offset == 0) peer->in = peer->in_buffer.room(header_of(piece).bytes);
  std::memcpy(&peer->in[offset], piece.data(), piece.size());
}

void MessageExchange::send(Peer& peer) {
  if (counters_ != nullptr) counters_->add_bytes(peer.edge->route(), peer.out.size());
  peer.pieces_left = 2;
  if (peer.edge->route() != Route::mpi)
    return static_cast<void>(peer.pipe.emplace(*peer.edge, Signature(), peer.out, Receiver{&peer}).advance());
  peer.edge->send_in_place(0, peer.out.first(std::min(peer.out.size(), peer.first_piece)), {});
}

// Through MPI the first piece goes without a handshake. If either end has more, both rests then go in one
// piece.
bool MessageExchange::advance(Peer& peer) {
  if (peer.pipe) return peer.pipe->advance();
  while (peer.pieces_left > 0 && peer.edge->arrived(0)) {
    const std::span<const std::byte> piece = peer.edge->take(0);
    if (--peer.pieces_left == 0) break;
    Receiver{&peer}(0, piece);
    const std::span rest = peer.out.subspan(std::min(peer.out.size(), peer.first_piece));
    if (rest.empty() && piece.size() == peer.in.size()) peer.pieces_left = 0;
    if (peer.pieces_left > 0) peer.edge->send_in_place(0, rest, peer.in.subspan(piece.size()));
  }
  return peer.pieces_left == 0;
}

unsigned MessageExchange::swap_with_neighbours(std::uint64_t signature, unsigned news,
                                               const std::string& call) {
  ++rounds_;
  if (peers_.size() > neighbours_ + 1) news |= some_far;
  for (std::size_t slot = 0; slot < peers_.size(); ++slot) {
    Peer& peer = peers_[slot];
    if (peer.out.empty() || (news & some_failed) != 0) static_cast<void>(compose(slot, 0, 0));
    const Header header{signature, peer.count, peer.out.size(), news};
    std::memcpy(peer.out.data(), &header, sizeof header);
    if (peer.edge) send(peer);
  }
  peers_.front().in = peers_.front().out;

  const Peer* late = nullptr;
  const auto all_have_come = [&] {
    late = nullptr;
    for (std::size_t slot = neighbours_; slot > 0; --slot)
      late = advance(peers_[slot]) ? late : &peers_[slot];
    return late == nullptr;
  };
  transport::Group& group = group_of(comm_);
  const auto waiting = [&] {
    return transport::Wait{call, &group, late->rank,
                           transport::rounds_text(late->edge->route(), rounds_, rounds_ - 1, "round")};
  };
  if (!all_have_come()) {
    const diagnosis::Timed awaiting(counters_,
                                    counters_ != nullptr ? group.world_rank_of(late->rank) : no_rank);
    transport::wait_until(all_have_come, waiting);
  }
  for (std::size_t slot = 1; slot <= neighbours_; ++slot) {
    const Header header = header_of(peers_[slot].in);
    news |= static_cast<unsigned>(header.news) | (header.signature != signature ? some_failed : 0U);
  }
  if (all_are_neighbours_) return news;

  const auto look = [] {};
  const transport::WaitsOfCall waits(call, look);
  return news_of_all(comm_, news, signature);
}

void MessageExchange::send_far(bool befriends, const std::string& call) {
  std::vector<SparseMessage> sent;
  for (std::size_t slot = neighbours_ + 1; slot < peers_.size(); ++slot)
    sent.push_back({peers_[slot].rank, peers_[slot].out.size(), peers_[slot].out.data()});
  Agreement agreement(group_of(comm_), call);
  sparse_exchange(agreement, sent, [&](std::span<SparseMessage> coming) {
    for (SparseMessage& message : coming) {
      Peer& peer = peers_[slot_of(message.rank)];
      message.data = (peer.in = peer.in_buffer.room(message.bytes)).data();
    }
    arrivals_.reserve(peers_.size());
  });
  constexpr std::size_t most_neighbours = 64;
  if (befriends && comm_.all(peers_.size() <= most_neighbours + 1)) connect(neighbours_ + 1);
}

auto MessageExchange::arrivals() -> std::span<const Message> {
  arrivals_.clear();
  for (const Peer& peer : peers_) {
    if (const std::size_t count = header_of(peer.in).count; count > 0)
      arrivals_.push_back({peer.rank, count, peer.in.subspan(sizeof(Header))});
  }
  std::ranges::sort(arrivals_, {}, &Message::rank);
  return arrivals_;
}

std::size_t MessageExchange::buffer_bytes() const noexcept {
  std::size_t bytes = 0;
  for (const Peer& peer : peers_) bytes += peer.out_buffer.capacity() + peer.in_buffer.capacity();
  return bytes;
}

}  // namespace haloport::detail
