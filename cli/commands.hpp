// What each subcommand takes and does. Only main.cpp sees the command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace haloport::cli {

struct BenchOptions {
  std::vector<std::string> suites;  ///< empty for all
  bool json = false;
  bool quick = false;
};

struct CheckOptions {
  bool json = false;
};

/// Where the machine comes from. Without any of the first three it is detected.
struct MachineSource {
  std::optional<std::string> spec;
  std::optional<std::string> host_file;
  std::optional<std::string> node_list;
  std::string tasks_per_node;
  int default_slots = 0;
  std::string topology;
  std::string topology_name;
  std::string node_xml;
  std::string launch_order;
  std::string map_file;
  int cores_per_rank = 0;  ///< 0 if not given

  /// From Slurm's variables; empty if they are not set.
  std::string slurm_cpus_per_task;
  std::string slurm_threads_per_core;
  std::string slurm_hint;
};

struct MachineOptions {
  MachineSource source;
  std::string save;
  bool json = false;
};

/// For `plan --mask`.
struct MaskOptions {
  std::optional<std::string> path;
  std::string block;
  std::string pivot;  ///< empty without a fold
  std::int64_t rim = 1;
  bool weigh_sea = false;
};

struct PlanOptions {
  MachineSource source;
  MaskOptions mask;
  std::string ranks;
  std::string cells;
  std::optional<std::string> periodic;  ///< empty for every axis
  std::string bytes = "1";
  std::string order;
  int job_size = 0;  ///< 0 for every slot
  bool transposes = false;
  bool divide = false;
  bool leave_out = false;
  double effort = 1;
  std::uint64_t seed = 0;

  bool json = false;
  std::string svg;
  std::string rank_file;
  std::string host_per_rank;
  std::string rank_order;
  std::string map_file;
  std::string program = "./program";
};

/// Each returns the exit status, or throws.
int run_bench(const BenchOptions& options);
int run_check(const CheckOptions& options);
int run_machine(const MachineOptions& options);
int run_plan(const PlanOptions& options);
int run_plan_of_blocks(const PlanOptions& options);

}  // namespace haloport::cli
