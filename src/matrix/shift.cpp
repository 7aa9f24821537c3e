#include "comm/comm_state.hpp"
#include "core/checks.hpp"
#include "exchange/one_off.hpp"
#include "matrix/matrix_shape.hpp"
#include "matrix/shift_plan.hpp"
#include "redistribution/move_state.hpp"

#include <haloport/shift.hpp>

namespace haloport {

using namespace detail;

struct detail::CachedShift {
  std::int64_t distance = 0;
  std::size_t edges_version = 0;
  std::size_t stash_bytes = 0;
  Executor::PlanPointer plan;
};

namespace {

// Returns the distance, brought into the matrix.
std::int64_t agree_on_shift(Agreement& agreement, const MatrixShape& shape, int axis, std::int64_t distance) {
  const std::int64_t by = wrapped(distance, std::max<std::int64_t>(shape.along(axis).indices.extent(), 1));
  shape.agree(agreement, "the matrix");
  agreement.same("the distance comes to", by, "give every rank the same");
  return by;
}

}  // namespace

void detail::shift_once(const MatrixBase& matrix, void* data, int axis, std::int64_t distance) {
  const MatrixShape& shape = Access::state(matrix);
  OneOffCalls& calls = OneOffCalls::of(shape.processes.comm());
  const EdgeCache& edges = calls.executor().edges();
  Agreement agreement(group_of(shape.processes.comm()), axis == 0 ? "shift_rows" : "shift_columns");
  const std::int64_t by = agree_on_shift(agreement, shape, axis, distance);
  agreement.settle();
  std::shared_ptr<const CachedShift>& cached = shape.shifts[static_cast<std::size_t>(axis)];
  const bool stale = !cached || cached->distance != by || cached->edges_version != edges.version();
  if (agreement.first_rank_with(stale) < shape.processes.comm().size()) {
    ExchangePlan plan;
    std::size_t stash_bytes = 0;
    agreement.attempt([&] {
      // The stash is the work space of all one-off calls, so that no matrix keeps one of its own.
      plan = plan_shift(shape.distribution(), static_cast<std::size_t>(axis), by);
      stash_bytes = static_cast<std::size_t>(std::exchange(plan.scratch, {}).front());
      ++plan.arrays;
      calls.work_space(stash_bytes);
    });
    const Executor::PlanPointer compiled = calls.executor().prepare({&plan, 1}, agreement).front();
    cached = std::make_shared<CachedShift>(CachedShift{by, edges.version(), stash_bytes, compiled});
  }
  calls.run(cached->plan, std::array{static_cast<std::byte*>(data), calls.work_space(cached->stash_bytes)});
}

Shift::Shift(const MatrixBase& matrix, int axis, std::int64_t distance) {
  const MatrixShape& shape = Access::state(matrix);
  Agreement agreement(group_of(shape.processes.comm()), axis == 0 ? "Shift::rows" : "Shift::columns");
  const std::int64_t by = agree_on_shift(agreement, shape, axis, distance);
  ExchangePlan plan;
  agreement.attempt([&] { plan = plan_shift(shape.distribution(), static_cast<std::size_t>(axis), by); });
  state_ = std::make_shared<MoveState>(shape.processes.comm(), std::span(&plan, 1), agreement);
  state_->expected.emplace_back(array_ref(matrix, nullptr));
}

PendingMove Shift::start_matrix(const MatrixBase& matrix, void* data) {
  MoveState& state = Access::state(*this);
  state.expected.front().check(array_ref(matrix, data), state.call(), "matrix");
  state.start(std::array{static_cast<std::byte*>(data)});
  return Access::wrap<PendingMove>(state_);
}

}  // namespace haloport
