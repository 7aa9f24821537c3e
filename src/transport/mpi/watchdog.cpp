#include "transport/mpi/watchdog.hpp"

#include "core/text.hpp"
#include "transport/group.hpp"
#include "transport/mpi/alarm.hpp"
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

  void enrol(BlockingCall* call) {
    const std::lock_guard lock(mutex_);
    if (!thread_.joinable())
      thread_ = std::thread(&Watchdog::watch, this, rank_in(MPI_COMM_WORLD), size_of(MPI_COMM_WORLD));
    calls_.push_back(call);
  }

  void drop(BlockingCall* call) noexcept {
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
  // Counting ticks spares each call a look at the clock.
  static constexpr std::chrono::duration<double> tick{0.25};

  void watch(int rank, int size) {
    std::unique_lock lock(mutex_);
    while (!wake_.wait_for(lock, tick, [this] { return stopped_; })) {
      for (BlockingCall* call : calls_) look_at(*call, rank, size);
    }
  }

  // These ranks cannot hear each other, so the first two of a Comm speak: one may be the rank that is
  // missing. They end the job only after a rank that can ask the others has had time to.
  static void look_at(BlockingCall& call, int rank, int size) {
    const double waited = std::exchange(call.waited_, call.waited_ + tick.count());
    const bool ends_job = waited >= limits().end;
    if (!ends_job && waited < limits().warning) return;
    const Wait wait = call.what_();
    const bool speaks = (wait.group != nullptr ? wait.group->rank() : rank) < 2;
    const bool last = waited >= limits().end + (speaks ? longest_report(size)
                                                       : 2 * longest_report(size) + delay_of(rank, size));
    if (const int report = ends_job ? 2 : 1; (speaks || last) && call.reports_ < report) {
      call.reports_ = report;
      detail::say(detail::concat(
          diagnosis::headline(ends_job ? limits().end : limits().warning, ends_job), "\n",
          account_of(wait, rank, no_rank).line(),
          "\n  It is inside MPI, and cannot ask who is missing; with HALOPORT_CHECK=1 it can."));
    }
    if (!last) return;
    std::fflush(nullptr);
    std::_Exit(1);  // the launcher ends the other ranks
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::thread thread_;
  std::vector<BlockingCall*> calls_;
  bool stopped_ = false;
};

BlockingCall::BlockingCall(Describe what, Arrival arrival)
    : what_(what),
      watched_(std::isfinite(limits().end) ||
               (arrival == Arrival::in_doubt && std::isfinite(limits().warning))) {
  if (watched_) Watchdog::one().enrol(this);
}

BlockingCall::~BlockingCall() {
  if (watched_) Watchdog::one().drop(this);
}

void stop_watchdog() { Watchdog::one().stop(); }

}  // namespace haloport::transport
