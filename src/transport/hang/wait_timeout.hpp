// When a long wait is reported, and by which rank.
#pragma once

#include "diagnosis/report.hpp"
#include "transport/wait.hpp"

namespace haloport::transport {

/// Where ranks cannot agree on who speaks, only the first few warn.
inline constexpr int ranks_that_warn = 2;

/// In seconds, and infinite for never.
struct Limits {
  double warning = 0;
  double end = 0;
};

/// The defaults if the settings are not understood: every rank learns that when a Comm is made.
const Limits& limits();

/// How long after a limit a rank speaks. Of any set of ranks, few share the shortest delay.
double delay_of(int world_rank, int world_size);
/// The longest that a report can take to appear after a limit.
double longest_report(int world_size);

/// `peer` is the wait's, in the whole job. It does not call MPI.
diagnosis::Account account_of(const Wait& wait, int world_rank, int peer);

}  // namespace haloport::transport
