#include "versus_mpi.hpp"

#include "mpi_halos.hpp"

#include <haloport/haloport.hpp>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <vector>

namespace {

double median_microseconds(const haloport::Comm& comm, std::vector<double> seconds) {
  std::ranges::sort(seconds);
  return 1e6 * comm.max(seconds[seconds.size() / 2]);
}

}  // namespace

void race_plain_mpi(const haloport::Field<double>& u, const Step& step) {
  const haloport::Comm& comm = u.grid().comm();
  if (comm.any(u.local().empty())) return;  // the hand-written halo cannot skip a rank

  // Both fill faces, edges and corners.
  haloport::Halo ours(u);
  haloport::bench::PackedHalo<double> theirs(u.grid(), 1);
  std::array fields{u, u};
  haloport::Field<double> next = u;
  std::array<std::vector<double>, 2> times;
  for (std::size_t turn = 0; turn < 100; ++turn) {
    const std::size_t who = turn / 5 % 2;
    comm.barrier();
    const double start = haloport::wall_time();
    who == 0 ? ours.exchange(fields[who]) : theirs.exchange(std::array{fields[who].data()});
    times[who].push_back(haloport::wall_time() - start);
    step(fields[who], next);
    std::swap(fields[who], next);
  }
  if (haloport::exact_dot(fields[0], u) != haloport::exact_dot(fields[1], u))
    throw std::logic_error("heat: the two halos disagree");

  const double haloport_time = median_microseconds(comm, times[0]);
  const double mpi_time = median_microseconds(comm, times[1]);
  if (comm.rank() == 0)
    std::printf("halo time: Haloport %.1f us, plain MPI %.1f us (%.2fx)\n", haloport_time, mpi_time,
                mpi_time / haloport_time);
}
