// Operations that can be started, each with data of its own and a check of its result.
#pragma once

#include <haloport/haloport.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>

namespace haloport::test {

class Operation {
 public:
  virtual ~Operation() = default;
  /// Writes new data, which differs by `round`, and starts.
  virtual void start(int round) = 0;
  /// The same with the blocking call, which also checks.
  virtual void run(int round) = 0;
  virtual bool test() = 0;
  /// Finishes, and checks.
  virtual void finish() = 0;
};

using OperationPointer = std::unique_ptr<Operation>;

/// From rows to columns of a square, in the same storage order or in the other.
OperationPointer redistribution_of(const Comm& comm, std::int64_t side, Order order = Order::row_major);
OperationPointer shift_of(const Comm& comm, std::int64_t side, std::int64_t distance);
/// On a periodic grid. Unless the plan goes axis by axis on request, a start overwrites all that was sent.
OperationPointer exchange_on(const Grid& grid, std::int64_t ghosts, Corners corners);
OperationPointer accumulation_on(const Grid& grid, std::int64_t ghosts, Corners corners);

}  // namespace haloport::test
