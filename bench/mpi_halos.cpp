#include "mpi_halos.hpp"

#include <algorithm>
#include <cstring>

namespace haloport::bench {

namespace {

struct Pitch {
  std::int64_t plane;
  std::int64_t row;
};

Pitch pitch_of(const std::array<int, 3>& extents) {
  return {std::int64_t{extents[1]} * extents[2], extents[2]};
}

// A width of 0 is not known until run time.
template <std::size_t Width>
void copy_rows(const double* from, Pitch from_pitch, double* to, Pitch to_pitch, std::array<int, 3> extents) {
  const std::size_t bytes = (Width > 0 ? Width : static_cast<std::size_t>(extents[2])) * sizeof(double);
  for (int i = 0; i < extents[0]; ++i) {
    for (int j = 0; j < extents[1]; ++j) {
      std::memcpy(to + i * to_pitch.plane + j * to_pitch.row,
                  from + i * from_pitch.plane + j * from_pitch.row, bytes);
    }
  }
}

void copy_box(const double* from, Pitch from_pitch, double* to, Pitch to_pitch,
              const std::array<int, 3>& extents) {
  constexpr std::array by_width{copy_rows<0>, copy_rows<1>, copy_rows<2>, copy_rows<3>, copy_rows<4>};
  by_width[extents[2] <= 4 ? static_cast<std::size_t>(extents[2]) : 0](from, from_pitch, to, to_pitch,
                                                                       extents);
}

int cells_in(const std::array<int, 3>& extents) { return extents[0] * extents[1] * extents[2]; }

// The strided axis goes first, when its faces are smallest.
std::vector<AxisStep> steps_of(const Grid& grid, int width) {
  return {{grid, 2, width}, {grid, 1, width}, {grid, 0, width}};
}

}  // namespace

AxisStep::AxisStep(const Grid& grid, int axis, int width)
    : neighbours{grid.neighbour(axis, -1), grid.neighbour(axis, 1)} {
  std::int64_t stride = 1;
  std::int64_t corner = 0;
  std::int64_t along = 0;
  for (int a = 2; a >= 0; --a) {
    const auto owned = static_cast<int>(grid.owned().extent(a));
    const auto i = static_cast<std::size_t>(a);
    stored[i] = owned + 2 * width;
    extents[i] = a == axis ? width : a > axis ? stored[i] : owned;
    corner += a < axis ? width * stride : 0;
    along = a == axis ? stride : along;
    stride *= stored[i];
  }
  const std::int64_t owned = grid.owned().extent(axis);
  owned_layers = {corner + width * along, corner + owned * along};
  ghost_layers = {corner, corner + (width + owned) * along};
}

PackedHalo::PackedHalo(const Grid& grid, int width) : comm_(grid.comm()), steps_(steps_of(grid, width)) {
  int most = 0;
  for (const AxisStep& step : steps_) most = std::max(most, cells_in(step.extents));
  out_.fill(std::vector<double>(static_cast<std::size_t>(most)));
  in_ = out_;
}

void PackedHalo::exchange(double* array) {
  MPI_Comm comm = comm_.mpi();
  const int rank = comm_.rank();
  for (const AxisStep& step : steps_) {
    const Pitch stored = pitch_of(step.stored);
    const Pitch packed = pitch_of(step.extents);
    if (step.neighbours[0] == rank) {
      for (const std::size_t side : {0U, 1U}) {
        copy_box(array + step.owned_layers[1 - side], stored, array + step.ghost_layers[side], stored,
                 step.extents);
      }
      continue;
    }
    const int count = cells_in(step.extents);
    std::array<MPI_Request, 4> requests{};
    for (const std::size_t side : {0U, 1U}) {
      MPI_Irecv(in_[side].data(), count, MPI_DOUBLE, step.neighbours[side], static_cast<int>(1 - side), comm,
                &requests[side]);
    }
    for (const std::size_t side : {0U, 1U}) {
      copy_box(array + step.owned_layers[side], stored, out_[side].data(), packed, step.extents);
      MPI_Isend(out_[side].data(), count, MPI_DOUBLE, step.neighbours[side], static_cast<int>(side), comm,
                &requests[2 + side]);
    }
    MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    for (const std::size_t side : {0U, 1U})
      copy_box(in_[side].data(), packed, array + step.ghost_layers[side], stored, step.extents);
  }
}

DatatypeHalo::DatatypeHalo(const Grid& grid, int width) : comm_(grid.comm()), steps_(steps_of(grid, width)) {
  constexpr std::array starts{0, 0, 0};
  for (const AxisStep& step : steps_) {
    MPI_Datatype& type = types_.emplace_back();
    MPI_Type_create_subarray(3, step.stored.data(), step.extents.data(), starts.data(), MPI_ORDER_C,
                             MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
  }
}

DatatypeHalo::~DatatypeHalo() {
  for (MPI_Datatype& type : types_) MPI_Type_free(&type);
}

void DatatypeHalo::exchange(double* array) {
  MPI_Comm comm = comm_.mpi();
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const AxisStep& step = steps_[i];
    std::array<MPI_Request, 4> requests{};
    for (const std::size_t side : {0U, 1U}) {
      MPI_Irecv(array + step.ghost_layers[side], 1, types_[i], step.neighbours[side],
                static_cast<int>(1 - side), comm, &requests[side]);
    }
    for (const std::size_t side : {0U, 1U}) {
      MPI_Isend(array + step.owned_layers[side], 1, types_[i], step.neighbours[side], static_cast<int>(side),
                comm, &requests[2 + side]);
    }
    MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
  }
}

}  // namespace haloport::bench
