#include "exchange/executor.hpp"

#include "core/memory.hpp"
#include "core/text.hpp"
#include "transport/runtime.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace haloport::detail {

namespace {

// By mark. A piece without one is empty, and comes from a rank that has given up.
constexpr std::array<std::string_view, mark_unit> operations{"",    "exchange", "sum",        "min",
                                                             "max", "run",      "reverse run"};

std::size_t mark_of(const CompiledPlan& plan, std::optional<Reduction> how) {
  if (plan.ordering == Ordering::none) return plan.backwards ? 6 : 5;
  return !how ? 1 : how == Reduction::sum ? 2 : how == Reduction::min ? 3 : 4;
}

// For an error of MPI's while it holds the caller's arrays, which unwinding would free.
[[noreturn, gnu::cold, gnu::noinline]] void end_job() {
  try {
    throw;
  } catch (const std::exception& error) {
    transport::abort_job(error.what(), 1);
  }
}

std::size_t marked(std::int64_t bytes, std::size_t mark) {
  return round_up(static_cast<std::size_t>(bytes), mark_unit) + mark;
}

template <class Copies>
SlicePosition start_of_piece(const Copies& transfers, PieceLimit limit, std::size_t piece) {
  SlicePosition at;
  for (; piece > 0; --piece) next_piece(transfers, limit, at, skip_slice);
  return at;
}

}  // namespace

auto Executor::prepare(std::span<const ExchangePlan> plans, Agreement& agreement, const ExchangePlan& later)
    -> std::vector<PlanPointer> {
  if (state_ != State::running) discard_run();  // while its edges are still there
  EdgeSizes sizes{group_};
  agreement.attempt([&] {
    for (const ExchangePlan& plan : plans) sizes.add(plan);
    sizes.add_if_cheap(later);
  });
  agreement.settle();
  edges_.open(*group_, sizes, memory_, agreement.call());
  std::vector<PlanPointer> compiled;
  agreement.attempt([&] {
    for (const ExchangePlan& plan : plans) compiled.push_back(compile(plan, agreement.call()));
  });
  agreement.settle();
  return compiled;
}

auto Executor::compile(const ExchangePlan& plan, const std::string& call) -> PlanPointer {
  if (memory_.packer.queue() == nullptr) return std::make_shared<Plan>(plan, edges_, memory_.packer, call);
  PlanPointer compiled;
  naming_errors(call, [&] { compiled = std::make_shared<Plan>(plan, edges_, memory_.packer, call); });
  std::size_t lanes = 0;
  for (const PlanStage& stage : compiled->stages) {
    for (const Peer& peer : stage.peers) lanes += peer.window;
  }
  packed_.reserve(lanes);
  return compiled;
}

void Executor::set_stream(void* stream, const std::string& call) {
  if (LaunchQueue* const queue = memory_.packer.queue())
    naming_errors(call, [&] { queue->set_stream(stream); });
}

template <class Step>
auto Executor::or_abandon(const Step& step) {
  const diagnosis::Timed timed(plan_->counters);
  try {
    return step();
  } catch (...) {
    if (mode_ == Mode::blocking && has_lent()) end_job();
    abandon();
    throw;
  }
}

void Executor::start(const PlanPointer& plan, Arrays arrays, Mode mode, std::optional<Reduction> how) {
  claim();
  if (state_ != State::running) discard_run();
  if (plan_ != plan) plan_ = plan;
  if (how && how != plan->how) plan->combine_by(*how);
  for (std::size_t array = 0; array < arrays.size(); ++array) plan->arrays[array] = arrays[array];
  opened_ = closed_ = taken_ = copied_ = 0;
  idle_copy_ = {};
  mark_ = mark_of(*plan, how);
  mode_ = mode;
  ++runs_;
  or_abandon([&] {
    open_stages();
    while (closed_ + 1 < plan->stages.size() && plan->stages[closed_].peers.empty())
      close(plan->stages[closed_]);
    plan->copy(plan->fills);
    if (mode != Mode::blocking && plan->poison != nullptr) poison();
    flush();
    if (failure_) std::rethrow_exception(failure_);
  });
  if (mode != Mode::blocking && plan->forwards) enlist();
}

// The pieces of an abandoned run come first on each edge.
void Executor::discard_run() {
  while (out_of_step_.empty() && !proceed()) wait_for_piece();
  if (!out_of_step_.empty()) fail(out_of_step_);
  failure_ = nullptr;
  state_ = State::running;
}

