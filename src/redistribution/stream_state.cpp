#include "redistribution/stream_state.hpp"

#include "comm/comm_state.hpp"
#include "redistribution/agree_on_distribution.hpp"
#include "transport/wait.hpp"

#include <utility>

namespace haloport {

namespace detail {

namespace {

Capacities capacities_of(const StreamPlan& plan) {
  Capacities capacities;
  plan.raise(capacities);
  return capacities;
}

std::string layout_text(const Distribution& distribution) {
  const auto elements = [&](std::int64_t bytes) {
    return bytes / static_cast<std::int64_t>(distribution.element.size);
  };
  std::string text =
      concat(outline_text(distribution), ", offset ", elements(distribution.origin), ", strides");
  for (const DistributedAxis& axis : distribution.axes) text += concat(" ", elements(axis.stride));
  return text;
}

}  // namespace

ExpectedArray::ExpectedArray(const ArrayRef& array) : fingerprint_(array.fingerprint) {
  if (array.shape == nullptr) return;
  const Distribution distribution = array.describe(array.shape).distribution;
  text_ = layout_text(distribution);
  footprint_ = Footprint(distribution);
}

void ExpectedArray::check(const ArrayRef& given, std::string_view call, std::string_view role) const {
  if (given.fingerprint == fingerprint_) return;
  const std::string text = ExpectedArray(given).text_;
  fail(call, ": the ", role, " is ", text, ", but the plan was made for ",
       text == text_ ? "one with other ranks or ghosts" : text_,
       "; give one that is laid out like the plan's, or make another plan");
}

StreamState::StreamState(Comm comm, std::string call, StreamPlan plan)
    : comm_(std::move(comm)),
      call_(std::move(call)),
      counters_(diagnosis::ProfileCounters::of(call_)),
      plan_(std::move(plan)) {
  ports_.open(group_of(comm_), capacities_of(plan_), call_);
}

void StreamState::start(const StreamArrays& arrays) {
  if (abandoned_)
    fail(call_,
         ": a run was dropped or cancelled, and never finished; finish every run, or make a new plan on "
         "every rank");
  if (stream_) fail(call_, ": a run is still in flight; finish it first, or make a second plan");
  if (counters_ != nullptr) counters_->add_call();
  stream_.emplace(plan_, ports_, arrays, counters_);
}

bool StreamState::test() {
  if (!stream_->advance()) {
    stream_->missed(call_);
    return false;
  }
  stream_.reset();
  return true;
}

void StreamState::finish() {
  stream_->finish(call_);
  stream_.reset();
}

void run_once(const Comm& comm, const std::string& call, const StreamPlan& plan, const StreamArrays& arrays) {
  diagnosis::ProfileCounters* const counters = diagnosis::ProfileCounters::of(call);
  if (counters != nullptr) counters->add_call();
  Stream(plan, StreamStore::of(comm).ports(group_of(comm), capacities_of(plan), call), arrays, counters)
      .finish(call);
}

}  // namespace detail

PendingMove& PendingMove::operator=(PendingMove&& other) noexcept {
  PendingMove taken(std::move(other));
  std::swap(state_, taken.state_);
  return *this;
}

PendingMove::~PendingMove() { cancel(); }

void PendingMove::cancel() noexcept {
  if (state_) state_->abandon();
  state_.reset();
}

bool PendingMove::test() {
  if (state_ && state_->test()) state_.reset();
  return !state_;
}

void PendingMove::finish() {
  if (state_) state_->finish();
  state_.reset();
}

}  // namespace haloport
