#include "transport/started_operation.hpp"

#include <atomic>
#include <mutex>
#include <utility>

namespace haloport::transport {

namespace {

struct StartedList {
  std::mutex mutex;
  std::shared_ptr<StartedOperation> first;
};

// Never destroyed, since users' static objects may be destroyed later than ours.
union Immortal {
  constexpr Immortal() : list() {}
  ~Immortal() {}  // NOLINT(modernize-use-equals-default): that would be deleted
  StartedList list;
};
constinit Immortal started;

// Spares the waits of most programs the lock.
constinit std::atomic<bool> any_started = false;

}  // namespace

void StartedOperation::enlist() noexcept {
  const std::lock_guard lock(started.list.mutex);
  next_ = std::exchange(started.list.first, weak_from_this().lock());
  any_started.store(true, std::memory_order_relaxed);
}

void StartedOperation::withdraw() noexcept {
  const std::lock_guard lock(started.list.mutex);
  std::shared_ptr<StartedOperation>* link = &started.list.first;
  while (*link && link->get() != this) link = &(*link)->next_;
  if (*link) *link = std::exchange(next_, nullptr);
}

bool StartedOperation::advance_all() noexcept {
  if (!any_started.load(std::memory_order_relaxed)) return false;
  const std::unique_lock lock(started.list.mutex, std::try_to_lock);
  if (!lock) return false;
  bool moved = false;
  for (std::shared_ptr<StartedOperation>* link = &started.list.first; *link;) {
    const Progress progress = (*link)->advance_in_background();
    moved |= progress != Progress::none;
    if (progress == Progress::done) {
      *link = std::exchange((*link)->next_, nullptr);
    } else {
      link = &(*link)->next_;
    }
  }
  any_started.store(started.list.first != nullptr, std::memory_order_relaxed);
  return moved;
}

void StartedOperation::withdraw_all() noexcept {
  const std::lock_guard lock(started.list.mutex);
  for (auto& first = started.list.first; first;) first = std::exchange(first->next_, nullptr);
}

}  // namespace haloport::transport
