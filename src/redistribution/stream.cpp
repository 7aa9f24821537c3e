#include "redistribution/stream.hpp"

#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "comm/edges.hpp"
#include "transport/memory_edge.hpp"
#include "transport/wait.hpp"

#include <algorithm>
#include <bit>

namespace haloport::detail {

namespace {

constexpr std::size_t stream_lanes = 2;

transport::Lanes lanes_of(std::size_t capacity) {
  return {.capacities = std::vector(stream_lanes, capacity), .alignment = cache_line};
}

}  // namespace

// Both ends of an edge have seen the same capacities, so both ask for it or neither.
void StreamPorts::open(transport::Group& group, const Capacities& capacities, const std::string& call) {
  group_ = &group;
  std::vector<transport::EdgeRequest> requests;
  Agreement agreement(group, call);
  for (const auto& [rank, capacity] : capacities) {
    const auto known = ports_.find(rank);
    if (known != ports_.end() && known->second.capacity >= capacity) continue;
    const transport::Lanes lanes = lanes_of(capacity);
    if (rank == group.rank()) {
      using transport::MemoryEdge;
      ports_[rank] = {std::make_unique<MemoryEdge>(transport::private_block(lanes), lanes,
                                                   MemoryEdge::End::both, Route::self),
                      capacity};
    } else {
      requests.push_back({.peer = rank, .shared = lanes, .mpi = lanes});
    }
  }
  if (agreement.first_rank_with(!requests.empty()) == group.size()) return;
  auto request = requests.begin();
  for (auto& edge : open_edges(group, requests, call)) {
    const int rank = request++->peer;
    ports_[rank] = {std::move(edge), capacities.at(rank)};
  }
}

StreamStore& StreamStore::of(const Comm& comm) {
  std::shared_ptr<StreamStore>& store = Access::state(comm).streams;
  if (!store) store = std::make_shared<StreamStore>();
  return *store;
}

StreamPorts& StreamStore::ports(transport::Group& group, Capacities capacities, const std::string& call) {
  for (auto& entry : capacities) entry.second = std::bit_ceil(entry.second);
  ports_.open(group, capacities, call);
  return ports_;
}

std::byte* StreamStore::work_space(std::size_t bytes) {
  if (bytes > work_bytes_) {
    work_ = allocate_bytes(bytes, cache_line, "work space");
    work_bytes_ = bytes;
  }
  return work_.get();
}

Stream::Stream(const StreamPlan& plan, StreamPorts& ports, const StreamArrays& arrays,
               diagnosis::ProfileCounters* counters)
    : plan_(&plan), ports_(&ports), arrays_(arrays), counters_(counters) {
  const diagnosis::Timed timed(counters_);
  pack();
}

// A port's lane is free once the step two before has been unpacked.
void Stream::pack() {
  for (; packed_ < std::min(plan_->steps.size(), unpacked_ + stream_lanes); ++packed_) {
    const StreamStep& step = plan_->steps[packed_];
    for (const StreamRound& round : step.rounds) {
      StreamPorts::Port& port = ports_->to(round.rank);
      const std::size_t lane = port.sent++ % stream_lanes;
      std::byte* const buffer = port.edge->buffer(lane);
      for (const Copy& copy : round.send.copies) copy(arrays_.sources[copy.array()], buffer);
      port.edge->send(lane, round.send.bytes);
      if (counters_ != nullptr) counters_->add_bytes(port.edge->route(), round.send.bytes);
    }
    for (const Copy& copy : step.saves) copy(arrays_.sources[copy.array()], arrays_.targets[copy.array()]);
  }
}

bool Stream::unpack() {
  for (const std::vector<StreamRound>& rounds = plan_->steps[unpacked_].rounds; round_ < rounds.size();
       ++round_) {
    StreamPorts::Port& port = ports_->to(rounds[round_].rank);
    if (!port.edge->arrived(port.taken % stream_lanes)) return false;
    const std::byte* const buffer = port.edge->take(port.taken++ % stream_lanes).data();
    for (const Copy& copy : rounds[round_].receive.copies) copy(buffer, arrays_.targets[copy.array()]);
    for (const TransposeCopy& turn : rounds[round_].turns) turn(buffer, arrays_.targets[0]);
  }
  round_ = 0;
  ++unpacked_;
  return true;
}

void Stream::copy_local(std::size_t until) noexcept {
  for (; copied_ < until; ++copied_) {
    const Copy& copy = plan_->local[copied_];
    copy(arrays_.sources[copy.array()], arrays_.targets[copy.array()]);
  }
}

bool Stream::advance() {
  const diagnosis::Timed timed(counters_);
  const std::size_t steps = plan_->steps.size();
  const std::size_t local = plan_->local.size();
  while (unpacked_ < steps) {
    if (unpack()) {
      pack();
      // Own cells lie beside those just moved, and their copies give the peers time.
      copy_local(local * unpacked_ / steps);
    } else if (copied_ < local) {
      copy_local(copied_ + 1);
    } else {
      return false;
    }
  }
  copy_local(local);
  return true;
}

transport::Wait Stream::waiting(std::string_view call) const {
  const StreamPorts::Port& port = ports_->to(late_rank());
  return {std::string(call), &ports_->group(), late_rank(),
          concat("step ", unpacked_ + 1, " of ", plan_->steps.size(), ", ",
                 transport::rounds_text(port.edge->route(), static_cast<std::int64_t>(port.sent),
                                        static_cast<std::int64_t>(port.taken), "piece"))};
}

void Stream::while_waiting(FunctionRef<void()> idle) const {
  const diagnosis::Timed timed(counters_);
  const diagnosis::Timed awaiting(
      counters_, counters_ != nullptr ? ports_->group().world_rank_of(late_rank()) : no_rank);
  idle();
}

void Stream::missed(std::string_view call) {
  while_waiting([&] { poll_.missed(static_cast<std::int64_t>(unpacked_), [&] { return waiting(call); }); });
}

// Each piece has a wait of its own, so that a long transfer is not taken for a hang.
void Stream::finish(std::string_view call) {
  while (!advance()) {
    const StreamPorts::Port& port = ports_->to(late_rank());
    while_waiting([&] {
      transport::wait_until([&] { return port.edge->arrived(port.taken % stream_lanes); },
                            [&] { return waiting(call); });
    });
  }
}

}  // namespace haloport::detail
