// Running an exchange.
#include "core/access.hpp"
#include "core/text.hpp"
#include "halo/halo_state.hpp"
#include "transport/wait.hpp"

#include <utility>

namespace haloport {

namespace detail {

void HaloState::bind(const FieldList& fields) {
  if (fields.size() != shapes_.size()) {
    fail(call_, ": given ", counted(static_cast<std::int64_t>(fields.size()), "field"),
         ", but the plan was made for ", shapes_.size(), "; give as many, in the same order");
  }
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    const FieldRef ref = fields[i];
    const FieldShape& shape = Access::state(*ref.field);
    if (shape.fingerprint != shapes_[i]->fingerprint) refuse_field(i, shape);
    storages_[i] = static_cast<std::byte*>(ref.data);
  }
}

void HaloState::run(std::span<const Copy> copies) const noexcept {
  for (const Copy& copy : copies) copy(storages_[copy.field()], storages_[copy.field()]);
}

void HaloState::begin(const FieldList& fields, bool blocking) {
  if (phase_ == Phase::in_flight) {
    fail(call_,
         ": an exchange is still in flight; finish it first, or make a second Halo to have two in flight");
  }
  bind(fields);
  if (phase_ == Phase::abandoned) courier_.receive_all({});
  phase_ = Phase::idle;
  courier_.send(storages_, blocking);
  run(early_);  // while the pieces travel
}

void HaloState::conclude() noexcept {
  run(late_);
  phase_ = Phase::idle;
}

void HaloState::exchange(const FieldList& fields) {
  begin(fields, true);
  finish();
}

void HaloState::start(const FieldList& fields) {
  begin(fields, false);
  phase_ = Phase::in_flight;
}

bool HaloState::test() {
  if (!courier_.receive(storages_)) {
    transport::idle_briefly();
    return false;
  }
  conclude();
  return true;
}

void HaloState::finish() {
  courier_.receive_all(storages_);
  conclude();
}

}  // namespace detail

using detail::Access;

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

LocalBox Halo::interior() const { return Access::state(*this).interior(); }

std::span<const LocalBox> Halo::rims() const { return Access::state(*this).rims(); }

std::vector<HaloPeer> Halo::peers() const { return Access::state(*this).courier().peers(); }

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
    : state_(std::move(other.state_)), in_flight_(std::exchange(other.in_flight_, false)) {}

PendingExchange& PendingExchange::operator=(PendingExchange&& other) noexcept {
  PendingExchange taken(std::move(other));
  std::swap(state_, taken.state_);
  std::swap(in_flight_, taken.in_flight_);
  return *this;
}

PendingExchange::~PendingExchange() {
  if (in_flight_) state_->abandon();
}

bool PendingExchange::test() {
  if (in_flight_) in_flight_ = !state_->test();
  return !in_flight_;
}

void PendingExchange::finish() {
  if (in_flight_) state_->finish();
  in_flight_ = false;
}

LocalBox PendingExchange::interior() const { return Access::state(*this).interior(); }

std::span<const LocalBox> PendingExchange::rims() const { return Access::state(*this).rims(); }

}  // namespace haloport
