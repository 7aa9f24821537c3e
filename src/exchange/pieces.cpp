#include "exchange/pieces.hpp"

#include <haloport/internal/thresholds.hpp>

#include <algorithm>
#include <bit>
#include <functional>

namespace haloport::detail {

namespace {

// A message above MPI's eager limit waits for a handshake. Up to this many smaller ones are faster.
std::int64_t few_pieces(Link link) { return link == Link::mpi_on_node && HALOPORT_OPEN_MPI == 0 ? 8 : 4; }

// For a plan that sends all at once.
PieceLimit piece_limit(const ExchangePlan& plan, std::int64_t total, Link link) {
  constexpr std::int64_t kib = 1024;
  constexpr std::int64_t most_pieces = 32;
  // In shared memory both ends pack at the same time, so small pieces hide no wait. Each only adds the trip
  // of a cache line between the cores.
  if (link == Link::memory) return {std::max(128 * kib, total / most_pieces)};
  const std::int64_t eager = link == Link::network ? thresholds().network_eager : thresholds().node_eager;
  if (total <= few_pieces(link) * eager) return {eager};
  const std::int64_t piece =
      std::max(link == Link::network ? thresholds().network_piece : 512 * kib, total / most_pieces);
  return {plan.lends_arrays && link == Link::network ? std::min(eager, piece) : piece, piece};
}

struct Stream {
  PieceLimit limit;
  std::int64_t lanes = 2;  // one piece is packed while the other travels
};

Stream stream_of(const ExchangePlan& plan, std::int64_t total, Link link) {
  if (plan.ordering == Ordering::in_place) return {{all_bytes}};
  if (plan.send_ahead > 0) return {{std::max(cached_piece, plan.send_ahead / 2)}};
  constexpr std::int64_t least_piece = 4096;
  const Thresholds& given = thresholds();
  const std::int64_t share = given.buffers / 2 / plan.most_peers;  // a lane has two buffers
  const std::int64_t most = std::max(share / 2, least_piece);
  if (link == Link::memory) return {{std::min(cached_piece, most)}};
  // The first piece goes without a handshake, and carries the mark.
  const std::int64_t piece = std::min(given.network_piece, most);
  const std::int64_t first = std::min(piece, link == Link::network ? given.network_eager : cached_piece);
  const std::int64_t later = total <= few_pieces(link) * first ? first : piece;
  return {{plan.transposes ? later : first, later},
          std::max<std::int64_t>(std::min(given.network_window, share) / later, 2)};
}

// The bytes of each piece, in the direction in which it is larger.
Capacities piece_sizes(const PeerTransfers& peer, PieceLimit limit) {
  Capacities both{0};
  for (const std::vector<Transfer>* transfers : {&peer.sends, &peer.receives}) {
    std::vector<Slicer> slicers;
    for (const Transfer& transfer : *transfers) slicers.emplace_back(transfer, limit.first);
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

Capacities lanes_up_to(std::int64_t total, Link link) {
  const std::int64_t limit = piece_limit({}, total, link).later;
  const bool one_piece = total <= (link == Link::memory ? limit : piece_limit({}, 0, link).first);
  const std::int64_t pieces = std::max(total / limit + 3, link == Link::memory ? 0 : few_pieces(link) + 2);
  Capacities lanes(one_piece ? 1 : static_cast<std::size_t>(pieces),
                   static_cast<std::size_t>(std::min(limit, total)));
  return lanes;
}

Pieces::Pieces(const PeerTransfers& peer, const ExchangePlan& plan, Link link) {
  const bool streamed = plan.send_ahead != all_bytes;
  const std::int64_t total = std::max(total_bytes(peer.sends), total_bytes(peer.receives));
  const Stream stream = streamed ? stream_of(plan, total, link) : Stream{piece_limit(plan, total, link)};
  limit = stream.limit;
  one_mark = limit.later > limit.first;
  window = piece_sizes(peer, limit);
  count = window.size();
  if (!streamed) return;
  // The stages of a shift take turns on their lanes. Rounding up lets later plans use the same edge.
  const auto lanes = static_cast<std::size_t>(stream.lanes);
  const std::size_t largest = std::ranges::max(window);
  window =
      Capacities(plan.ordering == Ordering::in_place ? lanes : std::min(lanes, count),
                 std::max(largest, std::min(std::bit_ceil(largest), static_cast<std::size_t>(limit.later))));
}

Pieces::Pieces(const PeerTransfers& peer, std::size_t capacity)
    : limit{static_cast<std::int64_t>(capacity)}, count(piece_sizes(peer, limit).size()), window{capacity} {}

}  // namespace haloport::detail
