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
template <class T, std::size_t Width>
void copy_rows(const T* from, Pitch from_pitch, T* to, Pitch to_pitch, std::array<int, 3> extents) {
  const std::size_t bytes = (Width > 0 ? Width : static_cast<std::size_t>(extents[2])) * sizeof(T);
  for (int i = 0; i < extents[0]; ++i) {
    for (int j = 0; j < extents[1]; ++j) {
      std::memcpy(to + i * to_pitch.plane + j * to_pitch.row,
                  from + i * from_pitch.plane + j * from_pitch.row, bytes);
    }
  }
}

template <class T>
void copy_box(const T* from, Pitch from_pitch, T* to, Pitch to_pitch, const std::array<int, 3>& extents) {
  constexpr std::array by_width{copy_rows<T, 0>, copy_rows<T, 1>, copy_rows<T, 2>, copy_rows<T, 3>,
                                copy_rows<T, 4>};
  by_width[extents[2] <= 4 ? static_cast<std::size_t>(extents[2]) : 0](from, from_pitch, to, to_pitch,
                                                                       extents);
}

int cells_in(const std::array<int, 3>& extents) { return extents[0] * extents[1] * extents[2]; }

MPI_Datatype subarray(const std::array<int, 3>& stored, const std::array<int, 3>& extents) {
  constexpr std::array starts{0, 0, 0};
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_subarray(3, stored.data(), extents.data(), starts.data(), MPI_ORDER_C, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  return type;
}

// The strided axis goes first, when its faces are smallest.
std::vector<AxisStep> steps_of(const Grid& grid, int width, Stencil stencil = Stencil::box) {
  return {{grid, 2, width, stencil}, {grid, 1, width, stencil}, {grid, 0, width, stencil}};
}

}  // namespace

AxisStep::AxisStep(const Grid& grid, int axis, int width, Stencil stencil)
    : neighbours{grid.neighbour(axis, -1), grid.neighbour(axis, 1)} {
  std::int64_t stride = 1;
  std::int64_t corner = 0;
  std::int64_t along = 0;
  for (int a = 2; a >= 0; --a) {
    const auto owned = static_cast<int>(grid.owned().extent(a));
    const auto i = static_cast<std::size_t>(a);
    stored[i] = owned + 2 * width;
    const bool with_ghosts = a > axis && stencil == Stencil::box;
    extents[i] = a == axis ? width : with_ghosts ? stored[i] : owned;
    corner += a == axis || with_ghosts ? 0 : width * stride;
    along = a == axis ? stride : along;
    stride *= stored[i];
  }
  const std::int64_t owned = grid.owned().extent(axis);
  owned_layers = {corner + width * along, corner + owned * along};
  ghost_layers = {corner, corner + (width + owned) * along};
}

template <class T>
PackedHalo<T>::PackedHalo(const Grid& grid, int width, std::size_t arrays, Stencil stencil)
    : comm_(grid.comm().mpi()),
      rank_(grid.comm().rank()),
      stencil_(stencil),
      steps_(steps_of(grid, width, stencil)) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (steps_[axis].neighbours[0] == rank_) continue;
    buffers_[axis].out.fill(
        std::vector<T>(arrays * static_cast<std::size_t>(cells_in(steps_[axis].extents))));
    buffers_[axis].in = buffers_[axis].out;
  }
}

template <class T>
void PackedHalo<T>::send(std::size_t axis, std::span<T* const> arrays) {
  const AxisStep& step = steps_[axis];
  auto& [out, in, requests] = buffers_[axis];
  const auto bytes = static_cast<int>(in[0].size() * sizeof(T));
  for (const std::size_t side : {0U, 1U})
    MPI_Irecv(in[side].data(), bytes, MPI_BYTE, step.neighbours[side], static_cast<int>(2 * axis + 1 - side),
              comm_, &requests[side]);
  for (const std::size_t side : {0U, 1U}) {
    T* packed = out[side].data();
    for (const T* const array : arrays) {
      copy_box(array + step.owned_layers[side], pitch_of(step.stored), packed, pitch_of(step.extents),
               step.extents);
      packed += cells_in(step.extents);
    }
    MPI_Isend(out[side].data(), bytes, MPI_BYTE, step.neighbours[side], static_cast<int>(2 * axis + side),
              comm_, &requests[2 + side]);
  }
}