bool Executor::advance() {
  claim();
  return or_abandon([&] {
    const bool over = proceed();
    if (failure_) std::rethrow_exception(failure_);
    if (over) return true;
    const diagnosis::Timed awaiting(plan_->counters, awaited_rank());
    poll_.missed((runs_ << 32) + static_cast<std::int64_t>(taken_), [&] { return waiting(); });
    if (plan_->forwards) enlist();
    return false;
  });
}

void Executor::finish() {
  claim();
  or_abandon([&] {
    while (!proceed() && (!failure_ || has_lent())) wait_for_piece();
    if (failure_) std::rethrow_exception(failure_);
  });
}

void Executor::abandon() noexcept {
  claim();
  if (state_ == State::running) state_ = plan_->buffered ? State::relaying : State::given_up;
  if (memory_.packer.queue() != nullptr && state_ == State::given_up) {
    memory_.packer.queue()->clear();
    for (PackedPiece& piece : packed_) piece.bytes = 0;
  }
  if (plan_->forwards && advance_in_background() != transport::Progress::done) enlist();
}

transport::Progress Executor::advance_in_background() noexcept {
  const diagnosis::Timed timed(plan_->counters);
  const std::size_t before = taken_;
  try {
    open_stages();
    if (!proceed()) return taken_ != before ? transport::Progress::some : transport::Progress::none;
  } catch (...) {
    failure_ = std::current_exception();  // MPI has failed or ended, so no peer can be told
    state_ = State::given_up;
  }
  return transport::Progress::done;
}

// Tells whether the run is over. Each peer gets one piece in turn, so that none waits for another's.
bool Executor::proceed() {
  while (closed_ < plan_->stages.size()) {
    if (!packed_.empty()) flush();
    PlanStage& stage = plan_->stages[closed_];
    const std::size_t before = taken_;
    bool all = true;
    for (Peer& peer : stage.peers) {
      for (std::size_t step = 1; step < stage.own_steps && peer.rank == rank_; ++step) take_piece(peer);
      all &= take_piece(peer);
      if (!all && plan_->takes_in_order) break;
    }
    if (all) {
      close(stage);
    } else if (plan_->ordering == Ordering::none && copied_ < stage.local_slices &&
               state_ == State::running) {
      // The local copies keep pace with the pieces, whose elements lie beside theirs.
      copy_in_idle_time(stage, taken_ == before ? std::min(copied_ + stage.own_steps, stage.local_slices)
                                                : stage.local_slices * taken_ / stage.pieces);
    } else if (taken_ == before) {
      return false;
    }
  }
  flush();
  return true;
}

void Executor::open_stages() {
  // The stages of a shift share their edges. In other plans, peers can learn at once that this rank gave up.
  const std::size_t all = plan_->stages.size();
  const std::size_t ahead = plan_->ordering == Ordering::in_place ? 2 : state_ == State::given_up ? all : 1;
  while (opened_ < std::min(all, closed_ + ahead)) open(plan_->stages[opened_++]);
}

void Executor::open(PlanStage& stage) {
  for (Peer& peer : stage.peers) {
    peer.at = {.in_parallel = peer.pieces > 1 && peer.pieces <= peer.window && state_ == State::running &&
                              !peer.one_mark &&
                              memory_.packer.packs_in_parallel(peer.bytes_sent + peer.bytes_received)};
    if (peer.first_lane == 0)
      peer.edge->expect(peer.one_mark && can_lend() ? 1 : std::min(peer.pieces, peer.window));
    if (plan_->counters != nullptr)
      plan_->counters->add_bytes(peer.edge->route(), static_cast<std::size_t>(peer.bytes_sent));
  }
  for (std::size_t piece = 0; piece < stage.most_at_once; ++piece) {
    for (Peer& peer : stage.peers) {
      if (peer.at.sent != piece || piece == std::min(peer.pieces, peer.window)) continue;
      peer.at.in_parallel ? send_in_parallel(peer) : send_piece(peer);
    }
  }
  const bool later = plan_->ordering == Ordering::none || (mode_ == Mode::blocking && !stage.fused.empty());
  if (!later && state_ != State::given_up) plan_->copy(stage.while_sending);
}

void Executor::close(const PlanStage& stage) {
  ++closed_;
  const bool last = closed_ == plan_->stages.size();
  if (state_ == State::running || (state_ == State::relaying && !last)) {
    if (plan_->ordering == Ordering::none) copy_in_idle_time(stage, stage.local_slices);
    plan_->copy(mode_ == Mode::blocking && !stage.fused.empty() ? stage.fused : stage.after_receiving);
  }
  if (!last) open_stages();
}

