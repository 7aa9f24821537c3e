// Detecting the machine from the environment and from the running job.
#pragma once

#include "machine/model.hpp"

#include <string>
#include <string_view>

namespace haloport::topology {

/// `HALOPORT_MACHINE`, read once in a process.
struct Described {
  Machine machine;             ///< empty if the variable is not set
  std::uint64_t checksum = 0;  ///< since one path can lead to different files on different hosts
};
const Described& described_machine();

std::string name_of_this_host();

/// What one rank of a job knows of its place.
struct RankPosition {
  int first_on_host = 0;  ///< the lowest rank on its host
  NumaDomain domain{unbound, unbound};

  static constexpr int unbound = -(1 << 30);
};

/// One line that describes a host, made by its first rank. Slurm gives a task the switches above it, from the
/// root down, as an address like `root.leaf.node` with a pattern like `switch.switch.node`. Its `node_name`
/// need not be the host's `name`.
std::string host_report(std::string_view name, std::string_view address, std::string_view pattern,
                        std::string_view node_name = {});

/// The job's machine, from every rank's location and the hosts' reports in order of their first ranks.
Model model_of_job(std::span<const RankPosition> ranks, std::string_view reports);

}  // namespace haloport::topology
