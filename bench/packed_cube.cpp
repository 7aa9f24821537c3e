#include "packed_cube.hpp"

#include <algorithm>

namespace haloport::bench {

std::array<std::int64_t, 3> PackedCube::source_of(int tile, std::int64_t i, std::int64_t j,
                                                  std::int64_t side) {
  const std::int64_t last = side - 1;
  const bool even = tile % 2 == 0;
  using Cell = std::array<std::int64_t, 3>;
  const auto in = [&](int tiles_on, std::int64_t x, std::int64_t y) {
    return Cell{(tile + tiles_on + 6) % 6, x, y};
  };
  if ((i < 0 || i > last) && (j < 0 || j > last)) return {-1, 0, 0};
  if (i > last) return even ? in(1, i - side, j) : in(2, last - j, i - side);
  if (j > last) return even ? in(2, j - side, last - i) : in(1, i, j - side);
  if (i < 0) return even ? in(-2, last - j, i + side) : in(-1, i + side, j);
  if (j < 0) return even ? in(-1, i, j + side) : in(-2, j + side, last - i);
  return {tile, i, j};
}

PackedCube::PackedCube(const BlockFieldView<double>& u, bool copies_within) : comm_(u.comm().mpi()) {
  for (int rank = 0; rank < u.comm().size(); ++rank) {
    for (std::size_t number = 0; number < u.block_grid().blocks(rank).size(); ++number) {
      for (int way = 0; way < 9; ++way) {
        if (way != 4) add_move(u, rank, number, {way / 3 - 1, way % 3 - 1}, copies_within);
      }
    }
  }
  requests_.resize(sends_.size() + receives_.size());
}

void PackedCube::add_move(const BlockFieldView<double>& u, int rank, std::size_t number,
                          const std::array<int, 2>& way, bool copies_within) {
  const BlockGrid& grid = u.block_grid();
  const Block& block = grid.blocks(rank)[number];
  const std::int64_t width = u.spec().ghosts.low[0];
  const auto first = [&](int axis, int sign) {
    return sign < 0 ? block.box.start[axis] - width : sign > 0 ? block.box.stop[axis] : block.box.start[axis];
  };
  const auto source = [&](std::int64_t di, std::int64_t dj) {
    return source_of(block.tile, first(0, way[0]) + di, first(1, way[1]) + dj, grid.domain().cells()[0]);
  };
  const std::array corner = source(0, 0);
  if (corner[0] < 0) return;
  const Index cell{corner[1], corner[2], 0};
  const int owner = grid.owner(static_cast<int>(corner[0]), cell);
  const int here = u.comm().rank();
  Move move{.counts = {way[0] != 0 ? width : block.box.extent(0), way[1] != 0 ? width : block.box.extent(1),
                       block.box.extent(2)},
            .tag = 9 * static_cast<int>(number) + 3 * way[0] + way[1] + 4};
  if (rank == here) {
    const FieldView<double>& to = u[number];
    move.to = {&to(first(0, way[0]) - block.box.start[0], first(1, way[1]) - block.box.start[1], 0),
               {to.stride(0), to.stride(1), to.stride(2)}};
  }
  if (owner == here) {
    const auto held = std::ranges::find_if(
        grid.blocks(), [&](const Block& each) { return each.tile == corner[0] && each.box.contains(cell); });
    const FieldView<double>& from = u[static_cast<std::size_t>(held - grid.blocks().begin())];
    const auto at = [&](const std::array<std::int64_t, 3>& place) {
      return &from(place[1] - held->box.start[0], place[2] - held->box.start[1], 0);
    };
    move.from = {at(corner), {at(source(1, 0)) - at(corner), at(source(0, 1)) - at(corner), from.stride(2)}};
  }
  if (u.spec().order == Order::column_major) {
    for (std::array<std::int64_t, 3>* list : {&move.counts, &move.from.strides, &move.to.strides})
      std::ranges::reverse(*list);
  }
  if (rank == here && owner == here && copies_within) return copies_.push_back(move);
  if (rank == here || owner == here)
    move.buffer.resize(static_cast<std::size_t>(move.counts[0] * move.counts[1] * move.counts[2]));
  if (rank == here) receives_.emplace_back(move).peer = owner;
  if (owner == here) sends_.emplace_back(move).peer = rank;
}

void PackedCube::copy(const Move& move, const Strided& from, const Strided& to) {
  const auto [planes, rows, length] = move.counts;
  for (std::int64_t plane = 0; plane < planes; ++plane) {
    for (std::int64_t row = 0; row < rows; ++row) {
      const double* __restrict const read = from.first + plane * from.strides[0] + row * from.strides[1];
      double* __restrict const written = to.first + plane * to.strides[0] + row * to.strides[1];
      if (from.strides[2] == 1 && length > 8) {
        std::copy_n(read, length, written);
      } else {
        for (std::int64_t i = 0; i < length; ++i) written[i] = read[i * from.strides[2]];
      }
    }
  }
}

auto PackedCube::buffer_of(Move& move) -> Strided {
  return {move.buffer.data(), {move.counts[1] * move.counts[2], move.counts[2], 1}};
}

void PackedCube::exchange() {
  MPI_Request* request = requests_.data();
  for (Move& move : receives_)
    MPI_Irecv(move.buffer.data(), static_cast<int>(move.buffer.size()), MPI_DOUBLE, move.peer, move.tag,
              comm_, request++);
  for (Move& move : sends_) {
    copy(move, move.from, buffer_of(move));
    MPI_Isend(move.buffer.data(), static_cast<int>(move.buffer.size()), MPI_DOUBLE, move.peer, move.tag,
              comm_, request++);
  }
  for (const Move& move : copies_) copy(move, move.from, move.to);
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  for (Move& move : receives_) copy(move, buffer_of(move), move.to);
}

}  // namespace haloport::bench
