#include "transport/hang/wait_timeout.hpp"

#include "core/hash.hpp"
#include "core/settings.hpp"
#include "transport/group.hpp"
#include "transport/hang/wait_query.hpp"
#include "transport/mpi/calls.hpp"
#include "transport/mpi/lifetime.hpp"
#include "transport/runtime.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <limits>

namespace haloport::transport {

using detail::concat;

namespace {

// If ranks cannot query each other to choose a reporter, only this many warn.
constexpr int ranks_that_warn = 2;

// Long enough for a query to reach the ranks with the next longer delay.
constexpr double seconds_per_delay_step = 0.1;

// The last report by any rank. It covers all waits begun before it, since a rank may poll several at once.
std::atomic<std::chrono::steady_clock::time_point> last_report;

int delay_steps_for(int world_size) {
  return static_cast<int>(std::bit_width(static_cast<unsigned>(world_size)));
}

double seconds_to_answer(int world_size) { return 1 + 1e-4 * world_size; }

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

diagnosis::WaitInfo own_wait_info(Describe what) {
  const Wait wait = what();
  return wait_info_of(wait, rank_in(MPI_COMM_WORLD),
                      wait.peer == no_rank ? no_rank : wait.group->world_rank_of(wait.peer));
}

}  // namespace

const Limits& limits() {
  static const Limits once = [] {
    static constexpr double never = std::numeric_limits<double>::infinity();
    const auto of = [](const detail::Settings& given) {
      return Limits{given.warn_after.value_or(never), given.timeout.value_or(never)};
    };
    try {
      return of(detail::settings());
    } catch (const Error&) {
      return of({});
    }
  }();
  return once;
}

// Half of the ranks get the longest delay, a quarter the next shorter one, and so on.
double report_delay(int world_rank, int world_size) {
  if (world_rank == 0) return 0;
  const int early = std::countl_zero(detail::hash_of_values(std::span(&world_rank, 1)));
  return seconds_per_delay_step * std::max(delay_steps_for(world_size) - early, 1);
}

double longest_report(int world_size) {
  return seconds_per_delay_step * delay_steps_for(world_size) + seconds_to_answer(world_size) + 1;
}

diagnosis::WaitInfo wait_info_of(const Wait& wait, int world_rank, int peer) {
  std::string whom = "the other ranks";
  if (wait.peer != no_rank) {
    whom =
        concat("rank ", peer, peer != wait.peer ? concat(", which is rank ", wait.peer, " of its Comm") : "");
  } else if (wait.group != nullptr) {
    whom = concat("all ", wait.group->size(), " ranks of its Comm");
  }
  return {world_rank, peer, wait.call,
          concat(wait.call, " waits for ", whom, wait.detail.empty() ? "" : concat(" (", wait.detail, ")")),
          host_name()};
}

void check_long_wait(LongWait& wait, Describe what, Patience patience) {
  if (mpi_has_ended()) return;
  const int rank = rank_in(MPI_COMM_WORLD);
  const int size = size_of(MPI_COMM_WORLD);
  const auto info = [&] { return own_wait_info(what); };
  const auto defer_to_other_rank = [&](bool ends_job) {
    last_report = std::chrono::steady_clock::now();
    if (ends_job) wait.deferred_until = wait.waited + 2 * longest_report(size);
  };
  // A query found on the first check may be stale, so it does not silence this rank.
  const std::optional<WaitQuery> asked = answer_queries(info);
  if (wait.looks++ > 0 && asked) defer_to_other_rank(asked->ends_job);

  const double late = wait.waited - report_delay(rank, size);
  const bool ends_job =
      patience != Patience::endless && late > limits().end && wait.waited > wait.deferred_until;
  const bool reported = last_report.load() > wait.since;
  if (!ends_job && (reported || late < limits().warning || limits().warning >= limits().end)) return;
  last_report = std::chrono::steady_clock::now();
  // Before the first Comm is made, ranks cannot query each other to choose one reporter.
  if (!ends_job && !has_query_comm() && rank >= ranks_that_warn) return;

  const std::optional<WaitSnapshot> snapshot = take_snapshot(info, ends_job, seconds_to_answer(size));
  if (!snapshot) return defer_to_other_rank(ends_job);
  detail::say_restated(diagnosis::headline(ends_job ? limits().end : limits().warning, ends_job) +
                       diagnosis::report(info(), snapshot->waits, snapshot->silent));
  if (ends_job) end_job(1);
}

}  // namespace haloport::transport
