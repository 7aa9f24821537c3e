// The memory that this rank shares with one peer. The owner of a block allocates it; the peer maps it.
#pragma once

#include "transport/shared/segment.hpp"

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <vector>

namespace haloport::transport {

/// What the peer needs to map a block.
struct BlockAddress {
  SegmentAddress segment;
  std::uint64_t offset = 0;
  bool pooled = false;  ///< whether later blocks may lie in the same segment
};

/// A block is in use while either end holds a pointer to it. Releasing the pointer touches only the block, so
/// a block may outlive its pool.
class BlockPool {
 public:
  struct Offer {
    std::shared_ptr<std::byte> block;
    std::shared_ptr<Segment> segment;
    BlockAddress address;
  };

  /// For the owner: `size` zeroed bytes, shared by `method` or a later one. Throws std::system_error.
  Offer offer(std::size_t size, SharingMethod method);
  /// For the owner: forgets a segment that the peer could not map.
  void discard(const Segment& segment);

  /// For the peer: maps an offered block. Throws std::system_error.
  std::shared_ptr<std::byte> accept(const BlockAddress& address);

 private:
  struct Arena {
    std::shared_ptr<Segment> segment;
    std::map<std::size_t, std::size_t> holes;  // offset to size
    std::map<std::size_t, std::size_t> allocated;
  };

  static void reclaim(Arena& arena);
  static bool allocate_from(Arena& arena, std::size_t size, Offer& offer);

  std::list<Arena> arenas_;
  std::map<std::uint64_t, std::shared_ptr<Segment>> mapped_;  // by nonce
};

}  // namespace haloport::transport
