// Halos as people write them with MPI alone: the baselines. They fill the ghosts of row-major 3D arrays on a
// periodic grid. A rank owns at least `width` layers.
#pragma once

#include <haloport/halo.hpp>

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace haloport::bench {

/// One axis of a halo. In a box the corners ride along. Sides are low, then high; offsets count elements.
struct AxisStep {
  AxisStep(const Grid& grid, int axis, int width, Stencil stencil);

  std::array<int, 2> neighbours;
  std::array<int, 3> stored{};
  std::array<int, 3> extents{};
  std::array<std::int64_t, 2> owned_layers{};
  std::array<std::int64_t, 2> ghost_layers{};
};

/// Packs by hand, with the inner copy unrolled for widths 1 to 4, and copies directly to itself. All arrays
/// share a message. A box goes axis by axis, and a star all at once.
template <class T>
class PackedHalo {
 public:
  PackedHalo(const Grid& grid, int width, std::size_t arrays = 1, Stencil stencil = Stencil::box);
  void exchange(std::span<T* const> arrays);

 private:
  struct Buffers {
    std::array<std::vector<T>, 2> out;
    std::array<std::vector<T>, 2> in;
    std::array<MPI_Request, 4> requests{};
  };

  void send(std::size_t axis, std::span<T* const> arrays);
  void receive(std::size_t axis, std::span<T* const> arrays);

  MPI_Comm comm_;
  int rank_;
  Stencil stencil_;
  std::vector<AxisStep> steps_;
  std::array<Buffers, 3> buffers_;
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

/// One `MPI_Neighbor_alltoallw` with subarray datatypes, to all 26 neighbours.
class NeighbourHalo {
 public:
  NeighbourHalo(const Grid& grid, int width);
  NeighbourHalo(const NeighbourHalo&) = delete;
  NeighbourHalo& operator=(const NeighbourHalo&) = delete;
  ~NeighbourHalo();

  void exchange(double* array);

 private:
  MPI_Comm graph_ = MPI_COMM_NULL;
  std::vector<MPI_Datatype> types_;
  std::vector<int> ones_;
  std::vector<MPI_Aint> sent_;
  std::vector<MPI_Aint> received_;
};

}  // namespace haloport::bench