template <class T>
void PackedHalo<T>::receive(std::size_t axis, std::span<T* const> arrays) {
  const AxisStep& step = steps_[axis];
  MPI_Waitall(4, buffers_[axis].requests.data(), MPI_STATUSES_IGNORE);
  for (const std::size_t side : {0U, 1U}) {
    const T* packed = buffers_[axis].in[side].data();
    for (T* const array : arrays) {
      copy_box(packed, pitch_of(step.extents), array + step.ghost_layers[side], pitch_of(step.stored),
               step.extents);
      packed += cells_in(step.extents);
    }
  }
}

template <class T>
void PackedHalo<T>::exchange(std::span<T* const> arrays) {
  const auto is_own = [&](std::size_t axis) { return steps_[axis].neighbours[0] == rank_; };
  const bool star = stencil_ == Stencil::star;
  for (std::size_t axis = 0; axis < 3 && star; ++axis) {
    if (!is_own(axis)) send(axis, arrays);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const AxisStep& step = steps_[axis];
    if (is_own(axis)) {
      for (T* const array : arrays) {
        for (const std::size_t side : {0U, 1U})
          copy_box(array + step.owned_layers[1 - side], pitch_of(step.stored),
                   array + step.ghost_layers[side], pitch_of(step.stored), step.extents);
      }
    } else if (!star) {
      send(axis, arrays);
      receive(axis, arrays);
    }
  }
  for (std::size_t axis = 0; axis < 3 && star; ++axis) {
    if (!is_own(axis)) receive(axis, arrays);
  }
}

template class PackedHalo<float>;
template class PackedHalo<double>;

DatatypeHalo::DatatypeHalo(const Grid& grid, int width) : comm_(grid.comm()), steps_(steps_of(grid, width)) {
  for (const AxisStep& step : steps_) types_.push_back(subarray(step.stored, step.extents));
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

NeighbourHalo::NeighbourHalo(const Grid& grid, int width) : ones_(26, 1) {
  std::vector<int> to;
  std::vector<int> from;
  const std::array<int, 3> stored = AxisStep(grid, 0, width, Stencil::box).stored;
  for (const Index& direction : Box{{-1, -1, -1}, {2, 2, 2}}) {
    if (direction == Index{0, 0, 0}) continue;
    Index ahead = grid.coords();
    Index behind = ahead;
    std::array<int, 3> extents{};
    MPI_Aint sent = 0;
    MPI_Aint received = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const int owned = stored[axis] - 2 * width;
      ahead[axis] += direction[axis];
      behind[axis] -= direction[axis];
      extents[axis] = direction[axis] == 0 ? owned : width;
      sent = sent * stored[axis] + (direction[axis] > 0 ? owned : width);
      received = received * stored[axis] + (direction[axis] > 0    ? 0
                                            : direction[axis] == 0 ? width
                                                                   : width + owned);
    }
    to.push_back(grid.processes().rank_at(ahead));
    from.push_back(grid.processes().rank_at(behind));
    sent_.push_back(sent * MPI_Aint{sizeof(double)});
    received_.push_back((received - 1) * MPI_Aint{sizeof(double)});
    types_.push_back(subarray(stored, extents));
  }
  MPI_Dist_graph_create_adjacent(grid.comm().mpi(), 26, from.data(), ones_.data(), 26, to.data(),
                                 ones_.data(), MPI_INFO_NULL, 0, &graph_);
}

NeighbourHalo::~NeighbourHalo() {
  for (MPI_Datatype& type : types_) MPI_Type_free(&type);
  MPI_Comm_free(&graph_);
}

// The two buffers must differ, so the second starts one element on.
void NeighbourHalo::exchange(double* array) {
  MPI_Neighbor_alltoallw(array, ones_.data(), sent_.data(), types_.data(), array + 1, ones_.data(),
                         received_.data(), types_.data(), graph_);
}

}  // namespace haloport::bench
