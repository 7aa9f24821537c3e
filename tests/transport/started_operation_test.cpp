#include "transport/started_operation.hpp"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

namespace haloport::transport {
namespace {

class Countdown final : public StartedOperation {
 public:
  void start(int steps) {
    left = steps;
    enlist();
  }

  int left = 0;  // not atomic, so that a race detector sees two threads in one operation

 private:
  Progress advance_in_background() noexcept override { return --left == 0 ? Progress::done : Progress::some; }
};

TEST(StartedOperation, StaysAliveUntilItIsDoneOrWithdrawn) {
  auto first = std::make_shared<Countdown>();
  const auto second = std::make_shared<Countdown>();
  first->start(3);
  second->start(9);
  const std::weak_ptr<Countdown> watched = std::exchange(first, nullptr);
  for (int round = 0; round < 3; ++round) {
    EXPECT_FALSE(watched.expired());
    EXPECT_TRUE(StartedOperation::advance_all());
  }
  EXPECT_TRUE(watched.expired());
  second->withdraw();
  EXPECT_FALSE(StartedOperation::advance_all());
  EXPECT_EQ(second->left, 6);
}

TEST(StartedOperation, BelongsToItsOwnerAloneOnceWithdrawn) {
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      const auto operation = std::make_shared<Countdown>();
      for (int round = 0; round < 3000; ++round) {
        operation->start(1 + round % 4);
        StartedOperation::advance_all();
        operation->withdraw();
        const int left = operation->left;
        StartedOperation::advance_all();
        ASSERT_EQ(operation->left, left);
      }
    });
  }
}

}  // namespace
}  // namespace haloport::transport
