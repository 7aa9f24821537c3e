// The memory that this rank shares with one peer. The lower rank of the two owns it; the other is its guest.
#pragma once

#include "transport/shared/segment.hpp"

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <vector>

namespace haloport::transport {

/// What a guest needs to reach a block.
struct BlockAddress {
  SegmentAddress segment;
  std::uint64_t offset = 0;
  bool pooled = false;  ///< whether later blocks may lie in the same segment
};

/// A block is in use while a pointer to it lives at either end. Dropping one touches only the block, so it
/// may outlive its pool.
class BlockPool {
 public:
  struct Offer {
    std::shared_ptr<std::byte> block;
    std::shared_ptr<Segment> segment;
    BlockAddress address;
  };

  /// For the owner: `size` bytes of zeros, to be reached by `way` or a later one. Throws std::system_error.
  Offer offer(std::size_t size, Way way);
  /// For the owner: forgets a segment that the guest could not map.
  void discard(const Segment& segment);

  /// For the guest. Throws std::system_error.
  std::shared_ptr<std::byte> accept(const BlockAddress& address);

 private:
  struct Arena {
    std::shared_ptr<Segment> segment;
    std::map<std::size_t, std::size_t> holes;  // offset to size
    std::map<std::size_t, std::size_t> lent;
  };

  static void reclaim(Arena& arena);
  static bool carve(Arena& arena, std::size_t size, Offer& offer);

  std::list<Arena> arenas_;
  std::map<std::uint64_t, std::shared_ptr<Segment>> visited_;  // by nonce
};

}  // namespace haloport::transport
