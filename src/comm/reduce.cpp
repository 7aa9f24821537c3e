// The collectives that combine numbers, and barriers.
#include "comm/check_numbers.hpp"
#include "comm/comm_state.hpp"
#include "core/memory.hpp"
#include "core/unwinding.hpp"

#include <algorithm>
#include <functional>

namespace haloport {

using namespace detail;

namespace detail {

struct PendingSumState {
  PendingSumState(Comm on, std::span<std::byte> result, const ElementType& number)
      : comm(std::move(on)),
        out(result),
        signature(CommCall::start_sum, {number}, result.size()),
        reducer(reducer_for({number}, Reduction::sum)) {}
  PendingSumState(const PendingSumState&) = delete;
  PendingSumState& operator=(const PendingSumState&) = delete;
  ~PendingSumState() {
    if (request && !unwinding.has_begun()) Access::pointer(comm)->sum_unfinished = true;
  }

  Comm comm;
  std::span<std::byte> out;
  Signature signature;
  Reducer reducer;
  std::shared_ptr<std::byte> values;            // and then the check numbers
  std::unique_ptr<transport::Request> request;  // null once it is finished or cancelled
  transport::Poll poll;
  Unwinding unwinding;
};

void check_in_out(const ConstItems& in, const Items& out, CommCall call) {
  if (in.bytes.size() != out.bytes.size()) refuse_lengths(name_of(call), in.count(), out.count());
  check_overlap(in, out, call);
}

void check_on_host(const ConstItems& data, CommCall call) {
  if (data.borrowed && !data.bytes.empty()) check_on_host(data.bytes.data(), name_of(call));
}

void check_overlap(const ConstItems& in, const Items& out, CommCall call) {
  const std::byte* const a = in.bytes.data();
  const std::byte* const b = out.bytes.data();
  check_on_host(in, call);
  if (a != b) check_on_host(out, call);
  if (a != b && !in.bytes.empty() && !out.bytes.empty() && std::less()(a, b + out.bytes.size()) &&
      std::less()(b, a + in.bytes.size())) {
    fail(name_of(call),
         ": the input and the output overlap in part; give the same data twice, or separate data");
  }
}

}  // namespace detail

void Comm::barrier() const {
  const Signature signature(CommCall::barrier);
  begin_collective(*this, signature).hierarchy(signature).barrier(signature);
}

void Comm::sleeping_barrier() const {
  const Signature signature(CommCall::sleeping_barrier);
  CommState& state = begin_collective(*this, signature);
  state.hierarchy(signature).compare(signature, transport::Patience::sleepy);
  state.group->barrier(transport::Patience::sleepy, waiting_for_all(signature.name(), *state.group));
}

void Comm::reduce_items(const ConstItems& in, const Items& out, const Operand& operand, Reduction how,
                        CommCall call) const {
  check_in_out(in, out, call);
  const Signature signature(call, operand, in.bytes.size());
  begin_collective(*this, signature)
      .hierarchy(signature)
      .all_reduce(in.bytes.data(), out.bytes, reducer_for(operand, how), signature);
}

void Comm::scan_items(const ConstItems& in, const Items& out, const ElementType& number) const {
  constexpr CommCall call = CommCall::exclusive_scan;
  check_in_out(in, out, call);
  const Signature signature(call, {number}, in.bytes.size());
  begin_collective(*this, signature)
      .hierarchy(signature)
      .exclusive_scan(in.bytes.data(), out.bytes, reducer_for({number}, Reduction::sum), signature);
  if (rank() == 0) std::ranges::fill(out.bytes, std::byte{0});
}

PendingSum Comm::start_sum_items(const ConstItems& in, const Items& out, const ElementType& number) const {
  constexpr CommCall call = CommCall::start_sum;
  check_in_out(in, out, call);
  auto sum = std::make_unique<PendingSumState>(*this, out.bytes, number);
  transport::Group& group = *begin_collective(*this, sum->signature).group;
  // A started sum cannot wait to compare signatures, but it copies its data anyway. Short ones are padded to
  // one length, since MPI may end the job over lengths that differ.
  constexpr std::size_t least_bytes = 192;
  const std::size_t bytes = std::max(in.bytes.size() + 2 * sum->reducer.size, least_bytes);
  sum->values = allocate_bytes(bytes, number.alignment, name_of(call));
  write_check_numbers(sum->reducer, std::ranges::copy(in.bytes, sum->values.get()).out);
  sum->request = group.start_all_reduce(sum->values, bytes, sum->reducer);
  return Access::wrap<PendingSum>(std::move(sum));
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
  const std::unique_ptr<PendingSumState> sum = std::move(state_);
  sum->request = nullptr;
  verify_check_numbers(sum->reducer, sum->values.get() + sum->out.size(), sum->comm.size(), sum->signature);
  std::copy_n(sum->values.get(), sum->out.size(), sum->out.begin());
}

void PendingSum::cancel() noexcept {
  if (state_) state_->request = nullptr;
  state_ = nullptr;
}

}  // namespace haloport
