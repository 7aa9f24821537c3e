#include "exchange/one_off.hpp"

#include "comm/comm_state.hpp"

namespace haloport::detail {

namespace {

void run_once(Executor& executor, const Executor::PlanPointer& plan, Arrays arrays) {
  if (plan->counters != nullptr) plan->counters->add_call();
  executor.start(plan, arrays, Mode::blocking);
  executor.finish();
}

}  // namespace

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

void OneOffCalls::run(const Executor::PlanPointer& plan, Arrays arrays) const {
  run_once(*executor_, plan, arrays);
}

void OneOffCalls::run(const ExchangePlan& plan, Agreement& agreement, Arrays arrays,
                      PlanMemory memory) const {
  const auto executor =
      memory.has_devices() ? std::make_shared<Executor>(*group_, std::move(memory)) : executor_;
  run_once(*executor, executor->prepare({&plan, 1}, agreement).front(), arrays);
}

}  // namespace haloport::detail
