// A plan that is ready to run: its transfers are compiled by a packer, and cut to fit an executor's edges.
#pragma once

#include "diagnosis/profile.hpp"
#include "exchange/edge_cache.hpp"
#include "exchange/pieces.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace haloport::detail {

struct CompiledPlan {
  using Sliced = SlicedCopy<Packer::CompiledCopy>;
  using Copies = std::vector<Sliced>;

  struct Peer {
    /// How far the current run has come.
    struct Cursor {
      std::size_t sent = 0;  ///< pieces
      std::size_t taken = 0;
      SlicePosition sends{};
      SlicePosition receives{};
      SlicePosition posted{};     ///< of the receives, ahead of those that were taken
      std::size_t borrowing = 0;  ///< pieces up to the last one that MPI moves from or to the caller's arrays
      bool in_parallel = false;
    };

    [[nodiscard]] std::size_t lane(std::size_t piece) const noexcept {
      piece += first_lane;
      return piece < window ? piece : piece % window;
    }

    Cursor at{};
    transport::Edge* edge = nullptr;
    std::size_t pieces = 0;
    std::size_t window = 0;
    std::size_t first_lane = 0;  ///< an earlier stage may have used the same edge
    PieceLimit limit{};
    bool one_mark = false;
    Copies sends{};
    Copies receives{};
    std::int64_t bytes_sent = 0;
    std::int64_t bytes_received = 0;
    int rank = no_rank;
    std::string label{};
  };

  struct CompiledStage {
    std::vector<Peer> peers;
    std::size_t most_at_once = 0;  ///< of the pieces that any peer gets as the stage begins
    std::size_t pieces = 0;        ///< of all peers
    Copies while_sending;
    Copies after_receiving;
    Copies fused;
    std::size_t local_slices = 0;  ///< of `while_sending`
    /// The pieces or slices of its own that this rank copies in one turn. A look at a peer through MPI may
    /// cost a system call, which takes as long as one such copy.
    std::size_t own_steps = 1;
  };

  /// Involves no other rank. `name` is for messages and the profile.
  CompiledPlan(const ExchangePlan& given, const EdgeCache& edges, const Packer& its_packer, std::string name);

  /// Sets the reduction of a plan from `reversed`.
  void combine_by(Reduction reduction);

  /// These two handle the piece at `at`, and move `at` to the next. `pack` returns its bytes.
  std::int64_t pack(const Peer& peer, SlicePosition& at, std::byte* piece) const noexcept {
    return next_piece(peer.sends, peer.limit, at,
                      [&](const Sliced& send, const Slice& slice, std::int64_t to) {
                        packer->run(send.copy_of(slice), arrays[send.from_array] + slice.from, piece + to,
                                    send.from_array, send.from_array);
                      });
  }
  void unpack(const Peer& peer, SlicePosition& at, const std::byte* piece) const noexcept {
    next_piece(peer.receives, peer.limit, at,
               [&](const Sliced& receive, const Slice& slice, std::int64_t from) {
                 packer->run(receive.copy_of(slice), piece + from, arrays[receive.to_array] + slice.to,
                             receive.to_array, receive.to_array);
               });
  }
  /// Where the piece at `at` lies in one run, among a peer's sends or its receives. Empty if it does not. It
  /// moves `at` too.
  [[nodiscard]] std::span<std::byte> run_of(const Peer& peer, bool sending, SlicePosition& at) const noexcept;
  void copy(const Sliced& local, const Slice& slice) const noexcept {
    packer->run(local.copy_of(slice), arrays[local.from_array] + slice.from,
                arrays[local.to_array] + slice.to, local.from_array, local.to_array);
  }
  /// For copies of one slice each, which are all but the `while_sending` of `Ordering::none`.
  void copy(const Copies& locals) const noexcept {
    for (const Sliced& local : locals) copy(local, local[0]);
  }

  const Packer* packer;
  std::vector<std::byte*> arrays;  ///< the caller's, the scratch arrays, and the cells of the fills
  std::vector<CompiledStage> stages;
  Copies fills;
  Ordering ordering = Ordering::by_stage;
  std::optional<Reduction> how;
  bool buffered = false;
  bool backwards = false;
  bool takes_in_order = false;  ///< whether a peer's pieces wait for those of the peers before it
  bool forwards = false;        ///< whether a start leaves anything to be sent later
  diagnosis::ProfileCounters* counters;
  std::string call;
  std::vector<std::shared_ptr<std::byte>> owned;
  const std::byte* poison = nullptr;  ///< a piece of 0xFF, if the plan poisons

 private:
  Peer compile(const PeerTransfers& transfers, const Pieces& pieces);
  CompiledStage compile(const Stage& stage, const ExchangePlan& plan);
  Copies compile_each(std::span<const Transfer> transfers, std::int64_t limit,
                      Transfer (*with_buffer)(const Transfer&) = nullptr);
  std::byte* own(std::size_t bytes, std::span<const std::byte> first_bytes = {});

  std::int64_t device_jobs_ = 0;
};

}  // namespace haloport::detail
