#include "transport/mpi/communicators.hpp"

#include "transport/hang/watchdog.hpp"
#include "transport/mpi/calls.hpp"
#include "transport/mpi/lifetime.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <vector>

namespace haloport::transport {

namespace {

// Every rank gets every rank's list, so the lists of a huge job are cut short.
std::size_t longest_list(MPI_Comm comm) {
  return static_cast<std::size_t>(std::max((1 << 23) / size_of(comm), 32));
}

// The latest comes last. Never destroyed, since MPI may end during exit.
std::list<Communicators>& unused() {
  static auto* const once = new std::list<Communicators>;
  return *once;
}

// Takes the latest unused communicators off the list, so that other threads leave them alone meanwhile.
class Candidates {
 public:
  explicit Candidates(std::size_t most) {
    const auto lock = control_lock();
    retire_unused_managers();
    const auto count = static_cast<std::ptrdiff_t>(std::min(unused().size(), most));
    list.splice(list.end(), unused(), std::prev(unused().end(), count), unused().end());
  }
  Candidates(const Candidates&) = delete;
  Candidates& operator=(const Candidates&) = delete;
  ~Candidates() {
    const auto lock = control_lock();
    unused().splice(unused().end(), list);
  }

  std::list<Communicators> list;
};

// All ranks free in the order of the ids, so no two wait for each other.
template <class Chosen>
void free_in_order(std::list<Communicators>& list, const Chosen& chosen) {
  list.sort([](const Communicators& a, const Communicators& b) { return a.id < b.id; });
  list.remove_if([&](Communicators& entry) {
    if (!chosen(entry)) return false;
    check(MPI_Comm_free(&entry.own));
    if (entry.users != MPI_COMM_NULL) check(MPI_Comm_free(&entry.users));
    return true;
  });
}

std::int64_t greatest(std::int64_t value, MPI_Comm comm, Describe what) {
  complete(
      [&](MPI_Request* request) {
        return MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MAX, comm, request);
      },
      what);
  return value;
}

}  // namespace

// The maximum of per-rank counters with the rank in the low bits, which no other call can produce.
std::int64_t agree_on_id(MPI_Comm comm, Describe what) {
  static std::atomic<std::int64_t> offers = 0;
  return greatest(++offers << 32 | rank_in(MPI_COMM_WORLD), comm, what);
}

void mark_unused(const Communicators& communicators) { unused().push_back(communicators); }

void free_unused_communicators(MPI_Comm comm, Describe what) {
  Candidates candidates(longest_list(comm));
  const auto most = static_cast<int>(greatest(std::ssize(candidates.list), comm, what));
  if (most == 0) return;

  std::vector<std::int64_t> mine(static_cast<std::size_t>(most));
  std::ranges::transform(candidates.list, mine.begin(), &Communicators::id);
  std::vector<std::int64_t> all(mine.size() * static_cast<std::size_t>(size_of(comm)));
  complete(
      [&](MPI_Request* request) {
        return MPI_Iallgather(mine.data(), most, MPI_INT64_T, all.data(), most, MPI_INT64_T, comm, request);
      },
      what);
  std::ranges::sort(all);
  const BlockingCall watched(what);
  free_in_order(candidates.list, [&](const Communicators& entry) {
    return std::ranges::upper_bound(all, entry.id) - std::ranges::lower_bound(all, entry.id) ==
           size_of(entry.own);
  });
}

void free_all_communicators() {
  free_in_order(unused(), [](const Communicators& /*entry*/) { return true; });
}

}  // namespace haloport::transport
