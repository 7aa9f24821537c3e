#include "exchange/pieces.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace haloport::detail {

namespace {

// One piece is packed while the other travels.
constexpr std::int64_t streaming_window = 2;

// For a plan that sends all at once.
std::int64_t piece_limit(std::int64_t total, Route route) {
  constexpr std::int64_t kib = 1024;
  constexpr std::int64_t most_pieces = 32;
  // In shared memory both ends pack at the same time, so small pieces hide no wait. Each only adds the trip
  // of a cache line between the cores.
  if (route != Route::mpi) return std::max(128 * kib, total / most_pieces);
  // A message above Open MPI's eager limit on a node waits for a handshake. A few smaller ones are faster.
  constexpr std::int64_t eager = 4000;
  return total <= 4 * eager ? eager : std::max(512 * kib, total / most_pieces);
}

// The bytes of each piece, in the direction in which it is larger.
Capacities piece_sizes(const PeerTransfers& peer, std::int64_t limit) {
  Capacities both{0};
  for (const std::vector<Transfer>* transfers : {&peer.sends, &peer.receives}) {
    std::vector<Slicer> slicers;
    for (const Transfer& transfer : *transfers) slicers.emplace_back(transfer, limit);
    Capacities sizes;
    for (SlicePosition at; at.transfer < slicers.size();)
      sizes.push_back(static_cast<std::size_t>(next_piece(slicers, limit, at, skip_slice)));
    enlarge(both, sizes);
  }
  return both;
}

}  // namespace

void enlarge(Capacities& lanes, const Capacities& other) {
  lanes.resize(std::max(lanes.size(), other.size()));
  for (std::size_t lane = 0; lane < other.size(); ++lane) lanes[lane] = std::max(lanes[lane], other[lane]);
}

bool fits_into(const Capacities& needed, const Capacities& lanes) {
  return needed.size() <= lanes.size() &&
         std::equal(needed.begin(), needed.end(), lanes.begin(), std::less_equal());
}

std::int64_t streamed_piece(const ExchangePlan& plan) {
  return plan.ordering == Ordering::in_place ? all_bytes
                                             : std::max(cached_piece, plan.send_ahead / streaming_window);
}

Pieces::Pieces(const PeerTransfers& peer, const ExchangePlan& plan, Route route) {
  const bool streamed = plan.send_ahead != all_bytes;
  limit = streamed ? streamed_piece(plan)
                   : piece_limit(std::max(total_bytes(peer.sends), total_bytes(peer.receives)), route);
  window = piece_sizes(peer, limit);
  count = window.size();
  // Rounding up lets later plans use the same edge.
  if (streamed) window = Capacities(streaming_window, std::bit_ceil(std::ranges::max(window)));
}

Pieces::Pieces(const PeerTransfers& peer, std::size_t capacity)
    : limit(static_cast<std::int64_t>(capacity)), count(piece_sizes(peer, limit).size()), window{capacity} {}

}  // namespace haloport::detail
