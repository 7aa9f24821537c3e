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
constexpr double longest_sleep = 1e-3;
constexpr double seconds_between_looks = 0.05;

std::atomic<bool> crowded = false;

void relax() noexcept {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace

std::string rounds_text(Route route, std::int64_t begun, std::int64_t delivered, std::string_view round) {
  return detail::concat(route, "; this end has begun ", detail::counted(begun, round),
                        ", the other has delivered ", delivered);
}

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
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(long_->waited / 8, longest_sleep)));
  }
}

void Waiter::check_clock() {
  const auto now = std::chrono::steady_clock::now();
  if (!long_) {
    since_ = now;
    long_ = {.next_look = seconds_between_looks};
  }
  long_->waited = std::chrono::duration<double>(now - since_).count();
  if (long_->waited < long_->next_look) return;
  long_->next_look = long_->waited + seconds_between_looks;
  attend(*long_, what_, patience_);
}

void idle_briefly() {
  progress();
  if (cores_are_crowded()) std::this_thread::yield();
}

}  // namespace haloport::transport
