// The one wait loop. It advances the started operations, keeps MPI moving, and reports a long wait.
#pragma once

#include "core/function_ref.hpp"

#include <haloport/route.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace haloport::transport {

class Group;

/// What a wait is for. A report reads "`call` waits for rank 3 (`detail`)".
struct Wait {
  std::string call;
  const Group* group = nullptr;  ///< null for a wait for the other ranks of the job
  int peer = no_rank;            ///< in the group; `no_rank` for all of its ranks
  std::string detail{};
};

/// Describes a wait. It is called only for a report, maybe by another thread, and must not call MPI.
using Describe = detail::FunctionRef<Wait()>;

/// "shared memory; this end has begun 3 exchanges, the other has delivered 2".
std::string rounds_text(Route route, std::int64_t begun, std::int64_t delivered, std::string_view round);

enum class Patience {
  eager,    ///< spins, then yields
  sleepy,   ///< sleeps, to leave the core to others
  endless,  ///< sleeps, and never ends the job: other ranks may still have hours of work
};

/// While one lives, this thread's long waits are reported as those of `call`. Those that may be interrupted
/// also call `look` now and then, which may end them by throwing.
class WaitsOfCall {
 public:
  WaitsOfCall(std::string_view call, detail::FunctionRef<void()> look) noexcept;
  WaitsOfCall(const WaitsOfCall&) = delete;
  WaitsOfCall& operator=(const WaitsOfCall&) = delete;
  ~WaitsOfCall();

  [[nodiscard]] std::string_view call() const noexcept { return call_; }
  void look() const { look_(); }

 private:
  std::string_view call_;
  detail::FunctionRef<void()> look_;
  const WaitsOfCall* outer_;
};

/// Whether a wait of this thread may end in an exception of the caller's, as for Ctrl-C in Python.
bool waits_are_interruptible() noexcept;

/// The state of a wait that has gone beyond spinning. Times are in seconds from then.
struct LongWait {
  std::chrono::steady_clock::time_point since{};
  double waited = 0;
  double last_look = 0;
  int looks = 0;
  double deferred_until = 0;  ///< until when another rank is left to end the job
};

/// What a wait does between two checks of its condition.
class Waiter {
 public:
  explicit Waiter(Describe what, Patience patience = Patience::eager) noexcept
      : what_(what), patience_(patience) {}

  void pause();

 private:
  Describe what_;
  Patience patience_;
  int spins_ = 0;
  std::optional<LongWait> long_;
};

template <class Ready>
void wait_until(const Ready& ready, Describe what, Patience patience = Patience::eager) {
  for (Waiter waiter(what, patience); !ready();) waiter.pause();
}

/// Counts calls of one object's `test` as a wait, while they fail in quick succession.
class Poll {
 public:
  /// For a test that failed. A wait ends when `stage` changes.
  void missed(std::int64_t stage, Describe what);

 private:
  std::int64_t stage_ = 0;
  std::chrono::steady_clock::time_point last_;
  LongWait wait_;
};

}  // namespace haloport::transport
