// Waiting ranks ask each other what they wait for, on communicators that last until MPI ends. A query may
// stay unread for hours, so it cannot use a communicator that its receiver may free.
#pragma once

#include "core/function_ref.hpp"
#include "diagnosis/report.hpp"
#include "transport/wait.hpp"

#include <mpi.h>

#include <optional>
#include <vector>

namespace haloport::transport {

using OwnWaitInfo = detail::FunctionRef<diagnosis::WaitInfo()>;

/// Waits for all ranks of `comm`, and makes a query communicator for them unless they have one. Collective.
void open_query_comm(MPI_Comm comm, Describe what);
[[nodiscard]] bool has_query_comm();

struct WaitQuery {
  int rank = 0;  ///< the sender's world rank
  bool ends_job = false;
};

/// Answers all pending queries, and returns one: preferably one that ends the job, then the lowest rank's.
std::optional<WaitQuery> answer_queries(OwnWaitInfo info);

struct WaitSnapshot {
  std::vector<diagnosis::WaitInfo> waits;
  std::vector<int> silent;
};

/// Asks all ranks of this rank's query communicators, and waits at most `seconds` for their answers. Returns
/// nothing if another rank is doing the same and takes precedence.
std::optional<WaitSnapshot> take_snapshot(OwnWaitInfo info, bool ends_job, double seconds);

/// Waits for all ranks, and prints the profile if any has one. Collective over every query communicator.
void barrier_at_finalize(Describe what);
/// Receives all queries in flight, and frees the query communicators. Collective over all of them.
void close_query_comms(Describe what);

}  // namespace haloport::transport
