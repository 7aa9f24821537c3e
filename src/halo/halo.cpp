// Running an exchange.
#include "core/access.hpp"
#include "core/text.hpp"
#include "field/rules.hpp"
#include "halo/halo_state.hpp"

#include <algorithm>
#include <exception>
#include <utility>

namespace haloport {

namespace detail {

void refuse_null_field() { fail("Halo: a pointer in the list of fields is null; give a field in its place"); }

void HaloState::bind(const FieldList& fields) {
  if (in_flight_ != nullptr) {
    fail(call_,
         ": an exchange is still in flight; finish it first, or make a second Halo to have two in flight");
  }
  if (unfinished_) {
    unfinished_ = false;
    fail(call_,
         ": the exchange or accumulation before this one was never finished, so some of its values did not "
         "arrive; "
         "call finish on what start returns, or cancel to give them up");
  }
  if (fields.size() != shapes_.size()) {
    fail(call_, ": given ", counted(static_cast<std::int64_t>(fields.size()), "field"),
         ", but the plan was made for ", shapes_.size(), "; give as many, in the same order");
  }
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    const FieldRef ref = fields[i];
    const FieldShape& shape = Access::state(*ref.field);
    if (shape.fingerprint != shapes_[i]->fingerprint) refuse_field(i, shape);
    storages_[i] = static_cast<std::byte*>(ref.data);
    if (!given_.empty()) given_[i] = {*ref.field, ref.data};
  }
  if (counters_ != nullptr) counters_->add_call();
}

void HaloState::begin_exchange(Schedule& schedule, const FieldList& fields, bool blocking) {
  bind(fields);
  schedule.start(storages_, blocking);
  for (const auto& [copy, cell] : constants_) copy(cell.data(), storages_[copy.array()]);
}

void HaloState::conclude(const Schedule& schedule) {
  if (sums_ && &schedule == &*sums_) return;
  for (const WallCall& call : calls_) {
    const AnyField field = given_[call.field];  // the function may use this plan again
    wall_of(field.spec(), call.axis, call.side).call(field, call.box, call.axis, call.side);
  }
}

void HaloState::exchange(const FieldList& fields) {
  const diagnosis::Timed timed(counters_);
  Schedule& schedule = staged_ ? *staged_ : *split_;
  begin_exchange(schedule, fields, true);
  schedule.finish(storages_);
  conclude(schedule);
}

void HaloState::start(const FieldList& fields) {
  const diagnosis::Timed timed(counters_);
  begin_exchange(*split_, fields, false);
  in_flight_ = &*split_;
  exceptions_ = std::uncaught_exceptions();
}

void HaloState::start_accumulate(Reduction how, const FieldList& fields) {
  bind(fields);
  if (how == Reduction::sum && storages_ != distinct_) {
    for (std::size_t i = 0; i < storages_.size(); ++i) {
      if (shapes_[i]->layout.size > 0 && std::ranges::count(storages_, storages_[i]) > 1)
        fail(call_, ": field ", i,
             " is given twice, so its ghosts would be added twice; give each field once");
    }
    distinct_ = storages_;
  }
  if (!sums_ || how != how_) prepare_sums(how);
  const diagnosis::Timed timed(counters_);
  sums_->start(storages_, false);
  in_flight_ = &*sums_;
  exceptions_ = std::uncaught_exceptions();
}

// Here and in `finish`, a call that throws is over.
bool HaloState::test() {
  Schedule& schedule = *std::exchange(in_flight_, nullptr);
  if (const diagnosis::Timed timed(counters_); !schedule.test(storages_)) {
    schedule.missed();
    in_flight_ = &schedule;
    return false;
  }
  conclude(schedule);
  return true;
}

void HaloState::finish() {
  const diagnosis::Timed timed(counters_);
  Schedule& schedule = *std::exchange(in_flight_, nullptr);
  schedule.finish(storages_);
  conclude(schedule);
}

void HaloState::abandon() noexcept { std::exchange(in_flight_, nullptr)->abandon(); }

void HaloState::drop() noexcept {
  abandon();
  unfinished_ = std::uncaught_exceptions() <= exceptions_;
}

}  // namespace detail

using detail::Access;
using detail::Flow;

void Halo::open(const HaloSpec& spec, const detail::FieldList& fields) {
  state_ = std::make_shared<detail::HaloState>(spec, fields);
}

void Halo::exchange_list(const detail::FieldList& fields) { Access::state(*this).exchange(fields); }

PendingExchange Halo::start_list(const detail::FieldList& fields) {
  Access::state(*this).start(fields);
  auto pending = Access::wrap<PendingExchange>(state_);
  pending.in_flight_ = true;
  return pending;
}

PendingExchange Halo::start_accumulate_list(Reduction how, const detail::FieldList& fields) {
  Access::state(*this).start_accumulate(how, fields);
  auto pending = Access::wrap<PendingExchange>(state_);
  pending.in_flight_ = pending.accumulates_ = true;
  return pending;
}

LocalBox Halo::interior() const { return Access::state(*this).overlap(Flow::to_ghosts).interior; }

std::span<const LocalBox> Halo::rims() const { return Access::state(*this).overlap(Flow::to_ghosts).rims; }

std::vector<HaloPeer> Halo::peers() const { return Access::state(*this).peers(); }

std::string Halo::describe() const {
  std::string text =
      detail::concat(Access::state(*this).call(), ": ", detail::counted(std::ssize(peers()), "peer"), "\n");
  for (const HaloPeer& peer : peers()) {
    text += detail::concat("  rank ", peer.rank, " (", peer.route, "): sends ", peer.bytes_sent,
                           " bytes, receives ", peer.bytes_received, "\n");
  }
  return text;
}

PendingExchange::PendingExchange(PendingExchange&& other) noexcept
    : state_(std::move(other.state_)),
      in_flight_(std::exchange(other.in_flight_, false)),
      accumulates_(other.accumulates_) {}

PendingExchange& PendingExchange::operator=(PendingExchange&& other) noexcept {
  PendingExchange taken(std::move(other));
  std::swap(state_, taken.state_);
  std::swap(in_flight_, taken.in_flight_);
  accumulates_ = taken.accumulates_;
  return *this;
}

PendingExchange::~PendingExchange() {
  if (in_flight_) state_->drop();
}

void PendingExchange::cancel() noexcept {
  if (std::exchange(in_flight_, false)) state_->abandon();
}

bool PendingExchange::test() {
  if (std::exchange(in_flight_, false)) in_flight_ = !state_->test();
  return !in_flight_;
}

void PendingExchange::finish() {
  if (std::exchange(in_flight_, false)) state_->finish();
}

LocalBox PendingExchange::interior() const {
  return Access::state(*this).overlap(accumulates_ ? Flow::to_owners : Flow::to_ghosts).interior;
}

std::span<const LocalBox> PendingExchange::rims() const {
  return Access::state(*this).overlap(accumulates_ ? Flow::to_owners : Flow::to_ghosts).rims;
}

}  // namespace haloport
