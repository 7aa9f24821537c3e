// HALOPORT_TIMEOUT for the few calls that block inside MPI, where our own loop cannot look at the clock.
#pragma once

#include "transport/wait.hpp"

#include <chrono>

namespace haloport::transport {

/// While one lives, a thread that never calls MPI watches the time. Without a timeout there is no thread.
class BlockingCall {
 public:
  explicit BlockingCall(Describe what);
  BlockingCall(const BlockingCall&) = delete;
  BlockingCall& operator=(const BlockingCall&) = delete;
  ~BlockingCall();

 private:
  friend class Watchdog;

  Describe what_;
  std::chrono::steady_clock::time_point since_;
};

/// Ends the thread, if it runs.
void stop_watchdog();

}  // namespace haloport::transport
