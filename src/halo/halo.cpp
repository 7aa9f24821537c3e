// Running an exchange.
#include "core/access.hpp"
#include "core/text.hpp"
#include "field/rules.hpp"
#include "halo/halo_state.hpp"

#include <algorithm>
#include <utility>

namespace haloport {

namespace detail {

void refuse_null_field() { fail("Halo: a pointer in the list of fields is null; give a field in its place"); }

void HaloState::bind(const FieldList& fields, bool combines) {
  if (combines != combines_) {
    fail(call_, combines
                    ? ": combine is for fields of IndexMap::shared; with ghosts, accumulate and then exchange"
                    : ": a shared index map has no ghosts to exchange or accumulate; use Halo::combine");
  }
  if (in_flight_) {
    fail(call_,
         ": an exchange is still in flight; finish it first, or make a second Halo to have two in flight");
  }
  dropped_.check(call_);
  if (fields.size() != shapes_.size()) {
    fail(call_, ": given ", counted(static_cast<std::int64_t>(fields.size()), "field"),
         ", but the plan was made for ", shapes_.size(), "; give as many, in the same order");
  }
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    const FieldRef ref = fields[i];
    const FieldShape& shape = Access::state(*ref.field);
    if (shape.fingerprint != shapes_[i]->fingerprint) refuse_field(i, shape);
    if (ref.field->residence() != residences_[i])
      check_residence(ref.field->residence(), residences_[i], call_, concat("field ", i));
    for (std::size_t array = 0; array < arrays_a_field_; ++array)
      storages_[i * arrays_a_field_ + array] = array_address(shape, ref.data, array);
    if (!given_.empty()) given_[i] = {*ref.field, ref.data};
  }
  if (blocking_->counters != nullptr) blocking_->counters->add_call();
}

void HaloState::call_walls() {
  for (const WallCall& call : calls_) {
    const AnyField field = given_[call.field];  // the function may use this plan again
    wall_of(field.spec(), call.axis, call.side).call(field, call.box, call.axis, call.side);
  }
}

void HaloState::exchange(const FieldList& fields) {
  bind(fields);
  executor_->start(blocking_, storages_, Mode::blocking);
  executor_->finish();
  call_walls();
}

void HaloState::start(const FieldList& fields) {
  bind(fields);
  executor_->start(started_, storages_, Mode::background);
  in_flight_ = Flow::to_ghosts;
  dropped_.note_start();
}

void HaloState::start_reduction(Reduction how, const FieldList& fields, bool combines) {
  bind(fields, combines);
  if (how == Reduction::sum && storages_ != distinct_) {
    for (std::size_t i = 0; i < shapes_.size(); ++i) {
      if (shapes_[i]->layout.size > 0 && std::ranges::count(storages_, storages_[i * arrays_a_field_]) > 1)
        fail(call_, ": field ", i, " is given twice, so its ", combines ? "entries" : "ghosts",
             " would be added twice; give each field once");
    }
    distinct_ = storages_;
  }
  if (how != how_) prepare_sums(how);
  executor_->start(sums_, storages_, Mode::background, how);
  in_flight_ = Flow::to_owners;
  dropped_.note_start();
}

// Here and in `finish`, a call that throws is over.
bool HaloState::test() {
  const std::optional<Flow> flow = std::exchange(in_flight_, std::nullopt);
  if (!executor_->advance()) {
    in_flight_ = flow;
    return false;
  }
  if (flow == Flow::to_ghosts) call_walls();
  return true;
}

void HaloState::finish() {
  const std::optional<Flow> flow = std::exchange(in_flight_, std::nullopt);
  executor_->finish();
  if (flow == Flow::to_ghosts) call_walls();
}

void HaloState::abandon() noexcept {
  in_flight_.reset();
  executor_->abandon();
}

void HaloState::drop() noexcept {
  abandon();
  dropped_.note_drop();
}

const Overlap& HaloState::overlap(Flow flow, std::string_view method) const {
  if (shapes_[0]->map) {
    fail(call_, ": ", method, " gives boxes, which an index map does not have; use Halo::",
         method == "interior" ? "interior_entries" : "rim_entries");
  }
  if (shapes_[0]->blocks.grid)
    fail(call_, ": the fields live on blocks; give ", method, " the number of a block");
  return flow == Flow::to_ghosts ? exchange_overlap_ : sum_overlap_;
}

const Overlap& HaloState::block_overlap(Flow flow, std::size_t block) const {
  if (!shapes_[0]->blocks.grid)
    fail(call_, ": the fields do not live on a BlockGrid; give no number of a block");
  if (block >= arrays_a_field_)
    fail(call_, ": there is no block ", static_cast<std::ptrdiff_t>(block), "; this rank has ",
         arrays_a_field_, ", counted from 0");
  std::call_once(has_overlap_, [&] {
    block_overlaps_ = {plan_block_overlap(traffic_, shapes_, Flow::to_ghosts),
                       plan_block_overlap(traffic_, shapes_, Flow::to_owners)};
  });
  return block_overlaps_[flow == Flow::to_ghosts ? 0 : 1][block];
}

const EntryOverlap& HaloState::entry_overlap(std::string_view method) const {
  const IndexMap& map = shapes_[0]->map;
  if (!map) fail(call_, ": ", method, " is for fields on an index map; use Halo::interior and Halo::rims");
  std::call_once(has_overlap_, [&] {
    entry_overlap_ = plan_entry_overlap(Access::state(map), map.comm().rank(), rings());
  });
  return entry_overlap_;
}

std::vector<HaloPeer> HaloState::peers() const {
  std::vector<HaloPeer> all;
  for (const auto& stage : blocking_->stages) {
    for (const auto& peer : stage.peers)
      all.push_back({peer.rank, peer.edge->route(), peer.bytes_sent, peer.bytes_received});
  }
  std::ranges::sort(all, {}, &HaloPeer::rank);
  return all;
}

void HaloState::set_stream(void* stream) {
  if (in_flight_) fail(call_, ": an exchange is still in flight; finish it before you change the stream");
  executor_->set_stream(stream, call_);
}

void stop_advancing(const PendingExchange& pending) noexcept {
  if (pending.in_flight_) pending.state_->executor().withdraw();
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
  Access::state(*this).start_reduction(how, fields, false);
  auto pending = Access::wrap<PendingExchange>(state_);
  pending.in_flight_ = pending.accumulates_ = true;
  return pending;
}

PendingExchange Halo::start_combine_list(Reduction how, const detail::FieldList& fields) {
  Access::state(*this).start_reduction(how, fields, true);
  auto pending = Access::wrap<PendingExchange>(state_);
  pending.in_flight_ = true;
  return pending;
}

void Halo::set_stream(void* stream) { Access::state(*this).set_stream(stream); }

LocalBox Halo::interior() const { return Access::state(*this).overlap(Flow::to_ghosts, "interior").interior; }

std::span<const LocalBox> Halo::rims() const {
  return Access::state(*this).overlap(Flow::to_ghosts, "rims").rims;
}

LocalBox Halo::interior(std::size_t block) const {
  return Access::state(*this).block_overlap(Flow::to_ghosts, block).interior;
}

std::span<const LocalBox> Halo::rims(std::size_t block) const {
  return Access::state(*this).block_overlap(Flow::to_ghosts, block).rims;
}

std::span<const std::int64_t> Halo::interior_entries() const {
  return Access::state(*this).entry_overlap("interior_entries").interior;
}

std::span<const std::int64_t> Halo::rim_entries() const {
  return Access::state(*this).entry_overlap("rim_entries").rim;
}

std::vector<HaloPeer> Halo::peers() const { return Access::state(*this).peers(); }

std::string Halo::describe() const {
  std::string text =
      detail::concat(Access::state(*this).call(), ": ", detail::counted(std::ssize(peers()), "peer"), "\n");
  for (const HaloPeer& peer : peers()) {
    const std::string medium = Access::state(*this).executor().edges().to(peer.rank).edge->medium();
    text += detail::concat("  rank ", peer.rank, " (", peer.route, medium.empty() ? "" : ", with ", medium,
                           "): sends ", peer.bytes_sent, " bytes, receives ", peer.bytes_received, "\n");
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
  return Access::state(*this).overlap(accumulates_ ? Flow::to_owners : Flow::to_ghosts, "interior").interior;
}

std::span<const LocalBox> PendingExchange::rims() const {
  return Access::state(*this).overlap(accumulates_ ? Flow::to_owners : Flow::to_ghosts, "rims").rims;
}

LocalBox PendingExchange::interior(std::size_t block) const {
  return Access::state(*this).block_overlap(accumulates_ ? Flow::to_owners : Flow::to_ghosts, block).interior;
}

std::span<const LocalBox> PendingExchange::rims(std::size_t block) const {
  return Access::state(*this).block_overlap(accumulates_ ? Flow::to_owners : Flow::to_ghosts, block).rims;
}

std::span<const std::int64_t> PendingExchange::interior_entries() const {
  return Access::state(*this).entry_overlap("interior_entries").interior;
}

std::span<const std::int64_t> PendingExchange::rim_entries() const {
  return Access::state(*this).entry_overlap("rim_entries").rim;
}

}  // namespace haloport