void Executor::send_piece(Peer& peer) {
  if (peer.one_mark && peer.at.sent > 0 && state_ != State::given_up) return send_unmarked(peer);
  const std::size_t lane = peer.lane(peer.at.sent++);
  if (state_ == State::given_up) return hand_over(peer, lane, 0);
  hand_over(peer, lane, marked(plan_->pack(peer, peer.at.sends, peer.edge->buffer(lane)), mark_));
}

// MPI cannot give memory back at once, so only a run that cannot be cancelled lends it the caller's arrays.
bool Executor::can_lend() const noexcept {
  return mode_ == Mode::blocking && !transport::waits_are_interruptible();
}

bool Executor::has_lent() const noexcept {
  return closed_ < plan_->stages.size() &&
         std::ranges::any_of(plan_->stages[closed_].peers,
                             [](const Peer& peer) { return peer.at.taken < peer.at.borrowing; });
}

void Executor::send_unmarked(Peer& peer) {
  Peer::Cursor& at = peer.at;
  const std::size_t lane = peer.lane(at.sent++);
  if (at.sent == 2) next_piece(peer.receives, peer.limit, at.posted, skip_slice);
  SlicePosition sends = at.sends;
  std::span<std::byte> out = can_lend() ? plan_->run_of(peer, true, at.sends) : std::span<std::byte>();
  std::span<std::byte> in = can_lend() ? plan_->run_of(peer, false, at.posted) : std::span<std::byte>();
  if (!out.empty() || !in.empty()) at.borrowing = at.sent;
  if (out.empty()) {
    out = {peer.edge->buffer(lane),
           static_cast<std::size_t>(plan_->pack(peer, sends, peer.edge->buffer(lane)))};
    at.sends = sends;
  }
  // Until its mark is seen, the peer may be running in reverse, and sending as much as this rank does.
  if (at.taken == 0 && in.size() < out.size()) in = {};
  peer.edge->send_in_place(lane, out, in);
}

// A device has yet to pack the piece, and may still be reading the buffer.
void Executor::hand_over(Peer& peer, std::size_t lane, std::size_t bytes) {
  if (memory_.packer.queue() == nullptr) return peer.edge->send(lane, bytes);
  packed_.push_back({peer.edge, lane, bytes});
}

// The host waits for the device only if it has pieces to send. After a failure it sends them empty, so that
// the peers throw too.
void Executor::flush_device() {
  LaunchQueue& queue = *memory_.packer.queue();
  const bool worked = packed_.empty() || queue.try_wait();
  for (const PackedPiece& piece : packed_) piece.edge->send(piece.lane, worked ? piece.bytes : 0);
  packed_.clear();
  try {
    naming_errors(plan_->call, [&] { queue.flush(); });
  } catch (const Error&) {
    if (state_ == State::running) failure_ = std::current_exception();
    state_ = State::given_up;
  }
}

// Only the caller's thread may call MPI, so the threads pack all pieces before any is sent.
void Executor::send_in_parallel(Peer& peer) {
  parallel_for(peer.pieces, [&](std::size_t piece) {
    SlicePosition at = start_of_piece(peer.sends, peer.limit, piece);
    plan_->pack(peer, at, peer.edge->buffer(peer.lane(piece)));
  });
  for (; peer.at.sent < peer.pieces; ++peer.at.sent) {
    peer.edge->send(peer.lane(peer.at.sent),
                    marked(next_piece(peer.sends, peer.limit, peer.at.sends, skip_slice), mark_));
  }
}

