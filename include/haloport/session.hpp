/// \file
#pragma once

#include <haloport/comm.hpp>

#include <memory>

namespace haloport {

namespace transport {
class Runtime;
}

/// MPI's levels of thread support.
enum class ThreadLevel { single, funneled, serialized, multiple };

/// Options of a `Session`.
struct SessionSpec {
  /// What to ask of MPI. An MPI that offers less is an error.
  ThreadLevel threads = ThreadLevel::funneled;
};

/// Starts MPI unless it already runs, and ends it if it started it.
class HALOPORT_API Session {
 public:
  /// Collective over the whole job.
  explicit Session(const SessionSpec& spec = {});
  /// Collective over the whole job. MPI may remove its own options from the arguments.
  Session(int& argc, char**& argv, const SessionSpec& spec = {});

  /// Waits for the other ranks, except while an exception unwinds: then the handler runs first, and the
  /// job ends when this process exits.
  ~Session();

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// All ranks of the job.
  [[nodiscard]] Comm world() const { return world_; }

 private:
  Session(int* argc, char*** argv, const SessionSpec& spec);

  std::unique_ptr<transport::Runtime> runtime_;
  Comm world_;
};

/// Whether a launcher such as `mpiexec` or `srun` started this process, by its variables. It starts no MPI.
[[nodiscard]] HALOPORT_API bool under_launcher();

/// Seconds since some moment of this process, on a clock that never goes back.
[[nodiscard]] HALOPORT_API double wall_time() noexcept;

}  // namespace haloport
