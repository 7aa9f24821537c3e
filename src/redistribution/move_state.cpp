#include "redistribution/move_state.hpp"

#include "comm/comm_state.hpp"
#include "field/field_shape.hpp"
#include "redistribution/agree_on_distribution.hpp"

#include <utility>

namespace haloport {

namespace detail {

namespace {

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

std::string role_text(std::string_view role, std::optional<std::size_t> number) {
  return number ? concat(role, " ", *number) : std::string(role);
}

ExpectedArray::ExpectedArray(const ArrayRef& array)
    : fingerprint_(array.fingerprint), residence_(array.residence) {
  if (array.shape == nullptr) return;
  const LocalDescription own = array.describe(array.shape);
  text_ = layout_text(own.distribution);
  if (own.field != nullptr && !own.field->grid) text_ += concat(", on ", own.field->domain_text());
  footprint_ = Footprint(own.distribution);
}

void ExpectedArray::check(const ArrayRef& given, std::string_view call, std::string_view role,
                          std::optional<std::size_t> number) const {
  if (fits(given)) {
    if (given.residence != residence_)
      check_residence(given.residence, residence_, std::string(call), "the " + role_text(role, number));
    return;
  }
  const std::string text = ExpectedArray(given).text_;
  fail(call, ": the ", role_text(role, number), " is ", text, ", but the plan was made for ",
       text == text_ ? "one with other ranks or ghosts" : text_,
       "; give one that is laid out like the plan's, or make another plan");
}

MoveState::MoveState(Comm comm, std::span<const ExchangePlan> plans, Agreement& agreement, PlanMemory memory)
    : comm_(std::move(comm)),
      executor_(std::make_shared<Executor>(group_of(comm_), std::move(memory))),
      plans_(executor_->prepare(plans, agreement)) {}

void MoveState::start(Arrays arrays, Mode mode, bool backwards) {
  if (run == Run::abandoned) {
    fail(call(),
         ": a run was dropped or cancelled, and never finished; finish every run, or make a new plan on "
         "every rank");
  }
  if (run == Run::in_flight)
    fail(call(), ": a run is still in flight; finish it first, or make a second plan");
  const Executor::PlanPointer& plan = plans_[backwards ? 1 : 0];
  if (plan->counters != nullptr) plan->counters->add_call();
  executor_->start(plan, arrays, mode);
  run = Run::in_flight;
}

void stop_advancing(const PendingMove& pending) noexcept {
  if (const auto& state = Access::pointer(pending)) state->executor().withdraw();
}

}  // namespace detail

using Run = detail::MoveState::Run;

PendingMove& PendingMove::operator=(PendingMove&& other) noexcept {
  PendingMove taken(std::move(other));
  std::swap(state_, taken.state_);
  return *this;
}

PendingMove::~PendingMove() { cancel(); }

void PendingMove::cancel() noexcept {
  if (!state_) return;
  state_->executor().abandon();
  std::exchange(state_, nullptr)->run = Run::abandoned;
}

// Here and in `finish`, a run that throws is abandoned.
bool PendingMove::test() {
  if (!state_) return true;
  auto state = std::move(state_);
  state->run = Run::abandoned;
  const bool over = state->executor().advance();
  state->run = over ? Run::finished : Run::in_flight;
  if (!over) state_ = std::move(state);
  return over;
}

void PendingMove::finish() {
  if (!state_) return;
  const auto state = std::move(state_);
  state->run = Run::abandoned;
  state->executor().finish();
  state->run = Run::finished;
}

}  // namespace haloport
