// The collectives that combine numbers, and barriers.
#include "comm/comm_state.hpp"
#include "core/memory.hpp"

#include <algorithm>
#include <functional>

namespace haloport {

using namespace detail;

namespace detail {

struct PendingSumState {
  Comm comm;
  std::shared_ptr<std::byte> values;
  std::span<std::byte> out;
  std::unique_ptr<transport::Request> request;
  transport::Poll poll{};
};

void check_in_out(const ConstItems& in, const Items& out, const char* call) {
  if (in.bytes.size() != out.bytes.size()) refuse_lengths(call, in.count(), out.count());
  const std::byte* const a = in.bytes.data();
  const std::byte* const b = out.bytes.data();
  if (a != b && std::less()(a, b + in.bytes.size()) && std::less()(b, a + in.bytes.size())) {
    fail(call, ": the input and the output overlap in part; give the same data twice, or separate data");
  }
}

}  // namespace detail

void Comm::barrier() const {
  constexpr const char* call = "Comm::barrier";
  begin_collective(*this, call).two_levels(call).barrier(call);
}

void Comm::sleeping_barrier() const {
  constexpr const char* call = "Comm::sleeping_barrier";
  transport::Group& group = *begin_collective(*this, call).group;
  group.barrier(transport::Patience::sleepy, waiting_for_all(call, group));
}

void Comm::reduce_items(const ConstItems& in, const Items& out, const Operand& operand, Reduction how,
                        const char* call) const {
  check_in_out(in, out, call);
  begin_collective(*this, call, {.operand = operand, .count = in.count()})
      .two_levels(call)
      .all_reduce(in.bytes.data(), out.bytes, reducer_for(operand, how), call);
}

void Comm::scan_items(const ConstItems& in, const Items& out, const ElementType& number) const {
  constexpr const char* call = "Comm::exclusive_scan";
  check_in_out(in, out, call);
  transport::Group& group = *begin_collective(*this, call, {.operand = {number}, .count = in.count()}).group;
  const Reducer reducer = reducer_for({number}, Reduction::sum);
  if (in.bytes.data() != out.bytes.data()) std::ranges::copy(in.bytes, out.bytes.begin());
  group.exclusive_scan(out.bytes, reducer, waiting_for_all(call, group));
  if (group.rank() == 0) std::ranges::fill(out.bytes, std::byte{0});
}

PendingSum Comm::start_sum_items(const ConstItems& in, const Items& out, const ElementType& number) const {
  check_in_out(in, out, "Comm::start_sum");
  begin_collective(*this, "Comm::start_sum", {.operand = {number}, .count = in.count()});
  const std::shared_ptr<std::byte> values =
      allocate_bytes(in.bytes.size(), number.alignment, "Comm::start_sum");
  std::ranges::copy(in.bytes, values.get());
  auto request =
      group_of(*this).start_all_reduce(values, in.bytes.size(), reducer_for({number}, Reduction::sum));
  return Access::wrap<PendingSum>(
      std::make_unique<PendingSumState>(PendingSumState{*this, values, out.bytes, std::move(request)}));
}

PendingSum::PendingSum() noexcept = default;
PendingSum::PendingSum(PendingSum&& other) noexcept = default;
PendingSum& PendingSum::operator=(PendingSum&& other) noexcept = default;
PendingSum::~PendingSum() = default;

bool PendingSum::test() {
  if (state_ && !state_->request->done()) {
    state_->poll.missed(0, waiting_for_all("Comm::start_sum", group_of(state_->comm)));
    return false;
  }
  finish();
  return true;
}

void PendingSum::finish() {
  if (!state_) return;
  transport::wait_until([this] { return state_->request->done(); },
                        waiting_for_all("Comm::start_sum", group_of(state_->comm)));
  std::copy_n(state_->values.get(), state_->out.size(), state_->out.begin());
  state_ = nullptr;
}

}  // namespace haloport
