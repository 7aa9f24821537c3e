// What each subcommand takes and does. Only main.cpp sees the command line.
#pragma once

#include <string>
#include <vector>

namespace haloport::cli {

struct BenchOptions {
  std::vector<std::string> suites;  ///< empty for all
  bool json = false;
  bool quick = false;
};

/// Each returns the exit status, or throws.
int run_bench(const BenchOptions& options);

}  // namespace haloport::cli
