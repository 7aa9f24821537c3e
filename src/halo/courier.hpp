// Carries the pieces of a plan over one edge for each peer.
#pragma once

#include "diagnosis/profile.hpp"
#include "halo/pieces.hpp"
#include "transport/edge.hpp"
#include "transport/group.hpp"

#include <haloport/halo.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace haloport::detail {

/// The storage of each field of a plan.
using Storages = std::span<std::byte* const>;

class Courier {
 public:
  /// One without peers.
  Courier() = default;
  /// Opens the edges. `call` names the plan in messages. Sums are unpacked in the order of the trades,
  /// whichever arrives first. Collective.
  Courier(transport::Group& group, std::span<const PeerTransfers> trades, Flow flow, std::string call);

  /// Packs and sends every piece.
  void send(Storages fields);
  /// Sends empty pieces instead, which tell the peers that this rank has given up.
  void send_nothing();
  /// Unpacks what has arrived, and tells whether that was all. With no fields it throws the pieces away.
  bool receive(Storages fields);
  /// Waits until `receive` is done.
  void receive_all(Storages fields);
  /// After a `receive` that failed, for a caller who polls.
  void missed();
  /// A peer that has sent nothing in this round, or `no_rank`.
  [[nodiscard]] int aborted_peer() const noexcept { return aborted_peer_; }

  /// Writes `poison` where the pieces of this round will go. It has `largest_piece()` bytes.
  void poison(Storages fields, const std::byte* poison) const noexcept;
  [[nodiscard]] std::size_t largest_piece() const noexcept;

  void combine_by(Reduction how);

  [[nodiscard]] bool alone() const noexcept { return peers_.empty(); }
  void add_peers(std::vector<HaloPeer>& all) const;

 private:
  struct Peer {
    int rank = no_rank;
    Index bearing;
    std::unique_ptr<transport::Edge> edge;
    Pieces pieces;
    bool large = false;     // enough for a team
    bool by_team = false;   // in this round
    std::size_t taken = 0;  // lanes, in this round
  };

  void begin_round();
  static void pack(const Peer& peer, std::size_t lane, Storages fields) noexcept;
  static void unpack(const Piece& piece, const std::byte* buffer, Storages fields) noexcept;
  bool receive_from(Peer& peer, Storages fields);
  [[nodiscard]] const Peer& first_late() const;
  [[nodiscard]] transport::Wait waiting() const;

  const transport::Group* group_ = nullptr;
  diagnosis::ProfileCounters* counters_ = nullptr;
  transport::Poll poll_;
  std::string call_;
  std::vector<Peer> peers_;
  bool sums_ = false;
  std::size_t most_lanes_ = 0;
  std::int64_t rounds_ = 0;
  int aborted_peer_ = no_rank;
};

}  // namespace haloport::detail
