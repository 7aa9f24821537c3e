// Carries the pieces of a plan over one edge for each peer.
#pragma once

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
  Courier() = default;
  /// Opens the edges. `call` names the plan in messages. Collective.
  Courier(transport::Group& group, std::span<const Trade> trades, std::string call);

  /// Packs and sends every piece. With `unpack_early` it also unpacks what comes meanwhile, while the cache
  /// still holds the cells beside those ghosts.
  void send(Storages fields, bool unpack_early);
  /// Unpacks what has arrived, and tells whether that was all. With no fields it throws the pieces away.
  bool receive(Storages fields);
  /// Waits until `receive` is done.
  void receive_all(Storages fields);

  [[nodiscard]] std::vector<HaloPeer> peers() const;

 private:
  struct Peer {
    int rank = no_rank;
    std::unique_ptr<transport::Edge> edge;
    Pieces pieces;
    std::size_t taken = 0;  // lanes, in this round
  };

  static bool receive_from(Peer& peer, Storages fields, std::size_t lanes);
  [[nodiscard]] std::string waiting() const;

  std::string call_;
  std::vector<Peer> peers_;
  std::size_t most_lanes_ = 0;
  std::int64_t rounds_ = 0;
};

}  // namespace haloport::detail
