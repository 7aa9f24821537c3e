#include "transport/mpi/watchdog.hpp"

#include "core/text.hpp"
#include "transport/mpi/calls.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

namespace haloport::transport {

namespace {

struct Watched {
  std::mutex mutex;
  std::vector<const BlockingCall*> calls;
  bool started = false;
};

Watched& watched_calls() {
  static auto* const once = new Watched;  // the thread runs until the process is gone
  return *once;
}

}  // namespace

void BlockingCall::enrol() {
  Watched& all = watched_calls();
  const std::lock_guard lock(all.mutex);
  if (!all.started) std::thread(watch, rank_in(MPI_COMM_WORLD)).detach();
  all.started = true;
  since_ = std::chrono::steady_clock::now();
  all.calls.push_back(this);
  enrolled_ = true;
}

void BlockingCall::leave() noexcept {
  Watched& all = watched_calls();
  const std::lock_guard lock(all.mutex);
  std::erase(all.calls, this);
}

void BlockingCall::watch(int world_rank) {
  for (Watched& all = watched_calls();;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    const std::lock_guard lock(all.mutex);
    for (const BlockingCall* call : all.calls) {
      if (std::chrono::duration<double>(std::chrono::steady_clock::now() - call->since_).count() <= timeout())
        continue;
      detail::say(
          detail::concat("world rank ", world_rank, ": HALOPORT_TIMEOUT has passed: ", call->what_()));
      std::fflush(nullptr);
      std::_Exit(1);  // the launcher ends the other ranks
    }
  }
}

}  // namespace haloport::transport
