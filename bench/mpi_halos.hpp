// Halos as people write them with MPI alone: the baselines. Both fill the ghosts of a row-major 3D array of
// doubles on a periodic grid, axis by axis, so that corners ride along. A rank owns at least `width` layers.
#pragma once

#include <haloport/grid.hpp>

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace haloport::bench {

/// One step of the axis-by-axis scheme. Sides are low, then high; offsets count doubles.
struct AxisStep {
  AxisStep(const Grid& grid, int axis, int width);

  std::array<int, 2> neighbours;
  std::array<int, 3> stored{};
  std::array<int, 3> extents{};
  std::array<std::int64_t, 2> owned_layers{};
  std::array<std::int64_t, 2> ghost_layers{};
};

/// Packs by hand, with the inner copy unrolled for widths 1 to 4, and copies directly to itself.
class PackedHalo {
 public:
  PackedHalo(const Grid& grid, int width);
  void exchange(double* array);

 private:
  Comm comm_;
  std::vector<AxisStep> steps_;
  std::array<std::vector<double>, 2> out_;
  std::array<std::vector<double>, 2> in_;
};

/// Leaves the packing to MPI's subarray datatypes.
class DatatypeHalo {
 public:
  DatatypeHalo(const Grid& grid, int width);
  DatatypeHalo(const DatatypeHalo&) = delete;
  DatatypeHalo& operator=(const DatatypeHalo&) = delete;
  ~DatatypeHalo();

  void exchange(double* array);

 private:
  Comm comm_;
  std::vector<AxisStep> steps_;
  std::vector<MPI_Datatype> types_;
};

}  // namespace haloport::bench
