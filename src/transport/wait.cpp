#include "transport/wait.hpp"

#include "core/text.hpp"
#include "transport/runtime.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

namespace haloport::transport {

namespace {

constexpr int spins_before_yielding = 8192;
// Entering MPI on every spin would cost a third of a swap.
constexpr int spins_per_progress = 512;
constexpr std::chrono::duration<double> longest_sleep = std::chrono::milliseconds(1);

std::atomic<double> timeout_seconds = 0;
std::atomic<bool> crowded = false;

void relax() noexcept {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace

void set_timeout(std::optional<double> seconds) noexcept { timeout_seconds = seconds.value_or(0); }

double timeout() noexcept { return timeout_seconds.load(std::memory_order_relaxed); }

void note_crowded_cores() noexcept { crowded = true; }

bool cores_are_crowded() noexcept { return crowded.load(std::memory_order_relaxed); }

void Waiter::pause() {
  if (spins_ < spins_before_yielding && !cores_are_crowded()) {
    if (++spins_ % spins_per_progress == 0) progress();
    relax();
    return;
  }
  progress();
  check_clock();
  if (patience_ == Patience::eager) {
    std::this_thread::yield();
  } else {
    // Sleeping for a share of the time so far bounds the delay that it adds.
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - *since_;
    std::this_thread::sleep_for(std::min(waited / 8, longest_sleep));
  }
}

void Waiter::check_clock() {
  const auto now = std::chrono::steady_clock::now();
  if (!since_) since_ = now;
  const double limit = timeout();
  if (limit > 0 && patience_ != Patience::endless &&
      std::chrono::duration<double>(now - *since_).count() > limit) {
    abort_job(detail::concat("HALOPORT_TIMEOUT has passed: ", what_()), 1);
  }
}

void idle_briefly() {
  progress();
  if (cores_are_crowded()) std::this_thread::yield();
}

}  // namespace haloport::transport
