// What the one-off calls on a communicator share, so that only the first pays for edges and work space.
#pragma once

#include "core/memory.hpp"
#include "exchange/executor.hpp"

#include <haloport/comm.hpp>

#include <memory>

namespace haloport::detail {

class OneOffCalls {
 public:
  static OneOffCalls& of(const Comm& comm);

  explicit OneOffCalls(transport::Group& group)
      : group_(&group), executor_(std::make_shared<Executor>(group)) {}

  [[nodiscard]] Executor& executor() const noexcept { return *executor_; }
  /// At least this many bytes, valid until the next call.
  std::byte* work_space(std::size_t bytes);

  void run(const Executor::PlanPointer& plan, Arrays arrays) const;
  /// Calls `Executor::prepare` first. A call with devices has edges of its own. Collective.
  void run(const ExchangePlan& plan, Agreement& agreement, Arrays arrays, PlanMemory memory) const;

 private:
  transport::Group* group_;
  std::shared_ptr<Executor> executor_;
  Bytes work_;
  std::size_t work_bytes_ = 0;
};

}  // namespace haloport::detail
