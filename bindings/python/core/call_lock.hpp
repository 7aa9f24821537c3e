// Python's threads take turns in the library, so MPI needs no more than its level `serialized`.
#pragma once

#include <haloport/interruptible.hpp>

#include <nanobind/nanobind.h>

#include <memory>
#include <mutex>
#include <utility>

namespace haloport::python {

/// What a signal's handler has raised during a wait, such as `KeyboardInterrupt`.
struct Interrupted : nanobind::python_error {};

/// Keeps other threads out of the library.
using HeldLock = std::unique_lock<std::recursive_timed_mutex>;

/// This thread's turn, during which it does not hold the GIL. Turns may nest, as in a wall's callback.
class CallLock {
 public:
  CallLock();

  /// Makes the turn last as long as the result does.
  [[nodiscard]] HeldLock extended() const { return HeldLock(*lock_.mutex()); }

 private:
  struct RetakeGil {
    void operator()(PyThreadState* state) const { PyEval_RestoreThread(state); }
  };

  // Python stops a daemon thread that asks for the GIL too late, so the lock is given back first.
  std::unique_ptr<PyThreadState, RetakeGil> released_;
  HeldLock lock_;
  detail::Interruptible waits_{nullptr};
};

/// On the main thread, runs the handlers of signals that have come. Throws `Interrupted` if one raises.
void handle_signals();

/// A turn whose long waits end with `Interrupted`.
class InterruptibleCallLock : CallLock {
  detail::Interruptible waits_{handle_signals};
};

using Locked = nanobind::call_guard<CallLock>;
using LockedInterruptibly = nanobind::call_guard<InterruptibleCallLock>;

/// Tells which thread handles signals.
void note_main_thread(unsigned long identifier);

/// From now on only the calling thread gets turns, as MPI's lower levels demand.
void admit_only_this_thread();

/// Takes a turn that never ends, unless another thread has one.
bool lock_for_good();

/// Destroys the object now if that needs no waiting, or else at the next turn.
void retire(std::shared_ptr<void> object);

/// What a Python object holds. Any thread may collect it, and destructors need a turn too.
template <class T>
struct Held : T {
  explicit Held(T value) : T(std::move(value)) {}
  Held(Held&&) noexcept = default;
  ~Held() { retire(std::make_shared<T>(static_cast<T&&>(*this))); }
};

}  // namespace haloport::python
