#include "halo/courier.hpp"

#include "comm/edges.hpp"
#include "core/text.hpp"
#include "transport/wait.hpp"

#include <algorithm>

namespace haloport::detail {

Courier::Courier(transport::Group& group, std::span<const Trade> trades, std::string call)
    : call_(std::move(call)) {
  std::vector<transport::EdgeRequest> requests;
  for (const Trade& trade : trades) {
    requests.push_back({.peer = trade.rank,
                        .shared = cut_into_pieces(trade, Route::shared_memory).lanes(),
                        .mpi = cut_into_pieces(trade, Route::mpi).lanes()});
  }
  peers_.reserve(trades.size());
  for (auto& edge : open_edges(group, requests, call_)) {
    const Trade& trade = trades[peers_.size()];
    Pieces pieces = cut_into_pieces(trade, edge->route());
    most_lanes_ = std::max(most_lanes_, pieces.sends.size());
    peers_.push_back({.rank = trade.rank, .edge = std::move(edge), .pieces = std::move(pieces)});
  }
}

void Courier::send(Storages fields, bool unpack_early) {
  ++rounds_;
  for (Peer& peer : peers_) {
    peer.taken = 0;
    peer.edge->expect_all();
  }
  // Peers take turns, so that each has a piece to unpack soon.
  for (std::size_t lane = 0; lane < most_lanes_; ++lane) {
    for (Peer& peer : peers_) {
      if (lane >= peer.pieces.sends.size()) continue;
      const Piece& piece = peer.pieces.sends[lane];
      std::byte* const buffer = peer.edge->buffer(lane);
      for (const Copy& copy : piece.copies) copy(fields[copy.field()], buffer);
      peer.edge->send(lane, piece.bytes);
      if (unpack_early) receive_from(peer, fields, lane);
    }
  }
}

bool Courier::receive_from(Peer& peer, Storages fields, std::size_t lanes) {
  for (; peer.taken < lanes; ++peer.taken) {
    if (!peer.edge->arrived(peer.taken)) return false;
    const std::byte* const buffer = peer.edge->take(peer.taken).data();
    if (fields.empty()) continue;
    for (const Copy& copy : peer.pieces.receives[peer.taken].copies) copy(buffer, fields[copy.field()]);
  }
  return true;
}

bool Courier::receive(Storages fields) {
  bool all = true;
  for (Peer& peer : peers_) all &= receive_from(peer, fields, peer.pieces.receives.size());
  return all;
}

void Courier::receive_all(Storages fields) {
  transport::wait_until([&] { return receive(fields); }, [&] { return waiting(); });
}

std::string Courier::waiting() const {
  const auto late = [](const Peer& peer) { return peer.taken < peer.pieces.receives.size(); };
  const Peer& first = *std::ranges::find_if(peers_, late);
  const auto others = std::ranges::count_if(peers_, late) - 1;
  return concat(call_, " waits in exchange ", rounds_, " for rank ", first.rank, " (", first.edge->route(),
                ")", others > 0 ? concat(" and ", counted(others, "other rank")) : "");
}

std::vector<HaloPeer> Courier::peers() const {
  std::vector<HaloPeer> all;
  for (const Peer& peer : peers_) {
    HaloPeer& entry = all.emplace_back(HaloPeer{.rank = peer.rank, .route = peer.edge->route()});
    for (const Piece& piece : peer.pieces.sends) entry.bytes_sent += static_cast<std::int64_t>(piece.bytes);
    for (const Piece& piece : peer.pieces.receives)
      entry.bytes_received += static_cast<std::int64_t>(piece.bytes);
  }
  return all;
}

}  // namespace haloport::detail
