// When a long wait is reported, and by which rank.
#pragma once

#include "diagnosis/report.hpp"
#include "transport/wait.hpp"

namespace haloport::transport {

/// In seconds, and infinite for never.
struct Limits {
  double warning = 0;
  double end = 0;
};

/// Falls back to the defaults on invalid settings, which are reported when a Comm is made.
const Limits& limits();

/// How long after a limit a rank reports. The delays differ, so that few ranks report at once.
double report_delay(int world_rank, int world_size);
/// The longest that a report can take to appear after a limit.
double longest_report(int world_size);

/// `peer` is the world rank of the wait's peer. This does not call MPI.
diagnosis::WaitInfo wait_info_of(const Wait& wait, int world_rank, int peer);

}  // namespace haloport::transport
