#include "transport/memory_edge.hpp"

#include "core/memory.hpp"

#include <algorithm>

namespace haloport::transport {

using detail::round_up;

namespace {
std::size_t buffer_alignment(const Lanes& lanes) { return std::max(block_alignment, lanes.alignment); }
}  // namespace

std::size_t MemoryEdge::payload_offset(const Lanes& lanes) {
  return round_up(sizeof(Header), lanes.alignment);
}

std::size_t MemoryEdge::buffer_size(const Lanes& lanes, std::size_t capacity) {
  return round_up(payload_offset(lanes) + capacity, buffer_alignment(lanes));
}

std::size_t MemoryEdge::block_size(const Lanes& lanes) {
  std::size_t size = buffer_alignment(lanes) - block_alignment;
  for (const std::size_t capacity : lanes.capacities) size += 2 * buffer_size(lanes, capacity);
  return size;
}

MemoryEdge::MemoryEdge(std::shared_ptr<std::byte> block, const Lanes& lanes, End end, Route route)
    : block_(std::move(block)), payload_offset_(payload_offset(lanes)), route_(route) {
  // Mappings start on a page, so both ends skip the same number of bytes.
  const auto address = reinterpret_cast<std::uintptr_t>(block_.get());
  std::byte* next = block_.get() + (round_up(address, buffer_alignment(lanes)) - address);
  lanes_.reserve(lanes.capacities.size());
  for (const std::size_t capacity : lanes.capacities) {
    const std::size_t size = buffer_size(lanes, capacity);
    auto* const first = reinterpret_cast<Header*>(next);
    auto* const second = reinterpret_cast<Header*>(next + size);
    lanes_.push_back(
        {.mine = end == End::second ? second : first, .theirs = end == End::first ? second : first});
    next += 2 * size;
  }
}

std::shared_ptr<std::byte> private_block(const Lanes& lanes) {
  return detail::allocate_bytes(MemoryEdge::block_size(lanes), block_alignment, "a port's buffers");
}

std::unique_ptr<Edge> loop_edge(const Lanes& lanes) {
  return std::make_unique<MemoryEdge>(private_block(lanes), lanes, MemoryEdge::End::both, Route::self);
}

std::array<std::unique_ptr<Edge>, 2> edge_to_self(const Lanes& lanes) {
  const std::shared_ptr<std::byte> block = private_block(lanes);
  return {std::make_unique<MemoryEdge>(block, lanes, MemoryEdge::End::first, Route::self),
          std::make_unique<MemoryEdge>(block, lanes, MemoryEdge::End::second, Route::self)};
}

}  // namespace haloport::transport
