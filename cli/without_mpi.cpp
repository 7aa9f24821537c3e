// What a build without MPI cannot offer.
#include "commands.hpp"
#include "cores.hpp"

#include <haloport/error.hpp>

namespace haloport::cli {

int run_bench(const BenchOptions& /*options*/) {
  throw Error(
      "bench: it compares with MPI, but this Haloport was built without; build with -DHALOPORT_MPI=ON");
}

// One rank shares with nobody.
std::vector<int> own_cores() { return {}; }

}  // namespace haloport::cli
