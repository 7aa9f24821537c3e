// The timeout of waits that happen inside MPI, where our own loop cannot look at the clock.
#pragma once

#include "transport/wait.hpp"

#include <chrono>

namespace haloport::transport {

/// While one lives and a timeout is set, a thread that never calls MPI watches the time.
class BlockingCall {
 public:
  explicit BlockingCall(Describe what) : what_(what) {
    if (timeout() > 0) enrol();
  }
  BlockingCall(const BlockingCall&) = delete;
  BlockingCall& operator=(const BlockingCall&) = delete;
  ~BlockingCall() {
    if (enrolled_) leave();
  }

 private:
  void enrol();
  void leave() noexcept;
  static void watch(int world_rank);

  Describe what_;
  std::chrono::steady_clock::time_point since_;
  bool enrolled_ = false;
};

}  // namespace haloport::transport
