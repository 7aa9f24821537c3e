#include "cores.hpp"

#include <sched.h>

#include <fstream>
#include <set>
#include <string>

namespace haloport::cli {

std::vector<int> own_cores() {
  std::vector<cpu_set_t> mask(16);  // 16,384 hardware threads
  const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
  if (sched_getaffinity(0, bytes, mask.data()) != 0) return {};
  std::set<int> cores;
  for (std::size_t thread = 0; thread < 8 * bytes; ++thread) {
    if (!CPU_ISSET_S(thread, bytes, mask.data())) continue;
    std::ifstream siblings("/sys/devices/system/cpu/cpu" + std::to_string(thread) +
                           "/topology/thread_siblings_list");
    int first = 0;
    cores.insert(siblings >> first ? first : static_cast<int>(thread));
  }
  return {cores.begin(), cores.end()};
}

}  // namespace haloport::cli
