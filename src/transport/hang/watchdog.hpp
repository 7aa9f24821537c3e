// The reports of waits that happen inside MPI, where our own loop cannot look at the clock.
#pragma once

#include "transport/wait.hpp"

#include <atomic>

namespace haloport::transport {

/// Whether all ranks have just been seen on their way into a call.
enum class Arrival { certain, in_doubt };

/// While one lives, a thread that never calls MPI watches the time. Without a timeout that thread starts
/// only for a call in doubt, so that a program that makes none has none.
class BlockingCall {
 public:
  BlockingCall(Describe what, Arrival arrival);
  BlockingCall(const BlockingCall&) = delete;
  BlockingCall& operator=(const BlockingCall&) = delete;
  ~BlockingCall();

 private:
  friend class Watchdog;

  Describe what_;
  std::atomic<void*>* slot_ = nullptr;  // where the thread finds this call; null if it is not watched
  double waited_ = 0;                   // these belong to the thread
  bool warned_ = false;
};

/// Ends the thread, if it runs.
void stop_watchdog();

}  // namespace haloport::transport