// Takes a piece if it has arrived, and sends the next on its lane. Tells whether the peer is done.
bool Executor::take_piece(Peer& peer) {
  if (peer.at.taken == peer.pieces) return true;
  const std::size_t lane = peer.lane(peer.at.taken);
  if (!peer.edge->arrived(lane)) return false;
  const std::span<const std::byte> piece = peer.edge->take(lane);
  ++taken_;
  const bool done = ++peer.at.taken == peer.pieces;
  if (peer.one_mark && peer.at.taken > 1) {
    if (piece.empty() && peer.at.receives.transfer < peer.receives.size()) refuse_piece(peer, 0);
  } else if (piece.size() % mark_unit != mark_) {
    refuse_piece(peer, piece.size() % mark_unit);
  }
  // Two pieces of a sum may add to one element, so only one thread may unpack them.
  const bool in_parallel = peer.at.in_parallel && plan_->ordering != Ordering::by_peer;
  if (peer.one_mark && piece.data() != peer.edge->buffer(lane)) {
    next_piece(peer.receives, peer.limit, peer.at.receives, skip_slice);  // it came in place
  } else if (state_ != State::given_up && !in_parallel) {
    memory_.packer.prefetch(piece);
    plan_->unpack(peer, peer.at.receives, piece.data());
  } else if (state_ != State::given_up && done) {
    parallel_for(peer.pieces, [&](std::size_t each) {
      SlicePosition at = start_of_piece(peer.receives, peer.limit, each);
      plan_->unpack(peer, at, peer.edge->buffer(peer.lane(each)));
    });
  }
  if (peer.at.sent < peer.pieces) send_piece(peer);
  return done;
}

void Executor::copy_in_idle_time(const PlanStage& stage, std::size_t until) noexcept {
  for (; copied_ < until; ++copied_) {
    const auto& local = stage.while_sending[idle_copy_.transfer];
    plan_->copy(local, local[idle_copy_.slice]);
    if (++idle_copy_.slice == local.count()) idle_copy_ = {idle_copy_.transfer + 1, 0};
  }
}

// Rehearses the rest of the run with pieces of 0xFF, which so reach all that depends on a peer.
void Executor::poison() const noexcept {
  for (std::size_t number = closed_; number < plan_->stages.size(); ++number) {
    const PlanStage& stage = plan_->stages[number];
    if (number >= opened_) plan_->copy(stage.while_sending);
    for (const Peer& peer : stage.peers) {
      for (SlicePosition at; at.transfer < peer.receives.size();) plan_->unpack(peer, at, plan_->poison);
    }
    plan_->copy(stage.after_receiving);
  }
}

[[gnu::cold]] void Executor::refuse_piece(const Peer& peer, std::size_t mark) {
  if (mark == 0 && state_ == State::given_up) return;
  state_ = State::given_up;
  if (mark != 0) {
    std::array ends{std::pair(peer.rank, operations[mark]), std::pair(rank_, operations[mark_])};
    std::ranges::sort(ends);
    out_of_step_ = concat(plan_->call, ": the operation is ", ends[1].second, " on rank ", ends[1].first,
                          " but ", ends[0].second, " on rank ", ends[0].first,
                          "; make a new plan, and use it for the same calls on every rank");
  }
  failure_ = std::make_exception_ptr(Error(
      mark != 0 ? out_of_step_
                : concat(plan_->call, ": rank ", peer.rank,
                         " has given up this call before it had sent all of its data; finish what every "
                         "rank starts")));
}

// Each piece has a wait of its own, so that a long transfer is not taken for a hang.
void Executor::wait_for_piece() {
  const diagnosis::Timed awaiting(plan_->counters, awaited_rank());
  const auto any_has_arrived = [&] {
    for (const Peer& peer : plan_->stages[closed_].peers) {
      if (peer.at.taken == peer.pieces) continue;
      if (peer.edge->arrived(peer.lane(peer.at.taken))) return true;
      if (plan_->takes_in_order) break;
    }
    return false;
  };
  transport::wait_until(any_has_arrived, [&] { return waiting(); });
}

auto Executor::late_peer() const -> const Peer& {
  return *std::ranges::find_if(plan_->stages[closed_].peers,
                               [](const Peer& peer) { return peer.at.taken < peer.pieces; });
}

int Executor::awaited_rank() const {
  return plan_->counters != nullptr ? group_->world_rank_of(late_peer().rank) : no_rank;
}

transport::Wait Executor::waiting() const {
  const Peer& peer = late_peer();
  std::string detail = concat(peer.label, peer.label.empty() ? "" : ", ",
                              transport::rounds_text(peer.edge->route(), runs_, runs_ - 1, "exchange"));
  if (plan_->how) detail += concat("; this one is a ", operations[mark_]);
  if (plan_->forwards) {
    detail +=
        concat("; stage ", closed_ + 1, " of ", plan_->stages.size(), ", piece ", peer.at.taken + 1, " of ",
               peer.pieces,
               "; that rank sends on only inside Haloport's calls, not inside a blocking MPI call of the "
               "program's own");
  }
  return {plan_->call, group_, peer.rank, std::move(detail)};
}

}  // namespace haloport::detail
