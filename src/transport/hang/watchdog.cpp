#include "transport/hang/watchdog.hpp"

#include "core/text.hpp"
#include "transport/group.hpp"
#include "transport/hang/wait_timeout.hpp"
#include "transport/mpi/calls.hpp"

#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

namespace haloport::transport {

class Watchdog {
 public:
  static Watchdog& one() {
    static auto* const once = new Watchdog;  // its thread may run until the process is gone
    return *once;
  }

  void add(const BlockingCall* call) {
    const std::lock_guard lock(mutex_);
    if (!thread_.joinable() && !stopped_)
      thread_ = std::thread(&Watchdog::watch, this, rank_in(MPI_COMM_WORLD), size_of(MPI_COMM_WORLD));
    calls_.push_back(call);
  }

  void remove(const BlockingCall* call) noexcept {
    const std::lock_guard lock(mutex_);
    std::erase(calls_, call);
  }

  void stop() {
    std::unique_lock lock(mutex_);
    stopped_ = true;
    lock.unlock();
    wake_.notify_one();
    if (thread_.joinable()) thread_.join();
  }

 private:
  // These ranks cannot hear each other, so they take turns, after a rank in our own loop has had time to
  // report. A launcher takes a second to end a job, so the turns are long.
  void watch(int rank, int size) {
    const std::chrono::duration<double> limit(limits().end + longest_report(size) +
                                              10 * report_delay(rank, size));
    std::unique_lock lock(mutex_);
    while (!wake_.wait_for(lock, std::chrono::milliseconds(250), [this] { return stopped_; })) {
      if (calls_.empty() || std::chrono::steady_clock::now() - calls_.front()->since_ < limit) continue;
      detail::say_restated(detail::concat(diagnosis::headline(limits().end, true), "\n",
                                          wait_info_of(calls_.front()->what_(), rank, no_rank).line(),
                                          "\n  It is inside MPI, and cannot ask the other ranks."));
      std::fflush(nullptr);
      std::_Exit(1);  // the launcher ends the other ranks
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::thread thread_;
  std::vector<const BlockingCall*> calls_;  // the oldest first
  bool stopped_ = false;
};

BlockingCall::BlockingCall(Describe what) : what_(what), since_(std::chrono::steady_clock::now()) {
  if (std::isfinite(limits().end)) Watchdog::one().add(this);
}

BlockingCall::~BlockingCall() {
  if (std::isfinite(limits().end)) Watchdog::one().remove(this);
}

void stop_watchdog() { Watchdog::one().stop(); }

}  // namespace haloport::transport
