// The life of the job. `mpi/` and `serial/` each define all of this, and the build picks one.
#pragma once

#include "transport/wait.hpp"

#include <haloport/session.hpp>

#include <memory>
#include <string_view>

namespace haloport::transport {

/// Starts the message layer unless it already runs, and ends it if it started it.
class Runtime {
 public:
  virtual ~Runtime() = default;

  /// All ranks of the job. Collective.
  [[nodiscard]] virtual std::unique_ptr<Group> world() const = 0;
};

std::unique_ptr<Runtime> start_runtime(int* argc, char*** argv, ThreadLevel threads);

/// Keeps messages moving, the user's own too.
void progress();

/// Tells other ranks that ask what this one waits for, and reports the wait if it has lasted too long.
void check_long_wait(LongWait& wait, Describe what, Patience patience);

/// Ends every rank.
[[noreturn]] void end_job(int status);
/// Prints the reason and ends every rank.
[[noreturn]] void abort_job(std::string_view reason, int status);

}  // namespace haloport::transport
