// One lock serialises all calls from Python's threads, so MPI needs only the thread level `serialized`.
#pragma once

#include <haloport/error.hpp>
#include <haloport/internal/interruptible.hpp>

#include <nanobind/nanobind.h>

#include <memory>
#include <mutex>
#include <utility>

namespace haloport::python {

/// What a signal's handler has raised during a wait, such as `KeyboardInterrupt`.
struct Interrupted : nanobind::python_error {};

/// Keeps other threads out of the library.
using HeldLock = std::unique_lock<std::recursive_timed_mutex>;

/// Holds the library's lock and releases the GIL. It may nest, as in a wall's callback.
class CallLock {
 public:
  CallLock();

  /// Keeps the library locked for as long as the returned lock lives.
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

/// On the main thread, runs the handlers of pending signals. Throws `Interrupted` if one raises.
void handle_signals();

/// A CallLock under which a signal can end a long wait with `Interrupted`.
class InterruptibleCallLock : CallLock {
  detail::Interruptible waits_{handle_signals};
};

/// Runs a call of a plan that may wait, unless one has been interrupted: the peers' data for that would come
/// next.
template <class Call>
auto unless_out_of_step(bool& interrupted, const char* refusal, const Call& call) {
  if (interrupted) throw Error(refusal);
  try {
    const detail::Interruptible waits(handle_signals);
    return call();
  } catch (const Interrupted&) {
    interrupted = true;
    throw;
  }
}

using Locked = nanobind::call_guard<CallLock>;
using LockedInterruptibly = nanobind::call_guard<InterruptibleCallLock>;

/// Records which thread handles signals.
void set_main_thread(unsigned long identifier);

/// From now on only the calling thread may take a CallLock, as thread levels below `serialized` demand.
void admit_only_this_thread();

/// Takes the lock and never releases it. Returns false if another thread holds it.
bool lock_permanently();

/// Destroys the object now if the lock is free, or else when the next CallLock is taken.
void retire(std::shared_ptr<void> object);

/// A library object owned by Python. Any thread may collect it, but its destructor needs the lock.
template <class T>
struct Held : T {
  explicit Held(T value) : T(std::move(value)) {}
  Held(Held&&) noexcept = default;
  ~Held() { retire(std::make_shared<T>(static_cast<T&&>(*this))); }
};

}  // namespace haloport::python
