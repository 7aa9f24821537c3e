// The report of a long wait, from what each rank says that it waits for. Nothing here communicates.
#pragma once

#include <haloport/route.hpp>

#include <span>
#include <string>

namespace haloport::diagnosis {

/// What one rank waits for. Ranks are those of the whole job.
struct WaitInfo {
  int rank = 0;
  int peer = no_rank;  ///< `no_rank` if any rank of the call may be the cause
  std::string call;
  std::string text;  ///< a sentence that begins with the call
  std::string host;

  /// "  rank 3 on n17: ...".
  [[nodiscard]] std::string line() const;
};

std::string headline(double seconds, bool ends_job);

/// Lists the chain of waits that starts at `own`, one line for each other kind of wait, and the `silent`
/// ranks (sorted), which did not answer. At most 20 lines, each preceded by a line break.
std::string report(const WaitInfo& own, std::span<const WaitInfo> others, std::span<const int> silent);

}  // namespace haloport::diagnosis
