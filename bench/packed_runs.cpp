#include "packed_runs.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstring>

namespace haloport::bench {

namespace {

// A `Run` of 0 is not known until run time.
template <bool Add, std::int64_t Run>
void move_runs(const double* __restrict from, std::int64_t from_pitch, double* __restrict to,
               std::int64_t to_pitch, std::int64_t rows, std::int64_t run) {
  const std::int64_t length = Run > 0 ? Run : run;
  for (std::int64_t row = 0; row < rows; ++row, from += from_pitch, to += to_pitch) {
    if constexpr (Add) {
      for (std::int64_t i = 0; i < length; ++i) to[i] += from[i];
    } else {
      std::memcpy(to, from, static_cast<std::size_t>(length) * sizeof(double));
    }
  }
}

template <bool Add>
auto mover_for(std::int64_t run) {
  constexpr std::array by_run{move_runs<Add, 0>, move_runs<Add, 1>, move_runs<Add, 2>, move_runs<Add, 3>,
                              move_runs<Add, 4>};
  return by_run[run <= 4 ? static_cast<std::size_t>(run) : 0];
}

}  // namespace

// The strided axis goes first, when its faces are smallest.
PackedRuns::PackedRuns(const Grid& grid, int width, int components) : comm_(grid.comm()) {
  const Index owned = grid.owned().extents();
  Index strides = owned;
  std::int64_t stride = components;
  for (int axis = grid.axes() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= owned[axis] + 2L * width;
  }
  for (int axis = grid.axes() - 1; axis >= 0; --axis) {
    const std::int64_t along = strides[axis];
    Face face{.neighbours = {grid.neighbour(axis, -1), grid.neighbour(axis, 1)},
              .run = width * along,
              .owned = {width * along, owned[axis] * along},
              .ghosts = {0, (width + owned[axis]) * along}};
    for (int slower = 0; slower < axis; ++slower) {
      face.rows = owned[slower];
      face.pitch = strides[slower];
      std::vector<std::int64_t> starts;
      for (const std::int64_t start : face.starts) {
        for (std::int64_t i = 0; i < (slower + 1 < axis ? face.rows : 1); ++i)
          starts.push_back(start + (width + i) * face.pitch);
      }
      face.starts = starts;
    }
    const std::size_t size = face.starts.size() * static_cast<std::size_t>(face.rows * face.run);
    if (face.neighbours[0] != comm_.rank() && size > out_[0].size()) out_.fill(std::vector<double>(size));
    faces_.push_back(face);
  }
  in_ = out_;
}

template <bool Add>
void PackedRuns::step(const Face& face, double* array) {
  const std::array<std::int64_t, 2>& sources = Add ? face.ghosts : face.owned;
  const std::array<std::int64_t, 2>& targets = Add ? face.owned : face.ghosts;
  const auto pack = mover_for<false>(face.run);
  const auto unpack = mover_for<Add>(face.run);
  if (face.neighbours[0] == comm_.rank()) {
    for (const std::size_t side : {0U, 1U}) {
      for (const std::int64_t start : face.starts)
        unpack(array + start + sources[1 - side], face.pitch, array + start + targets[side], face.pitch,
               face.rows, face.run);
    }
    return;
  }
  const std::int64_t sheet = face.rows * face.run;
  const auto count = static_cast<int>(std::ssize(face.starts) * sheet);
  MPI_Comm comm = comm_.mpi();
  std::array<MPI_Request, 4> requests{};
  for (const std::size_t side : {0U, 1U})
    MPI_Irecv(in_[side].data(), count, MPI_DOUBLE, face.neighbours[side], static_cast<int>(1 - side), comm,
              &requests[side]);
  for (const std::size_t side : {0U, 1U}) {
    double* buffer = out_[side].data();
    for (const std::int64_t start : face.starts) {
      pack(array + start + sources[side], face.pitch, buffer, face.run, face.rows, face.run);
      buffer += sheet;
    }
    MPI_Isend(out_[side].data(), count, MPI_DOUBLE, face.neighbours[side], static_cast<int>(side), comm,
              &requests[2 + side]);
  }
  MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
  for (const std::size_t side : {0U, 1U}) {
    const double* buffer = in_[side].data();
    for (const std::int64_t start : face.starts) {
      unpack(buffer, face.run, array + start + targets[side], face.pitch, face.rows, face.run);
      buffer += sheet;
    }
  }
}

void PackedRuns::exchange(double* array) {
  for (const Face& face : faces_) step<false>(face, array);
}

void PackedRuns::accumulate(double* array) {
  std::for_each(faces_.rbegin(), faces_.rend(), [&](const Face& face) { step<true>(face, array); });
}

}  // namespace haloport::bench
