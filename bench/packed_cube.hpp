// The halo of a cubed sphere in hand-packed MPI, with one message for each pair of blocks.
#pragma once

#include <haloport/haloport.hpp>

#include <vector>

namespace haloport::bench {

/// For a scalar with levels, on equal blocks, whose ghosts are equally wide along the first two axes.
class PackedCube {
 public:
  /// With `copies_within`, blocks of one rank copy directly, and send no message.
  PackedCube(const BlockFieldView<double>& u, bool copies_within);

  void exchange();

  /// The cell that a ghost stands for: its tile and its two indices. The tile is -1 beyond a corner.
  static std::array<std::int64_t, 3> source_of(int tile, std::int64_t i, std::int64_t j, std::int64_t side);

 private:
  // A box of one block, from the slowest loop to the fastest.
  struct Strided {
    double* first = nullptr;
    std::array<std::int64_t, 3> strides{};
  };
  struct Move {
    Strided from{};
    Strided to{};
    std::array<std::int64_t, 3> counts{};
    int peer = 0;
    int tag = 0;
    std::vector<double> buffer{};
  };

  void add_move(const BlockFieldView<double>& u, int rank, std::size_t number, const std::array<int, 2>& way,
                bool copies_within);
  static void copy(const Move& move, const Strided& from, const Strided& to);
  static Strided buffer_of(Move& move);

  MPI_Comm comm_;
  std::vector<Move> sends_;
  std::vector<Move> receives_;
  std::vector<Move> copies_;
  std::vector<MPI_Request> requests_;
};

}  // namespace haloport::bench
