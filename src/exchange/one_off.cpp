#include "exchange/one_off.hpp"

#include "comm/comm_state.hpp"

namespace haloport::detail {

OneOffCalls& OneOffCalls::of(const Comm& comm) {
  std::shared_ptr<OneOffCalls>& calls = Access::state(comm).one_off_calls;
  if (!calls) calls = std::make_shared<OneOffCalls>(group_of(comm));
  return *calls;
}

std::byte* OneOffCalls::work_space(std::size_t bytes) {
  if (bytes > work_bytes_) {
    work_ = allocate_bytes(bytes, cache_line, "work space");
    work_bytes_ = bytes;
  }
  return work_.get();
}

void OneOffCalls::run(const HostExecutor::PlanPointer& plan, Arrays arrays) const {
  if (plan->counters != nullptr) plan->counters->add_call();
  executor_->start(plan, arrays, Mode::blocking);
  executor_->finish();
}

}  // namespace haloport::detail
