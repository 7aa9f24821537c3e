#include "versus_mpi.hpp"

#include <cstdio>

void race_plain_mpi(const haloport::Field<double>& /*u*/, const Step& /*step*/) {
  std::puts("halo time: not compared, since this build has no MPI");
}
