#include "transport/shared/block_pool.hpp"

#include "core/memory.hpp"
#include "transport/memory_edge.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace haloport::transport {

namespace {

// A process can have only some 65,000 mappings, so small blocks share segments. A large one has its own,
// which the kernel frees as soon as both ends have dropped it.
constexpr std::size_t own_segment_size = std::size_t{256} << 10;
constexpr std::size_t page = 4096;

// Each block starts with the number of ends that have released it.
constexpr std::size_t prefix = block_alignment;

std::atomic<int>& release_count(const Segment& segment, std::size_t offset) {
  return *reinterpret_cast<std::atomic<int>*>(segment.data() + offset);
}

std::shared_ptr<std::byte> hold_block(const std::shared_ptr<Segment>& segment, std::size_t offset) {
  return {segment->data() + offset + prefix, [segment, offset](std::byte* /*block*/) {
            release_count(*segment, offset).fetch_add(1, std::memory_order_release);
          }};
}

}  // namespace

BlockPool::Offer BlockPool::offer(std::size_t size, SharingMethod method) {
  size += prefix;
  Offer offer;
  if (size >= own_segment_size) {
    offer.segment = Segment::create(method, size);
    offer.address.segment = offer.segment->address();
    offer.block = hold_block(offer.segment, 0);
    return offer;
  }

  std::size_t total = 0;
  for (Arena& arena : arenas_) {
    total += arena.segment->address().size;
    if (arena.segment->address().method >= method && allocate_from(arena, size, offer)) return offer;
  }
  // Looking for returned blocks only when room runs out keeps the cost of an offer flat.
  for (Arena& arena : arenas_) {
    reclaim(arena);
    if (arena.segment->address().method >= method && allocate_from(arena, size, offer)) return offer;
  }
  // Growing by a quarter keeps the segments few, and the unused memory small.
  const std::size_t room = detail::round_up(std::max({size, total / 4, 2 * page}), page);
  arenas_.push_back({.segment = Segment::create(method, room), .holes = {{0, room}}, .allocated = {}});
  allocate_from(arenas_.back(), size, offer);
  return offer;
}

void BlockPool::discard(const Segment& segment) {
  arenas_.remove_if([&](const Arena& arena) { return arena.segment.get() == &segment; });
}

std::shared_ptr<std::byte> BlockPool::accept(const BlockAddress& address) {
  const auto known = mapped_.find(address.segment.nonce);
  const std::shared_ptr<Segment> segment =
      known != mapped_.end() ? known->second : Segment::open(address.segment);
  if (address.pooled) mapped_.emplace(address.segment.nonce, segment);
  return hold_block(segment, address.offset);
}

bool BlockPool::allocate_from(Arena& arena, std::size_t size, Offer& offer) {
  const auto hole =
      std::ranges::find_if(arena.holes, [&](const auto& entry) { return entry.second >= size; });
  if (hole == arena.holes.end()) return false;
  const auto [offset, room] = *hole;
  arena.holes.erase(hole);
  if (room > size) arena.holes.emplace(offset + size, room - size);
  arena.allocated.emplace(offset, size);

  std::memset(arena.segment->data() + offset, 0, size);
  offer = {.block = hold_block(arena.segment, offset),
           .segment = arena.segment,
           .address = {.segment = arena.segment->address(), .offset = offset, .pooled = true}};
  return true;
}

void BlockPool::reclaim(Arena& arena) {
  for (auto block = arena.allocated.begin(); block != arena.allocated.end();) {
    if (release_count(*arena.segment, block->first).load(std::memory_order_acquire) == 2) {
      arena.holes.insert(arena.allocated.extract(block++));
    } else {
      ++block;
    }
  }
  for (auto hole = arena.holes.begin(); hole != arena.holes.end();) {
    const auto next = std::next(hole);
    if (next != arena.holes.end() && hole->first + hole->second == next->first) {
      hole->second += next->second;
      arena.holes.erase(next);
    } else {
      hole = next;
    }
  }
}

}  // namespace haloport::transport
