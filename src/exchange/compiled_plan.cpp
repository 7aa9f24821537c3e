#include "exchange/compiled_plan.hpp"

#include <algorithm>
#include <map>

namespace haloport::detail {

namespace {

std::int64_t cost_of(const CompiledPlan::Copies& copies) {
  std::int64_t total = 0;
  for (const auto& copy : copies) total += copy.copy_of({}).cost();
  return total;
}

// An edge that was sized for another plan may be too small, and then this one streams over its first lane.
Pieces pieces_over(const EdgeCache::Entry& entry, const PeerTransfers& peer, const ExchangePlan& plan) {
  Pieces pieces(peer, plan, entry.link);
  return fits_into(pieces.window, entry.lanes) ? pieces : Pieces(peer, entry.lanes.front());
}

// Whether a plan of one stage has to read all at its start, but finds too few lanes for that.
bool needs_scratch(const ExchangePlan& plan, const EdgeCache& edges) {
  return plan.send_ahead == all_bytes && plan.stages.size() == 1 &&
         std::ranges::any_of(plan.stages.front().peers, [&](const PeerTransfers& peer) {
           const Pieces pieces = pieces_over(edges.to(peer.rank), peer, plan);
           return pieces.count > pieces.window.size();
         });
}

}  // namespace

CompiledPlan::CompiledPlan(const ExchangePlan& given, const EdgeCache& edges, const Packer& its_packer,
                           std::string name)
    : packer(&its_packer),
      arrays(given.arrays),
      counters(diagnosis::ProfileCounters::of(name)),
      call(std::move(name)) {
  const auto detour = needs_scratch(given, edges) ? std::optional(through_scratch(given)) : std::nullopt;
  const ExchangePlan& plan = detour ? *detour : given;
  ordering = plan.ordering;
  buffered = plan.buffered;
  backwards = plan.backwards;
  for (const std::int64_t bytes : plan.scratch) arrays.push_back(own(static_cast<std::size_t>(bytes)));

  std::map<int, std::size_t> earlier_pieces;
  std::size_t largest = 0;
  bool streams = false;
  for (const Stage& stage : plan.stages) {
    forwards |= !earlier_pieces.empty() && !stage.peers.empty();
    CompiledStage& compiled = stages.emplace_back(compile(stage, plan));
    for (const PeerTransfers& transfers : stage.peers) {
      const EdgeCache::Entry& entry = edges.to(transfers.rank);
      Peer& peer = compiled.peers.emplace_back(compile(transfers, pieces_over(entry, transfers, plan)));
      peer.edge = entry.edge.get();
      peer.first_lane = earlier_pieces[peer.rank] % peer.window;
      earlier_pieces[peer.rank] += peer.pieces;
      compiled.pieces += peer.pieces;
      if (entry.link == Link::network) compiled.own_steps = 16;
      compiled.most_at_once = std::max(compiled.most_at_once, std::min(peer.pieces, peer.window));
      streams |= peer.pieces > peer.window;
      largest = std::max(largest, std::ranges::max(entry.lanes));
    }
  }
  forwards |= streams;
  // A device unpacks only when all has come, and a fixed order lets it use the same table again.
  takes_in_order = ordering == Ordering::by_peer ||
                   (packer->queue() != nullptr && ordering == Ordering::by_stage && !streams);
  for (auto [transfer, cell] : plan.fills) {
    transfer.from_array = arrays.size();
    arrays.push_back(own(cell.size(), cell));
    fills.push_back(std::move(compile_each({&transfer, 1}, all_bytes).front()));
  }
  if (plan.poisons) poison = own(largest, std::vector(largest, std::byte{0xFF}));
  if (packer->queue() != nullptr) packer->queue()->reserve(device_jobs_);
}

auto CompiledPlan::compile_each(std::span<const Transfer> transfers, std::int64_t limit,
                                Transfer (*with_buffer)(const Transfer&)) -> Copies {
  Copies copies;
  copies.reserve(transfers.size());
  for (const Transfer& given : transfers) {
    const Transfer transfer = with_buffer != nullptr ? with_buffer(given) : given;
    const Sliced& copy = copies.emplace_back(transfer, Slicer(transfer, limit), *packer);
    for (std::int64_t slice = 0; packer->queue() != nullptr && slice < copy.count(); ++slice)
      device_jobs_ += copy.copy_of(copy[slice]).on_device->jobs();
  }
  return copies;
}

auto CompiledPlan::compile(const Stage& stage, const ExchangePlan& plan) -> CompiledStage {
  CompiledStage compiled;
  compiled.peers.reserve(stage.peers.size());
  // Copies that fill idle time are short, so that no peer waits long for its next piece. Those of a device
  // take no time of the host's.
  compiled.while_sending =
      compile_each(stage.while_sending, ordering == Ordering::none && packer->queue() == nullptr
                                            ? std::max(cached_piece, plan.send_ahead / 2)
                                            : all_bytes);
  for (const Sliced& local : compiled.while_sending)
    compiled.local_slices += static_cast<std::size_t>(local.count());
  compiled.after_receiving = compile_each(stage.after_receiving, all_bytes);
  // Copies during a wait are free, but may cut long rows into a middle and two short ends. Fusing them has to
  // save more than a wait takes.
  constexpr std::int64_t cost_of_waiting = 16 * 1024;
  auto fused = compile_each(stage.fused, all_bytes);
  if (cost_of(compiled.while_sending) + cost_of(compiled.after_receiving) - cost_of(fused) >= cost_of_waiting)
    compiled.fused = std::move(fused);
  return compiled;
}

auto CompiledPlan::compile(const PeerTransfers& transfers, const Pieces& pieces) -> Peer {
  const auto into_buffer = [](const Transfer& send) { return packed(send); };
  const auto from_buffer = [](const Transfer& receive) { return unpacked(receive); };
  return {.pieces = pieces.count,
          .window = pieces.window.size(),
          .limit = pieces.limit,
          .one_mark = pieces.one_mark,
          .sends = compile_each(transfers.sends, pieces.limit.first, into_buffer),
          .receives = compile_each(transfers.receives, pieces.limit.first, from_buffer),
          .bytes_sent = total_bytes(transfers.sends),
          .bytes_received = total_bytes(transfers.receives),
          .rank = transfers.rank,
          .label = transfers.label};
}

std::span<std::byte> CompiledPlan::run_of(const Peer& peer, bool sending, SlicePosition& at) const noexcept {
  std::byte* first = nullptr;
  bool is_one_run = true;
  const auto extend = [&](const Sliced& each, const Slice& slice, std::int64_t offset) {
    std::byte* const start =
        sending ? arrays[each.from_array] + slice.from : arrays[each.to_array] + slice.to;
    if (offset == 0) first = start;
    is_one_run = is_one_run && each.copy_of(slice).is_one_run() && start == first + offset;
  };
  const std::int64_t bytes = next_piece(sending ? peer.sends : peer.receives, peer.limit, at, extend);
  return {first, is_one_run ? static_cast<std::size_t>(bytes) : 0};
}

std::byte* CompiledPlan::own(std::size_t bytes, std::span<const std::byte> first_bytes) {
  return owned.emplace_back(packer->allocate(bytes, first_bytes)).get();
}

void CompiledPlan::combine_by(Reduction reduction) {
  how = reduction;
  const auto change = [&](Copies& copies) {
    for (Sliced& each : copies) each.combine_by(reduction);
  };
  for (CompiledStage& stage : stages) {
    for (Peer& peer : stage.peers) change(peer.receives);
    change(stage.while_sending);
    change(stage.after_receiving);
  }
}

}  // namespace haloport::detail
