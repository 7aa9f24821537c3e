// Usage: mpirun -n 2 --bind-to core fftw_bench [--quick] [--json]
#include "report.hpp"
#include "spectral/pencil_fft.hpp"

#include <fftw3-mpi.h>

#include <cmath>

namespace haloport::bench {
namespace {

// FFTW's real rows are padded to whole complex numbers.
class FftwTransform {
 public:
  FftwTransform(const Comm& world, std::int64_t n, unsigned effort) {
    std::ptrdiff_t rows = 0;
    std::ptrdiff_t first_row = 0;
    const std::ptrdiff_t size = fftw_mpi_local_size_3d_transposed(n, n, n / 2 + 1, world.mpi(), &planes,
                                                                  &first_plane, &rows, &first_row);
    points = fftw_alloc_real(2 * static_cast<std::size_t>(size));
    modes = fftw_alloc_complex(static_cast<std::size_t>(size));
    forward = fftw_mpi_plan_dft_r2c_3d(n, n, n, points, modes, world.mpi(),
                                       effort | FFTW_MPI_TRANSPOSED_OUT | FFTW_DESTROY_INPUT);
    backward = fftw_mpi_plan_dft_c2r_3d(n, n, n, modes, points, world.mpi(), effort | FFTW_MPI_TRANSPOSED_IN);
  }
  FftwTransform(const FftwTransform&) = delete;
  FftwTransform& operator=(const FftwTransform&) = delete;
  ~FftwTransform() {
    fftw_destroy_plan(forward);
    fftw_destroy_plan(backward);
    fftw_free(points);
    fftw_free(modes);
  }

  std::ptrdiff_t planes = 0;
  std::ptrdiff_t first_plane = 0;
  double* points;
  fftw_complex* modes;
  fftw_plan forward;
  fftw_plan backward;
};

// `points` has `rows` rows of n, which lie `pitch` apart. There and back multiplies them by n^3.
Contender round_trip(double* points, std::int64_t rows, std::int64_t n, std::int64_t pitch, int rank,
                     const std::function<void()>& run) {
  const auto value = [=](std::int64_t row, std::int64_t k) {
    return static_cast<double>((row * 31 + k * 7 + rank) & 255);
  };
  const auto write = [=] {
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t k = 0; k < n; ++k) points[row * pitch + k] = value(row, k);
    }
  };
  const auto verify = [=] {
    write();
    run();
    double error = 0;
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t k = 0; k < n; ++k)
        error += std::abs(points[row * pitch + k] / static_cast<double>(n * n * n) - value(row, k));
    }
    return error < 1e-11 * static_cast<double>(rows * n);
  };
  return {.run = run, .verify = verify, .before = write};
}

std::vector<Table> fftw_suite(const Harness& harness) {
  const Comm& world = harness.world();
  Table table{.title = "3D FFT there and back",
              .columns = {"FFTW on Haloport", "FFTW's own MPI"},
              .comparisons = {{.worst_target = 1}}};
  fftw_mpi_init();
  for (const std::int64_t n : {64, 96, 128, 192, 256}) {
    const unsigned effort = harness.quick() ? FFTW_ESTIMATE : FFTW_MEASURE;
    PencilFft ours(world, n, effort);
    const FftwTransform theirs(world, n, effort);
    const auto run_ours = [&] {
      ours.forward();
      ours.backward();
    };
    const auto run_theirs = [&] {
      fftw_execute(theirs.forward);
      fftw_execute(theirs.backward);
    };
    harness.race(table, std::to_string(n) + "^3",
                 {round_trip(ours.points().data(), ours.points().size() / n, n, n, world.rank(), run_ours),
                  round_trip(theirs.points, theirs.planes * n, n, n + 2, world.rank(), run_theirs)});
    if (harness.quick()) break;
  }
  return {table};
}

}  // namespace
}  // namespace haloport::bench

int main(int argc, char** argv) {
  return haloport::bench::run_alone(argc, argv, haloport::bench::fftw_suite);
}
