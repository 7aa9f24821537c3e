// Without hwloc, a node is one package with one NUMA domain.
#include "core/text.hpp"
#include "machine/cores.hpp"

#include <algorithm>
#include <thread>

namespace haloport::topology {

std::vector<NumaDomain> cores_of_this_host() {
  return std::vector<NumaDomain>(std::max(1U, std::thread::hardware_concurrency()));
}

std::vector<NumaDomain> cores_in_xml(const std::string& path) {
  detail::fail(
      "cannot read ", detail::quoted(path),
      ": this Haloport was built without hwloc; build it with hwloc, or give numa= in a machine file");
}

int most_threads_in_a_core(const std::string& /*path*/) { return 1; }

std::optional<NumaDomain> domain_of_this_process() { return std::nullopt; }

}  // namespace haloport::topology
