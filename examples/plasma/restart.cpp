#include "restart.hpp"

#include <haloport/hdf5.hpp>

void require_restart_files() {}

void save_state(const std::string& path, const haloport::Field<double>& f, int step) {
  haloport::write_hdf5(path, {{"f", f}, {"step", step}});
}

int load_state(const std::string& path, haloport::Field<double>& f) {
  int step = 0;
  haloport::read_hdf5(path, {{"f", f}, {"step", step}});
  return step;
}
