#include "transport/hang/watchdog.hpp"

#include "core/text.hpp"
#include "transport/group.hpp"
#include "transport/hang/wait_timeout.hpp"
#include "transport/mpi/calls.hpp"

#include <array>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

namespace haloport::transport {

class Watchdog {
 public:
  using Slot = std::atomic<void*>;

  static Watchdog& one() {
    static auto* const once = new Watchdog;  // its thread may run until the process is gone
    return *once;
  }

  // A slot costs a short collective far less than a lock would. A call that finds none free goes unwatched.
  Slot* enrol(BlockingCall* call) {
    if (!started_.load(std::memory_order_acquire)) start();
    for (Slot& slot : slots_) {
      if (void* none = nullptr; slot.compare_exchange_strong(none, call)) return &slot;
    }
    return nullptr;
  }

  static void drop(Slot& slot, BlockingCall* call) noexcept {
    for (void* held = call; !slot.compare_exchange_strong(held, nullptr); held = call)
      std::this_thread::yield();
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

  void start() {
    const std::lock_guard lock(mutex_);
    if (!started_)
      thread_ = std::thread(&Watchdog::watch, this, rank_in(MPI_COMM_WORLD), size_of(MPI_COMM_WORLD));
    started_ = true;
  }

  void watch(int rank, int size) {
    std::unique_lock lock(mutex_);
    while (!wake_.wait_for(lock, tick, [this] { return stopped_; })) {
      for (Slot& slot : slots_) {
        // Meanwhile the slot holds no call's address, so that the call cannot end.
        void* call = slot.load();
        if (call == nullptr || !slot.compare_exchange_strong(call, this)) continue;
        look_at(*static_cast<BlockingCall*>(call), rank, size);
        slot = call;
      }
    }
  }

  // These ranks cannot hear each other. So only two warn: if neither is here, a rank that waits in our own
  // loop or for the end of the job does. At a timeout they take turns, after such a rank has had time to ask.
  static void look_at(BlockingCall& call, int rank, int size) {
    constexpr double turns_for_a_launcher = 10;  // which takes a second to end a job
    const double waited = std::exchange(call.waited_, call.waited_ + tick.count());
    const bool ends_job =
        waited >= limits().end + longest_report(size) + turns_for_a_launcher * delay_of(rank, size);
    const bool warns =
        rank < ranks_that_warn && waited >= (1 + rank) * limits().warning && waited < limits().end;
    if (!ends_job && (!warns || std::exchange(call.warned_, true))) return;
    detail::say(
        detail::concat(diagnosis::headline(ends_job ? limits().end : limits().warning, ends_job), "\n",
                       account_of(call.what_(), rank, no_rank).line(),
                       "\n  It is inside MPI, and cannot ask who is missing; with HALOPORT_CHECK=1 it can."));
    if (!ends_job) return;
    std::fflush(nullptr);
    std::_Exit(1);  // the launcher ends the other ranks
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::thread thread_;
  std::array<Slot, 256> slots_{};
  std::atomic<bool> started_ = false;
  bool stopped_ = false;
};

BlockingCall::BlockingCall(Describe what, Arrival arrival) : what_(what) {
  static const bool always = std::isfinite(limits().end);
  static const bool in_doubt = std::isfinite(limits().warning) && rank_in(MPI_COMM_WORLD) < ranks_that_warn;
  if (always || (arrival == Arrival::in_doubt && in_doubt)) slot_ = Watchdog::one().enrol(this);
}

BlockingCall::~BlockingCall() {
  if (slot_ != nullptr) Watchdog::drop(*slot_, this);
}

void stop_watchdog() { Watchdog::one().stop(); }

}  // namespace haloport::transport
