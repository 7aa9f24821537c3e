// The subcommands that a build without MPI cannot offer.
#include "commands.hpp"

#include <haloport/error.hpp>

namespace haloport::cli {

int run_bench(const BenchOptions& /*options*/) {
  throw Error(
      "bench: it compares with MPI, but this Haloport was built without; build with -DHALOPORT_MPI=ON");
}

}  // namespace haloport::cli
