#include "call_lock.hpp"

#include <haloport/error.hpp>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

namespace haloport::python {

namespace {

struct LockState {
  std::recursive_timed_mutex mutex;
  std::atomic<unsigned long> main_thread = 0;
  std::atomic<std::thread::id> only{};
  std::mutex retired_mutex;
  std::vector<std::shared_ptr<void>> retired;
  std::atomic<bool> any_retired = false;

  [[nodiscard]] bool admits_this_thread() const {
    return only.load() == std::thread::id() || only.load() == std::this_thread::get_id();
  }
};

// Never destroyed, since the session ends after static objects do.
LockState& lock_state() {
  static auto* const once = new LockState;
  return *once;
}

// While this is set, a call of the library is suspended on this thread, and must not be re-entered.
thread_local bool in_signal_handler = false;

void destroy_retired() {
  std::vector<std::shared_ptr<void>> objects;
  const std::lock_guard lock(lock_state().retired_mutex);
  objects.swap(lock_state().retired);
  lock_state().any_retired = false;
}

}  // namespace

CallLock::CallLock() : lock_(lock_state().mutex, std::defer_lock) {
  if (!lock_state().admits_this_thread())
    throw Error(
        "MPI's thread level lets only the thread that started it communicate; call from that thread, or "
        "start MPI with the level serialized or multiple");
  if (in_signal_handler)
    throw Error(
        "a signal's handler calls Haloport while Haloport waits; let the handler raise or set a flag, and "
        "make "
        "the call from the program");
  // A compiled loop may have let go of the GIL itself.
  if (PyGILState_Check() != 0) released_.reset(PyEval_SaveThread());
  if (!lock_.try_lock()) {
    while (!lock_.try_lock_for(std::chrono::milliseconds(50))) handle_signals();
  }
  if (lock_state().any_retired) destroy_retired();
}

void handle_signals() {
  if (PyThread_get_thread_ident() != lock_state().main_thread) return;
  const nanobind::gil_scoped_acquire gil;
  in_signal_handler = true;
  const bool raised = PyErr_CheckSignals() != 0;
  in_signal_handler = false;
  if (raised) throw Interrupted();
}

void set_main_thread(unsigned long identifier) { lock_state().main_thread = identifier; }

void admit_only_this_thread() { lock_state().only = std::this_thread::get_id(); }

bool lock_permanently() {
  if (!lock_state().mutex.try_lock()) return false;
  destroy_retired();
  return true;
}

void retire(std::shared_ptr<void> object) {
  if (lock_state().admits_this_thread() && !in_signal_handler && lock_state().mutex.try_lock()) {
    object.reset();
    lock_state().mutex.unlock();
    return;
  }
  const std::lock_guard lock(lock_state().retired_mutex);
  lock_state().retired.push_back(std::move(object));
  lock_state().any_retired = true;
}

}  // namespace haloport::python
