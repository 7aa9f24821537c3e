#include "transport/mpi/lifetime.hpp"

#include "core/text.hpp"
#include "transport/hang/wait_query.hpp"
#include "transport/hang/watchdog.hpp"
#include "transport/mpi/calls.hpp"
#include "transport/mpi/connection_manager.hpp"
#include "transport/mpi/reductions.hpp"
#include "transport/runtime.hpp"
#include "transport/started_operation.hpp"

#include <atomic>
#include <exception>
#include <list>
#include <utility>

namespace haloport::transport {

namespace {

struct Registry {
  std::recursive_mutex mutex;
  std::list<std::shared_ptr<ConnectionManager>> managers;
  bool hooked = false;
  bool wait_limited = false;
};

// Never destroyed, since users' static objects may be destroyed later than ours.
Registry& registry() {
  static auto* const once = new Registry;
  return *once;
}

std::atomic<bool> ended = false;
std::atomic<const char*> abort_reason = nullptr;

// Closes all managers, or only those without a user, and frees those with nothing in flight.
void sweep(bool all) {
  registry().managers.remove_if([all](const std::shared_ptr<ConnectionManager>& manager) {
    if (!all && manager.use_count() > 1) return false;
    manager->close_all();
    if (!manager->reap()) return false;
    mark_unused(manager->communicators());
    return true;
  });
}

// All ranks are in MPI_Finalize by now, so an operation that does not complete soon has no partner.
void free_all_managers() {
  const auto start = std::chrono::steady_clock::now();
  const auto all_freed = [&] {
    if (registry().wait_limited && std::chrono::steady_clock::now() - start > grace_period)
      abort_job("an exception has left a start_sum or a transfer without its partner, so the job ends", 1);
    sweep(true);
    return registry().managers.empty();
  };
  const auto what = [] {
    return Wait{.call = "MPI_Finalize", .detail = "a start_sum or a transfer has no partner"};
  };
  wait_until(all_freed, what, Patience::sleepy);
  free_all_communicators();
}

// MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while every call still works.
int on_finalize(MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*state*/) {
  const auto lock = control_lock();
  try {
    const auto what = [] { return Wait{.call = "MPI_Finalize"}; };
    abort_if_requested();
    StartedOperation::withdraw_all();
    sweep(true);
    barrier_at_finalize(what);
    free_all_managers();
    close_query_comms(what);
    stop_watchdog();
    free_custom_reductions();
  } catch (const std::exception& error) {
    detail::say(detail::concat("while MPI ends: ", error.what()));
  }
  ended = true;
  return MPI_SUCCESS;
}

void hook_finalize() {
  if (std::exchange(registry().hooked, true)) return;
  int key = MPI_KEYVAL_INVALID;
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr));
  check(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr));
  check(MPI_Comm_free_keyval(&key));
}

}  // namespace

std::unique_lock<std::recursive_mutex> control_lock() { return std::unique_lock(registry().mutex); }

std::shared_ptr<ConnectionManager> open_connection_manager(MPI_Comm own, MPI_Comm users, Describe what) {
  check(MPI_Comm_set_errhandler(own, MPI_ERRORS_RETURN));
  const Communicators communicators{own, users, agree_on_id(own, what)};
  const auto lock = control_lock();
  hook_finalize();
  return registry().managers.emplace_back(std::make_shared<ConnectionManager>(communicators));
}

void retire_unused_managers() { sweep(false); }

void limit_finalize_wait() { registry().wait_limited = true; }

void abort_at_next_wait(const char* reason) noexcept { abort_reason = reason; }

void abort_if_requested() {
  if (const char* const reason = abort_reason.load(std::memory_order_relaxed)) abort_job(reason, 1);
}

bool mpi_has_ended() noexcept { return ended.load(std::memory_order_relaxed); }

void refuse_after_finalize() {
  detail::fail(
      "MPI has been finalized, so no other rank can be reached; keep the Session alive, or call "
      "MPI_Finalize later");
}

}  // namespace haloport::transport
