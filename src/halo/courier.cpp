#include "halo/courier.hpp"

#include "comm/agreement.hpp"
#include "comm/edges.hpp"
#include "core/text.hpp"
#include "pack/thread_team.hpp"
#include "transport/wait.hpp"

#include <algorithm>

namespace haloport::detail {

namespace {

std::int64_t bytes_in(std::span<const Piece> pieces) {
  std::size_t total = 0;
  for (const Piece& piece : pieces) total += piece.bytes;
  return static_cast<std::int64_t>(total);
}

std::string bearing_text(const Index& bearing) {
  std::string text;
  for (int axis = 0; axis < bearing.size(); ++axis) {
    if (bearing[axis] == 0) continue;
    text += concat(text.empty() ? "" : " and ",
                   bearing[axis] == on_both_sides ? "both sides"
                   : bearing[axis] > 0            ? "high side"
                                                  : "low side",
                   " of axis ", axis);
  }
  return text;
}

}  // namespace

Courier::Courier(transport::Group& group, std::span<const PeerTransfers> trades, Flow flow, std::string call)
    : group_(&group),
      counters_(diagnosis::ProfileCounters::of(call)),
      call_(std::move(call)),
      sums_(flow == Flow::to_owners) {
  std::vector<transport::EdgeRequest> requests;
  for (const PeerTransfers& trade : trades) {
    requests.push_back({.peer = trade.rank,
                        .shared = cut_into_pieces(trade, Route::shared_memory).lanes(),
                        .mpi = cut_into_pieces(trade, Route::mpi).lanes()});
  }
  peers_.reserve(trades.size());
  Agreement(group, call_).settle();  // the peers have come this far, and will connect
  for (auto& edge : open_edges(group, requests, call_)) {
    const PeerTransfers& trade = trades[peers_.size()];
    Pieces pieces = cut_into_pieces(trade, edge->route());
    most_lanes_ = std::max(most_lanes_, pieces.sends.size());
    const bool large =
        pieces.sends.size() > 1 && bytes_in(pieces.sends) + bytes_in(pieces.receives) >= 4 * team_bytes;
    peers_.push_back({.rank = trade.rank,
                      .bearing = trade.bearing,
                      .edge = std::move(edge),
                      .pieces = std::move(pieces),
                      .large = large});
  }
}

void Courier::pack(const Peer& peer, std::size_t lane, Storages fields) noexcept {
  std::byte* const buffer = peer.edge->buffer(lane);
  for (const Copy& copy : peer.pieces.sends[lane].copies) copy(fields[copy.array()], buffer);
}

void Courier::unpack(const Piece& piece, const std::byte* buffer, Storages fields) noexcept {
  claim_first_lines({buffer, piece.bytes});
  for (const Copy& copy : piece.copies) copy(buffer, fields[copy.array()]);
}

void Courier::begin_round() {
  ++rounds_;
  aborted_peer_ = no_rank;
  for (Peer& peer : peers_) {
    peer.taken = 0;
    peer.by_team = peer.large && have_team();
    peer.edge->expect_all();
    if (counters_ != nullptr)
      counters_->add_bytes(peer.edge->route(), static_cast<std::size_t>(bytes_in(peer.pieces.sends)));
  }
}

void Courier::send(Storages fields) {
  begin_round();
  // Peers take turns, so that each has a piece to unpack soon.
  for (std::size_t lane = 0; lane < most_lanes_; ++lane) {
    for (Peer& peer : peers_) {
      const std::vector<Piece>& pieces = peer.pieces.sends;
      if (!peer.by_team && lane < pieces.size()) {
        pack(peer, lane, fields);
        peer.edge->send(lane, pieces[lane].bytes);
      } else if (lane == 0) {
        // Only the caller's thread may call MPI.
        parallel_for(pieces.size(), [&](std::size_t each) { pack(peer, each, fields); });
        for (std::size_t each = 0; each < pieces.size(); ++each) peer.edge->send(each, pieces[each].bytes);
      }
    }
  }
}

void Courier::send_nothing() {
  begin_round();
  for (Peer& peer : peers_) {
    for (std::size_t lane = 0; lane < peer.pieces.sends.size(); ++lane) peer.edge->send(lane, 0);
  }
}

bool Courier::receive_from(Peer& peer, Storages fields) {
  const std::vector<Piece>& pieces = peer.pieces.receives;
  const std::size_t lanes = pieces.size();
  const bool all_at_once = peer.by_team && !sums_;
  if (peer.taken == lanes) return true;
  for (; peer.taken < lanes; ++peer.taken) {
    if (!peer.edge->arrived(peer.taken)) return false;
    const std::span<const std::byte> buffer = peer.edge->take(peer.taken);
    if (buffer.size() != pieces[peer.taken].bytes) aborted_peer_ = peer.rank;
    if (!all_at_once && !fields.empty() && aborted_peer_ == no_rank)
      unpack(pieces[peer.taken], buffer.data(), fields);
  }
  if (all_at_once && !fields.empty() && aborted_peer_ == no_rank)
    parallel_for(lanes, [&](std::size_t lane) { unpack(pieces[lane], peer.edge->buffer(lane), fields); });
  return true;
}

bool Courier::receive(Storages fields) {
  bool all = true;
  for (Peer& peer : peers_) {
    all &= receive_from(peer, fields);
    if (sums_ && !all) break;
  }
  return all;
}

void Courier::receive_all(Storages fields) {
  const auto what = [&] { return waiting(); };
  if (counters_ == nullptr) return transport::wait_until([&] { return receive(fields); }, what);
  while (!receive(fields)) {
    const Peer& peer = first_late();
    const diagnosis::Timed timed(counters_, group_->world_rank_of(peer.rank));
    transport::wait_until([&] { return peer.edge->arrived(peer.taken); }, what);
  }
}

void Courier::missed() {
  const diagnosis::Timed timed(counters_,
                               counters_ != nullptr ? group_->world_rank_of(first_late().rank) : no_rank);
  poll_.missed(rounds_, [&] { return waiting(); });
}

const Courier::Peer& Courier::first_late() const {
  return *std::ranges::find_if(peers_,
                               [](const Peer& peer) { return peer.taken < peer.pieces.receives.size(); });
}

transport::Wait Courier::waiting() const {
  const Peer& peer = first_late();
  return {call_, group_, peer.rank,
          concat(bearing_text(peer.bearing), ", ",
                 transport::rounds_text(peer.edge->route(), rounds_, rounds_ - 1,
                                        sums_ ? "accumulation" : "exchange"))};
}

void Courier::poison(Storages fields, const std::byte* poison) const noexcept {
  for (const Peer& peer : peers_) {
    for (const Piece& piece : peer.pieces.receives) unpack(piece, poison, fields);
  }
}

std::size_t Courier::largest_piece() const noexcept {
  std::size_t largest = 0;
  for (const Peer& peer : peers_) {
    for (const Piece& piece : peer.pieces.receives) largest = std::max(largest, piece.bytes);
  }
  return largest;
}

void Courier::combine_by(Reduction how) {
  for (Peer& peer : peers_) {
    for (Piece& piece : peer.pieces.receives) {
      for (Copy& copy : piece.copies) copy.combine_by(how);
    }
  }
}

void Courier::add_peers(std::vector<HaloPeer>& all) const {
  for (const Peer& peer : peers_) {
    all.push_back({.rank = peer.rank,
                   .route = peer.edge->route(),
                   .bytes_sent = bytes_in(peer.pieces.sends),
                   .bytes_received = bytes_in(peer.pieces.receives)});
  }
}

}  // namespace haloport::detail
