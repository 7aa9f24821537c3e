// The one wait loop.
#pragma once

#include "core/function_ref.hpp"

#include <chrono>
#include <optional>
#include <string>

namespace haloport::transport {

/// Says what a wait is for, as in "Halo "u" waits for rank 3". It is called only for a report.
using Describe = detail::FunctionRef<std::string()>;

enum class Patience {
  eager,    ///< spins, then yields
  sleepy,   ///< sleeps, to leave the core to others
  endless,  ///< sleeps, and never times out: other ranks may still have hours of work
};

/// From now on a wait that lasts this many seconds ends the job.
void set_timeout(std::optional<double> seconds) noexcept;

/// The timeout, or 0.
[[nodiscard]] double timeout() noexcept;

/// From now on waits yield at once, because the rank that they wait for may need this core.
void note_crowded_cores() noexcept;
[[nodiscard]] bool cores_are_crowded() noexcept;

/// What one wait does between two looks.
class Waiter {
 public:
  explicit Waiter(Describe what, Patience patience = Patience::eager) noexcept
      : what_(what), patience_(patience) {}

  void pause();

 private:
  void check_clock();

  Describe what_;
  Patience patience_;
  int spins_ = 0;
  std::optional<std::chrono::steady_clock::time_point> since_;
};

template <class Ready>
void wait_until(const Ready& ready, Describe what, Patience patience = Patience::eager) {
  for (Waiter waiter(what, patience); !ready();) waiter.pause();
}

/// What a `test` that failed owes the other ranks, since its caller may be polling in a loop.
void idle_briefly();

}  // namespace haloport::transport
