#include "particles/ghost_exchange.hpp"

#include "comm/comm_state.hpp"
#include "core/settings.hpp"
#include "particles/positions.hpp"

namespace haloport::detail {

namespace {

constexpr std::int64_t signature_bytes = sizeof(std::uint64_t);

std::int64_t ghosts_between(const GhostLists::Peer& peer) {
  return std::max(peer.sent.size(), peer.received);
}

}  // namespace

const char* name_of(GhostCall call) {
  return call == GhostCall::exchange     ? "Particles::exchange"
         : call == GhostCall::accumulate ? "Particles::accumulate"
                                         : "Particles::exchange_positions";
}

void GhostLists::shift(const ParticleArray& positions, std::size_t axis) const noexcept {
  const auto width = static_cast<std::size_t>(positions.components);
  with_position_type(positions, [&]<class T>(T /*zero*/) {
    for (const auto& [first, count, by] : shifted) {
      for (std::size_t component = 0; component < width; ++component) {
        const double step = by[axis + component];
        T* const numbers =
            static_cast<T*>(positions.data) + static_cast<std::size_t>(first) * width + component;
        for (std::size_t i = 0; step != 0 && i < static_cast<std::size_t>(count) * width; i += width)
          numbers[i] = static_cast<T>(numbers[i] + step);
      }
    }
  });
}

bool GhostExchange::needs_edges(const GhostLists& lists, ParticleArrays arrays) {
  bytes_a_ghost_ = std::max(bytes_a_ghost_, static_cast<std::int64_t>(bytes_a_particle(arrays)));
  bool too_small = !executor_;
  for (const auto& [rank, peer] : lists.peers)
    too_small |= rank != comm_.rank() && signature_bytes + peer.sent.size() * bytes_a_ghost_ > room_[rank];
  std::int64_t spare = 0;
  for (const auto& [rank, peer] : lists_.peers)
    spare +=
        rank == comm_.rank() ? 0 : room_[rank] - 4 * (cached_piece + ghosts_between(peer) * bytes_a_ghost_);
  return underuse_.ends_round(spare > 0) || too_small;
}

void GhostExchange::use(GhostLists lists, bool opens_edges) {
  plans_.clear();
  if (opens_edges) {
    bytes_a_ghost_ = comm_.max(bytes_a_ghost_);
    std::map<int, std::int64_t> room;
    EdgeSizes sizes{&group_of(comm_)};
    for (const auto& [rank, peer] : lists.peers) {
      if (rank != comm_.rank())
        sizes.add_up_to(rank,
                        room[rank] = signature_bytes + (ghosts_between(peer) * 3 / 2 + 64) * bytes_a_ghost_);
    }
    auto executor = std::make_shared<Executor>(group_of(comm_));
    executor->open_edges(sizes, call_);
    executor_ = std::move(executor);
    room_ = std::move(room);
  }
  lists_ = std::move(lists);
  signatures_.resize(lists_.peers.size() + 1);
}

// Each message starts with its sender's signature, which lies in one more array.
ExchangePlan GhostExchange::plan_for(GhostCall call, ParticleArrays arrays) const {
  ExchangePlan plan{.arrays = arrays.size() + 1, .stages = {{}}, .lends_arrays = true};
  for (const auto& [rank, lists] : lists_.peers) {
    PeerTransfers peer{.rank = rank, .label = "ghost particles"};
    for (std::size_t number = 0; number < arrays.size(); ++number) {
      const auto size = static_cast<std::int64_t>(arrays[number].entry_bytes());
      const auto copy = [&, first = lists.first](std::int64_t count, const EntryList& listed) {
        return Transfer{number,
                        number,
                        size,
                        0,
                        first * size,
                        {{count, size, size}},
                        {arrays[number].number},
                        Traversal::in_order,
                        listed};
      };
      if (!lists.sent.empty())
        (rank == comm_.rank() ? plan.stages[0].while_sending : peer.sends)
            .push_back(copy(lists.sent.size(), lists.sent));
      if (rank != comm_.rank() && lists.received > 0) peer.receives.push_back(copy(lists.received, {}));
    }
    if (!peer.sends.empty() || !peer.receives.empty()) plan.stages[0].peers.push_back(std::move(peer));
  }
  if (call == GhostCall::accumulate) plan = reversed(std::move(plan));
  for (PeerTransfers& peer : plan.stages[0].peers) {
    const std::int64_t place = 1 + std::distance(lists_.peers.begin(), lists_.peers.find(peer.rank));
    const Transfer signature{arrays.size(), arrays.size(), signature_bytes, 0, place * signature_bytes};
    peer.sends.insert(peer.sends.begin(), signature);
    peer.receives.insert(peer.receives.begin(), signature);
  }
  plan.poisons = settings().poison && call != GhostCall::accumulate;
  return plan;
}

void GhostExchange::check_idle(const char* call) {
  if (in_flight_) fail(call, ": an exchange of ghosts is still in flight; finish it first");
  dropped_.check(call);
}

void GhostExchange::start(GhostCall call, ParticleArrays arrays, Mode mode) {
  const std::uint64_t signature = signature_of(name_of(call), arrays);
  auto plan = std::ranges::find(plans_, signature, [](const auto& entry) { return entry.first; });
  if (plan == plans_.end()) {
    bytes_a_ghost_ = std::max(bytes_a_ghost_, static_cast<std::int64_t>(bytes_a_particle(arrays)));
    plan = plans_.emplace(plan, signature,
                          executor_->compile(plan_for(call, arrays), concat(call_, "'s ghosts")));
  }
  addresses_.resize(arrays.size() + 1);
  std::ranges::transform(arrays, addresses_.begin(),
                         [](const ParticleArray& array) { return static_cast<std::byte*>(array.data); });
  addresses_.back() = reinterpret_cast<std::byte*>(signatures_.data());
  std::ranges::fill(signatures_, signature);
  to_shift_.assign(arrays.begin(), call == GhostCall::exchange_positions ? arrays.end() : arrays.begin());
  if (plan->second->counters != nullptr) plan->second->counters->add_call();
  executor_->start(plan->second, addresses_, mode,
                   call == GhostCall::accumulate ? std::optional(Reduction::sum) : std::nullopt);
  in_flight_ = true;
  dropped_.note_start();
}

void GhostExchange::complete() {
  for (std::size_t place = 0; const auto& entry : lists_.peers) {
    if (signatures_[++place] != signatures_.front())
      fail(call_, ": rank ", entry.first, " and rank ", comm_.rank(),
           " differ in a call on the ghosts, or in its arrays' types; make the same calls on every rank");
  }
  for (std::size_t axis = 0; axis < to_shift_.size(); ++axis) lists_.shift(to_shift_[axis], axis);
}

// Here and in `finish`, a call that throws is over.
bool GhostExchange::test() {
  in_flight_ = false;
  in_flight_ = !executor_->advance();
  if (!in_flight_) complete();
  return !in_flight_;
}

void GhostExchange::finish() {
  in_flight_ = false;
  executor_->finish();
  complete();
}

void GhostExchange::cancel() noexcept {
  in_flight_ = false;
  executor_->abandon();
}

void GhostExchange::drop() noexcept {
  cancel();
  dropped_.note_drop();
}

}  // namespace haloport::detail
