// The only code that reads the environment.
#pragma once

#include "core/function_ref.hpp"

#include <haloport/internal/thresholds.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace haloport::detail {

/// How many ranks the launcher says it started, and the variable that says so.
struct Launch {
  std::string variable;
  int ranks = 1;
};

/// What Slurm says of the allocation, and of the switches above this task.
struct Slurm {
  std::string nodes;
  std::string tasks_per_node;
  std::string node_name;
  std::string address;
  std::string address_pattern;
};

struct Settings {
  bool shared_memory = true;               ///< HALOPORT_TRANSPORT
  std::string machine;                     ///< HALOPORT_MACHINE; empty to detect it
  std::optional<double> timeout;           ///< HALOPORT_TIMEOUT, in seconds
  std::optional<double> warn_after = 120;  ///< HALOPORT_WARN_AFTER, in seconds
  bool check = false;                      ///< HALOPORT_CHECK
  bool poison = false;                     ///< HALOPORT_POISON
  bool profile = false;                    ///< HALOPORT_PROFILE
  bool device_mpi = false;                 ///< HALOPORT_DEVICE_MPI
  std::uint64_t shuffle = 0;               ///< HALOPORT_SHUFFLE: a seed, or 0
  Thresholds thresholds;
  Launch launch;
  Slurm slurm;
};

/// `lookup` gives a variable's value, or null. Throws on a value that is not understood.
Settings parse_settings(FunctionRef<const char*(const char*)> lookup);

/// This process's settings, read once.
const Settings& settings();

}  // namespace haloport::detail
