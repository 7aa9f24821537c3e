// The baseline for sums and for many axes.
#pragma once

#include <haloport/grid.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace haloport::bench {

/// Hand-packed MPI, axis by axis, on a row-major periodic array of doubles with the components innermost.
/// Runs of 1 to 4 doubles are unrolled, and a rank copies directly to itself.
class PackedRuns {
 public:
  PackedRuns(const Grid& grid, int width, int components);
  void exchange(double* array);
  /// The steps backwards, adding. Unlike Haloport it spares itself the work of keeping the ghosts.
  void accumulate(double* array);

 private:
  // One step's face is `rows` runs, `pitch` apart, from each of the `starts`.
  struct Face {
    std::array<int, 2> neighbours{};
    std::vector<std::int64_t> starts{0};
    std::int64_t rows = 1;
    std::int64_t pitch = 0;
    std::int64_t run = 0;
    std::array<std::int64_t, 2> owned{};
    std::array<std::int64_t, 2> ghosts{};
  };

  template <bool Add>
  void step(const Face& face, double* array);

  Comm comm_;
  std::vector<Face> faces_;
  std::array<std::vector<double>, 2> out_;
  std::array<std::vector<double>, 2> in_;
};

}  // namespace haloport::bench
