#include "core/settings.hpp"

#include "core/parse.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string_view>

namespace haloport::detail {

namespace {

void read_seconds(const char* name, std::string_view value, std::optional<double>& seconds) {
  if (value.empty()) return;
  seconds = parse_number<double>(value);
  if (lower_case(value) != "never" && (!seconds || !std::isfinite(*seconds) || *seconds <= 0))
    fail(name, " is ", quoted(value), "; set it to a positive number of seconds, or to never");
}

bool is_on(const char* name, std::string_view value) {
  const std::string word = lower_case(value);
  if (word == "1" || word == "on" || word == "true" || word == "yes") return true;
  if (word.empty() || word == "0" || word == "off" || word == "false" || word == "no") return false;
  fail(name, " is ", quoted(value), "; set it to 1 or 0");
}

void read_bytes(const char* name, std::string_view value, std::int64_t& bytes) {
  if (value.empty()) return;
  const std::size_t digits = std::min(value.find_first_not_of("0123456789"), value.size());
  const std::optional<std::int64_t> number = parse_number<std::int64_t>(value.substr(0, digits));
  const std::string suffix = lower_case(trimmed(value.substr(digits)));
  for (int shift = 0; const std::string unit : {"", "k", "m", "g"}) {
    const bool matches = suffix == unit || suffix == unit + "b" || suffix == unit + "ib";
    if (number && matches && *number <= (std::int64_t{1} << (30 - shift)) && (*number << shift) >= 1024) {
      bytes = *number << shift;
      return;
    }
    shift += 10;
  }
  fail(name, " is ", quoted(value), "; set it to a size from 1K to 1G, such as 65000, 256K or 4M");
}

}  // namespace

Settings parse_settings(FunctionRef<const char*(const char*)> lookup) {
  // Job scripts saved on Windows end their values in a carriage return.
  const auto read = [&](const char* name) {
    const char* const value = lookup(name);
    return trimmed(value != nullptr ? value : "");
  };
  Settings result;

  const std::string_view transport = read("HALOPORT_TRANSPORT");
  result.shared_memory = transport.empty() || lower_case(transport) == "auto";
  if (!result.shared_memory && lower_case(transport) != "mpi") {
    fail("HALOPORT_TRANSPORT is ", quoted(transport), "; set it to auto or mpi");
  }

  result.machine = read("HALOPORT_MACHINE");

  read_seconds("HALOPORT_TIMEOUT", read("HALOPORT_TIMEOUT"), result.timeout);
  read_seconds("HALOPORT_WARN_AFTER", read("HALOPORT_WARN_AFTER"), result.warn_after);
  result.check = is_on("HALOPORT_CHECK", read("HALOPORT_CHECK"));
  result.poison = is_on("HALOPORT_POISON", read("HALOPORT_POISON"));
  result.profile = is_on("HALOPORT_PROFILE", read("HALOPORT_PROFILE"));
  result.device_mpi = is_on("HALOPORT_DEVICE_MPI", read("HALOPORT_DEVICE_MPI"));
  for (const auto& [name, member] : threshold_variables)
    read_bytes(name, read(name), result.thresholds.*member);

  if (const std::string_view shuffle = read("HALOPORT_SHUFFLE"); !shuffle.empty()) {
    const std::optional<std::uint64_t> seed = parse_number<std::uint64_t>(shuffle);
    if (!seed)
      fail("HALOPORT_SHUFFLE is ", quoted(shuffle), "; set it to a seed such as 1, or to 0 for no shuffle");
    result.shuffle = *seed;
  }

  result.slurm.nodes = read("SLURM_JOB_NODELIST");
  result.slurm.tasks_per_node = read("SLURM_TASKS_PER_NODE");
  result.slurm.node_name = read("SLURMD_NODENAME");
  result.slurm.address = read("SLURM_TOPOLOGY_ADDR");
  result.slurm.address_pattern = read("SLURM_TOPOLOGY_ADDR_PATTERN");

  // The innermost launcher comes first. SLURM_NTASKS is no evidence: a batch script has it too.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "PALS_LOCAL_SIZE",
                           "SLURM_STEP_NUM_TASKS"}) {
    if (const std::optional<int> ranks = parse_number<int>(read(name))) {
      // The shell of an interactive allocation is a step of one task.
      if (*ranks > 1 || !std::string_view(name).starts_with("SLURM")) result.launch = {name, *ranks};
      break;
    }
  }
  return result;
}

const Settings& settings() {
  // Never destroyed, since waits go on during exit.
  static const auto* const once =
      new Settings(parse_settings([](const char* name) { return std::getenv(name); }));
  return *once;
}

Thresholds& thresholds() {
  static Thresholds current = settings().thresholds;
  return current;
}

}  // namespace haloport::detail
