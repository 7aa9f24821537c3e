// The machine, as both `haloport machine` and `haloport plan` take and describe it.
#pragma once

#include "commands.hpp"

#include <haloport/machine.hpp>

#include <optional>
#include <string>
#include <vector>

namespace haloport::cli {

/// What each rank gets, as Open MPI and Hydra count it and as Slurm does.
struct RankSize {
  int cores = 1;
  std::int64_t slurm_cpus = 1;
};
RankSize rank_size(const MachineSource& source);

Machine machine_from(const MachineSource& source);

/// Whatever in `source` may be the path of a file.
std::vector<std::string> inputs_of(const MachineSource& source);

/// "cluster of 50 nodes with 2400 slots".
std::string summary_of(const Machine& machine);

/// A node's host name, or else "node 7".
std::string name_of(const Machine& machine, int node);

}  // namespace haloport::cli
