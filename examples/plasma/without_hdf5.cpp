#include "restart.hpp"

#include <stdexcept>

void require_restart_files() {
  throw std::runtime_error(
      "plasma: --save and --restart need HDF5, which this build lacks; install it and configure Haloport "
      "again");
}

void save_state(const std::string& /*path*/, const haloport::Field<double>& /*f*/, int /*step*/) {
  require_restart_files();
}

int load_state(const std::string& /*path*/, haloport::Field<double>& /*f*/) {
  require_restart_files();
  return 0;
}
