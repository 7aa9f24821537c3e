#include "transport/wait.hpp"

#include "core/crowded_cores.hpp"
#include "core/text.hpp"
#include "transport/runtime.hpp"
#include "transport/started_operation.hpp"

#include <haloport/internal/interruptible.hpp>

#include <algorithm>
#include <thread>
#include <utility>

namespace haloport::transport {

namespace {

constexpr int spins_before_yielding = 8192;
// Entering MPI on every spin would cost a third of a swap.
constexpr int spins_per_progress = 512;
constexpr double longest_sleep = 1e-3;
constexpr double seconds_between_looks = 0.05;
constexpr std::chrono::milliseconds longest_gap_in_polling(250);

thread_local detail::Interruptible::Check interruption_check = nullptr;
thread_local const WaitsOfCall* waits_of_call = nullptr;

void relax() noexcept {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

void check_clock(LongWait& wait, std::chrono::steady_clock::time_point now, Describe what,
                 Patience patience) {
  wait.waited = std::chrono::duration<double>(now - wait.since).count();
  if (wait.waited < wait.last_look + seconds_between_looks) return;
  wait.last_look = wait.waited;
  if (interruption_check != nullptr) {
    interruption_check();
    if (waits_of_call != nullptr) waits_of_call->look();
  }
  const auto reported = [what, waits = waits_of_call] {
    Wait described = what();
    if (waits != nullptr) described.call = waits->call();
    return described;
  };
  check_long_wait(wait, reported, patience);
}

}  // namespace

std::string rounds_text(Route route, std::int64_t begun, std::int64_t delivered, std::string_view round) {
  return detail::concat(route, "; this end has begun ", detail::counted(begun, round),
                        ", the other has delivered ", delivered);
}

bool waits_are_interruptible() noexcept { return interruption_check != nullptr; }

WaitsOfCall::WaitsOfCall(std::string_view call, detail::FunctionRef<void()> look) noexcept
    : call_(call), look_(look), outer_(std::exchange(waits_of_call, this)) {}

WaitsOfCall::~WaitsOfCall() { waits_of_call = outer_; }

void Waiter::pause() {
  // While data moves, this rank neither hangs nor has time to sleep.
  if (StartedOperation::advance_all()) {
    spins_ = 0;
    return long_.reset();
  }
  if (spins_ < spins_before_yielding && !detail::cores_are_crowded()) {
    if (++spins_ % spins_per_progress == 0) progress();
    relax();
    return;
  }
  progress();
  const auto now = std::chrono::steady_clock::now();
  if (!long_) long_ = {.since = now};
  check_clock(*long_, now, what_, patience_);
  if (patience_ == Patience::eager) {
    std::this_thread::yield();
  } else {
    // Sleeping for a share of the time so far bounds the delay that it adds.
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(long_->waited / 8, longest_sleep)));
  }
}

void Poll::missed(std::int64_t stage, Describe what) {
  const bool moved = StartedOperation::advance_all();
  progress();
  const auto now = std::chrono::steady_clock::now();
  const bool paused = now - std::exchange(last_, now) > longest_gap_in_polling;
  if (std::exchange(stage_, stage) != stage || paused || moved) wait_ = {.since = now};
  check_clock(wait_, now, what, Patience::eager);
  if (detail::cores_are_crowded()) std::this_thread::yield();
}

}  // namespace haloport::transport

namespace haloport::detail {

Interruptible::Interruptible(Check check) noexcept
    : outer_(std::exchange(transport::interruption_check, check)) {}

Interruptible::~Interruptible() { transport::interruption_check = outer_; }

}  // namespace haloport::detail
