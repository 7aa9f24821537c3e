#include "comm/comm_state.hpp"
#include "core/checks.hpp"
#include "matrix/matrix_shape.hpp"
#include "matrix/shift_plan.hpp"
#include "redistribution/stream_state.hpp"

#include <haloport/shift.hpp>

namespace haloport {

using namespace detail;

namespace {

// Runs `plan` with the distance brought into the matrix, and throws on all ranks or on none.
void agree_on_shift(const MatrixShape& shape, int axis, std::int64_t distance, const std::string& call,
                    FunctionRef<void(std::int64_t)> plan) {
  const std::int64_t by = wrapped(distance, std::max<std::int64_t>(shape.along(axis).indices.extent(), 1));
  Agreement agreement(group_of(shape.processes.comm()), call);
  shape.agree(agreement, "the matrix");
  agreement.same("the distance comes to", by, "give every rank the same");
  agreement.attempt([&] { plan(by); });
  agreement.settle();
}

}  // namespace

void detail::shift_once(const MatrixBase& matrix, void* data, int axis, std::int64_t distance) {
  const std::string call = axis == 0 ? "shift_rows" : "shift_columns";
  const MatrixShape& shape = Access::state(matrix);
  const Comm& comm = shape.processes.comm();
  std::shared_ptr<const ShiftPlan>& plan = shape.shifts[static_cast<std::size_t>(axis)];
  std::byte* stash = nullptr;
  agree_on_shift(shape, axis, distance, call, [&](std::int64_t by) {
    if (!plan || plan->by != by) plan = std::make_shared<ShiftPlan>(shape.distribution(), axis, by);
    stash = StreamStore::of(comm).work_space(plan->stash_bytes);
  });
  run_once(comm, call, plan->stream, ShiftPlan::arrays(static_cast<std::byte*>(data), stash));
}

Shift::Shift(const MatrixBase& matrix, int axis, std::int64_t distance) {
  const std::string call = axis == 0 ? "Shift::rows" : "Shift::columns";
  const MatrixShape& shape = Access::state(matrix);
  StreamPlan stream;
  Bytes stash;
  agree_on_shift(shape, axis, distance, call, [&](std::int64_t by) {
    ShiftPlan plan(shape.distribution(), static_cast<std::size_t>(axis), by);
    stash = allocate_bytes(plan.stash_bytes, cache_line, "a Shift");
    stream = std::move(plan.stream);
  });
  state_ = std::make_shared<StreamState>(shape.processes.comm(), call, std::move(stream));
  state_->target = ExpectedArray(array_ref(matrix, nullptr));
  state_->work_space = std::move(stash);
}

PendingMove Shift::start_matrix(const MatrixBase& matrix, void* data) {
  StreamState& state = Access::state(*this);
  state.target.check(array_ref(matrix, data), state.call(), "matrix");
  state.start(ShiftPlan::arrays(static_cast<std::byte*>(data), state.work_space.get()));
  return Access::wrap<PendingMove>(state_);
}

}  // namespace haloport
