// An edge whose buffers swap owners in memory that both ends can reach.
#pragma once

#include "transport/edge.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace haloport::transport {

/// Processors fetch cache lines in pairs, so what two ranks write is kept this far apart.
inline constexpr std::size_t block_alignment = 128;

/// Each lane has two buffers, and each end owns one of them, or none between `send` and `take`.
///
/// Memory order: a sender's reads and writes of a buffer come before its release store of the round, and
/// the receiver touches the buffer only after its acquire load has seen that round. So every access by one
/// owner happens before every access by the next. An end that waits reads only the round, which is atomic,
/// and which cannot move past the value it waits for until it has sent that buffer itself. Nothing
/// here needs more order than that pair gives, so it holds on Arm and POWER as on x86.
class MemoryEdge final : public Edge {
 public:
  enum class End { first, second, both };

  /// The bytes of the block that the two ends share.
  [[nodiscard]] static std::size_t block_size(const Lanes& lanes);

  /// `block` starts as zeros, is aligned to `block_alignment`, and lives as long as the pointer to it.
  /// With `End::both` the edge leads back to itself.
  MemoryEdge(std::shared_ptr<std::byte> block, const Lanes& lanes, End end, Route route);

  [[nodiscard]] Route route() const noexcept override { return route_; }

  [[nodiscard]] std::byte* buffer(std::size_t lane) const noexcept override {
    return reinterpret_cast<std::byte*>(lanes_[lane].mine) + payload_offset_;
  }

  void send(std::size_t lane, std::size_t bytes) noexcept override {
    Lane& state = lanes_[lane];
    state.mine->bytes = bytes;
    state.mine->round.store(++state.round, std::memory_order_release);
  }

  [[nodiscard]] bool arrived(std::size_t lane) noexcept override {
    return lanes_[lane].theirs->round.load(std::memory_order_acquire) == lanes_[lane].round;
  }

  std::span<std::byte> take(std::size_t lane) noexcept override {
    std::swap(lanes_[lane].mine, lanes_[lane].theirs);
    return {buffer(lane), lanes_[lane].mine->bytes};
  }

 private:
  // A small payload follows in the same cache line, so that one transfer brings all of it.
  struct Header {
    std::atomic<std::uint64_t> round;
    std::size_t bytes;
  };
  static_assert(std::atomic<std::uint64_t>::is_always_lock_free, "a lock would not be shared between ranks");

  struct Lane {
    Header* mine = nullptr;
    Header* theirs = nullptr;
    std::uint64_t round = 0;
  };

  static std::size_t payload_offset(const Lanes& lanes);
  static std::size_t buffer_size(const Lanes& lanes, std::size_t capacity);

  std::shared_ptr<std::byte> block_;
  std::vector<Lane> lanes_;
  std::size_t payload_offset_;
  Route route_;
};

/// A block on the heap, for an edge within one process.
std::shared_ptr<std::byte> private_block(const Lanes& lanes);

/// An edge within this process that leads back to the same end.
std::unique_ptr<Edge> loop_edge(const Lanes& lanes);
/// The two ends of an edge within this process.
std::array<std::unique_ptr<Edge>, 2> edge_to_self(const Lanes& lanes);

}  // namespace haloport::transport
