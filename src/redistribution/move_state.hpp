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

/// "source", or "source 2".
std::string role_text(std::string_view role, std::optional<std::size_t> number);

/// What a plan remembers of an array, to tell whether another is laid out the same.
class ExpectedArray {
 public:
  ExpectedArray() = default;
  explicit ExpectedArray(const ArrayRef& array);

  [[nodiscard]] bool fits(const ArrayRef& given) const noexcept { return given.fingerprint == fingerprint_; }
  /// Throws unless `given` fits. `role` is "source", "target" or "matrix", and `number` its place in a list.
  void check(const ArrayRef& given, std::string_view call, std::string_view role,
             std::optional<std::size_t> number = {}) const;
  [[nodiscard]] const Footprint& footprint() const noexcept { return footprint_; }

 private:
  std::uint64_t fingerprint_ = 0;
  std::string text_ = "an empty one";
  Footprint footprint_;
  Residence residence_;
};

class MoveState {
 public:
  /// Settles the agreement under which the plans were made: one, or one and its reverse. Collective.
  MoveState(Comm comm, std::span<const ExchangePlan> plans, Agreement& agreement, PlanMemory memory = {});

  [[nodiscard]] const std::string& call() const noexcept { return plans_.front()->call; }
  [[nodiscard]] Executor& executor() const noexcept { return *executor_; }

  /// Throws unless the last run was finished.
  void start(Arrays arrays, Mode mode = Mode::background, bool backwards = false);

  enum class Run { finished, in_flight, abandoned };
  Run run = Run::finished;
  std::vector<ExpectedArray> expected;  ///< for each of the plan's arrays
  std::vector<std::byte*> addresses;    ///< room for those of a run

 private:
  Comm comm_;  // keeps the executor's group alive
  std::shared_ptr<Executor> executor_;
  std::vector<Executor::PlanPointer> plans_;
};

}  // namespace haloport::detail
