// Communicators that last until MPI ends, on which waiting ranks ask each other what they wait for.
//
// A question may lie unread for hours, so it cannot travel on a communicator that its reader may free.
#pragma once

#include "core/function_ref.hpp"
#include "diagnosis/report.hpp"
#include "transport/wait.hpp"

#include <mpi.h>

#include <optional>
#include <vector>

namespace haloport::transport {

using OwnAccount = detail::FunctionRef<diagnosis::Account()>;

/// Waits for all ranks of `comm`, and opens a hotline among them unless they have one. Collective.
void open_query_comm(MPI_Comm comm, Describe what);
[[nodiscard]] bool has_query_comm();

struct Question {
  int rank = 0;  ///< that asks, in the whole job
  bool ends_job = false;
};

/// Answers the questions that have come. Returns the gravest, and of those the one from the lowest rank.
std::optional<Question> answer_questions(OwnAccount account);

struct WaitSnapshot {
  std::vector<diagnosis::Account> accounts;
  std::vector<int> silent;
};

/// Asks all ranks of this rank's hotlines, and waits for at most `seconds`. Nothing if another
/// rank, which comes first, does the same.
std::optional<WaitSnapshot> take_snapshot(OwnAccount account, bool ends_job, double seconds);

/// Waits for all ranks, and prints the profile if any wants one. Collective over every hotline.
void meet_for_the_end(Describe what);
/// Leaves nothing in flight. Collective over every hotline.
void close_query_comms(Describe what);

}  // namespace haloport::transport
