// What a Redistribution and a Shift stand for: a plan, its executor, and the run in flight.
#pragma once

#include "exchange/executor.hpp"
#include "redistribution/distribution.hpp"

#include <haloport/redistribution.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace haloport::detail {

/// What a plan remembers of an array, to tell whether another is laid out the same.
class ExpectedArray {
 public:
  ExpectedArray() = default;
  explicit ExpectedArray(const ArrayRef& array);

  /// Throws unless `given` fits. `role` is "source", "target" or "matrix".
  void check(const ArrayRef& given, std::string_view call, std::string_view role) const;
  [[nodiscard]] const Footprint& footprint() const noexcept { return footprint_; }

 private:
  std::uint64_t fingerprint_ = 0;
  std::string text_ = "an empty one";
  Footprint footprint_;
  Residence residence_;
};

class MoveState {
 public:
  /// Settles the agreement under which the plan was made. Collective.
  MoveState(Comm comm, const ExchangePlan& plan, Agreement& agreement, PlanMemory memory = {});

  [[nodiscard]] const std::string& call() const noexcept { return plan_->call; }
  [[nodiscard]] Executor& executor() const noexcept { return *executor_; }

  /// Throws unless the last run was finished.
  void start(Arrays arrays);

  enum class Run { finished, in_flight, abandoned };
  Run run = Run::finished;
  ExpectedArray source;
  ExpectedArray target;

 private:
  Comm comm_;  // keeps the executor's group alive
  std::shared_ptr<Executor> executor_;
  Executor::PlanPointer plan_;
};

}  // namespace haloport::detail
