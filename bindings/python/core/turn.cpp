#include "turn.hpp"

#include <haloport/error.hpp>

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

namespace haloport::python {

namespace {

struct Turns {
  std::recursive_mutex mutex;
  std::atomic<std::thread::id> only{};
  std::mutex retired_mutex;
  std::vector<std::shared_ptr<void>> retired;
  std::atomic<bool> any_retired = false;

  [[nodiscard]] bool admits_this_thread() const {
    return only.load() == std::thread::id() || only.load() == std::this_thread::get_id();
  }
};

// Never destroyed, since the session ends after static objects do.
Turns& turns() {
  static auto* const once = new Turns;
  return *once;
}

void destroy_retired() {
  std::vector<std::shared_ptr<void>> objects;
  const std::lock_guard lock(turns().retired_mutex);
  objects.swap(turns().retired);
  turns().any_retired = false;
}

}  // namespace

Turn::Turn() {
  if (!turns().admits_this_thread())
    throw Error(
        "MPI's thread level lets only the thread that started it communicate; call from that thread, or "
        "start MPI with the level serialized or multiple");
  // A compiled loop may have let go of the GIL itself.
  if (PyGILState_Check() != 0) released_ = PyEval_SaveThread();
  turns().mutex.lock();
  if (turns().any_retired) destroy_retired();
}

// Python stops a daemon thread that asks for the GIL too late, so nothing may be locked then.
Turn::~Turn() {
  turns().mutex.unlock();
  if (released_ != nullptr) PyEval_RestoreThread(released_);
}

void admit_only_this_thread() { turns().only = std::this_thread::get_id(); }

bool take_last_turn() {
  if (!turns().mutex.try_lock()) return false;
  destroy_retired();
  return true;
}

void retire(std::shared_ptr<void> object) {
  if (turns().admits_this_thread() && turns().mutex.try_lock()) {
    object.reset();
    turns().mutex.unlock();
    return;
  }
  const std::lock_guard lock(turns().retired_mutex);
  turns().retired.push_back(std::move(object));
  turns().any_retired = true;
}

}  // namespace haloport::python
