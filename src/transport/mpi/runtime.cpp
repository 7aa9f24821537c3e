#include "transport/runtime.hpp"

#include "core/text.hpp"
#include "core/unwinding.hpp"
#include "transport/hang/watchdog.hpp"
#include "transport/mpi/adopt.hpp"
#include "transport/mpi/calls.hpp"
#include "transport/mpi/lifetime.hpp"
#include "transport/mpi/mailbox.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>

namespace haloport::transport {

namespace {

// Ranks synchronise on this before MPI_Finalize, so a failed rank can tell whether others failed too.
MPI_Comm finalize_comm = MPI_COMM_NULL;
// Whether MPI was started by a Session that an exception destroyed, and still has to be ended.
bool finalize_pending = false;

bool running() {
  int started = 0;
  int finalized = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finalized);
  return started != 0 && finalized == 0;
}

void end_mpi(bool failed) noexcept {
  if (!running()) return;
  const auto start = std::chrono::steady_clock::now();
  MPI_Request request = MPI_REQUEST_NULL;
  std::array<int, 2> any{failed ? 1 : 0, failed ? 0 : 1};  // whether any rank failed, and whether any did not
  abort_if_requested();
  MPI_Iallreduce(MPI_IN_PLACE, any.data(), 2, MPI_INT, MPI_MAX, finalize_comm, &request);
  const auto all_here = [&] {
    if (failed && std::chrono::steady_clock::now() - start > grace_period) {
      abort_job("an exception ended this rank's Session while other ranks go on, so the job ends", 1);
    }
    return test_all({&request, 1});
  };
  wait_until(
      all_here, [] { return Wait{.call = "the end of the Session"}; }, Patience::endless);
  MPI_Comm_free(&finalize_comm);
  if (any[0] != 0) limit_finalize_wait();
  MPI_Finalize();
  if (!failed || any[1] == 0) return;
  abort_job("an exception ended this rank's Session but not every rank's, so the job fails", 1);
}

struct Level {
  int mpi;
  const char* name;
};

Level level_of(ThreadLevel threads) {
  constexpr std::array<Level, 4> levels{{{MPI_THREAD_SINGLE, "single"},
                                         {MPI_THREAD_FUNNELED, "funneled"},
                                         {MPI_THREAD_SERIALIZED, "serialized"},
                                         {MPI_THREAD_MULTIPLE, "multiple"}}};
  return levels.at(static_cast<std::size_t>(threads));
}

class MpiRuntime final : public Runtime {
 public:
  MpiRuntime(int* argc, char*** argv, ThreadLevel threads) : owner_(std::exchange(finalize_pending, false)) {
    check_mpi_family();
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (finalized != 0)
      detail::fail(
          "Session: MPI has been finalized and cannot start again; use one Session for the whole program");
    if (running()) return;
    int provided = 0;
    check(MPI_Init_thread(argc, argv, level_of(threads).mpi, &provided));
    const auto what = [] { return Wait{.call = "Session", .detail = "every rank makes one, or none does"}; };
    const BlockingCall watched(what);
    check(MPI_Comm_dup(MPI_COMM_WORLD, &finalize_comm));
    owner_ = true;
    std::atexit([] {
      if (finalize_pending) end_mpi(true);
    });
  }
  MpiRuntime(const MpiRuntime&) = delete;
  MpiRuntime& operator=(const MpiRuntime&) = delete;

  // During an exception, other ranks may be waiting for this one, and the user's handler has not printed the
  // error yet. So MPI_Finalize is put off until the process exits.
  ~MpiRuntime() override {
    if (!owner_) return;
    finalize_pending = unwinding_.has_begun();
    if (!finalize_pending) end_mpi(false);
  }

  [[nodiscard]] std::unique_ptr<Group> world() const override { return adopt(MPI_COMM_WORLD); }

 private:
  bool owner_;
  detail::Unwinding unwinding_;
};

}  // namespace

std::unique_ptr<Runtime> start_runtime(int* argc, char*** argv, ThreadLevel threads) {
  auto runtime = std::make_unique<MpiRuntime>(argc, argv, threads);
  // Plain MPI_Init gives `single`, which is enough without threads, so `funneled` is not checked.
  int provided = 0;
  check(MPI_Query_thread(&provided));
  if (threads > ThreadLevel::funneled && provided < level_of(threads).mpi) {
    detail::fail("Session: MPI does not give the thread level ", level_of(threads).name,
                 "; ask for it where MPI is started, or use an MPI that has it");
  }
  return runtime;
}

void progress() {
  if (mpi_has_ended()) return;
  abort_if_requested();
  // A probe drives MPI's progress only if it finds nothing. After a match, switch to another tag.
  static std::atomic<int> tag = last_tag;
  int found = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, tag.load(std::memory_order_relaxed), MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  if (found != 0) tag = (tag + last_tag) % (last_tag + 1);
}

void abort_job(std::string_view reason, int status) {
  detail::say(running() ? detail::concat("world rank ", rank_in(MPI_COMM_WORLD), ": ", reason) : reason);
  end_job(status);
}

void end_job(int status) {
  std::fflush(nullptr);
  // A launcher drops the output that it has not yet forwarded.
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  if (running()) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace haloport::transport
