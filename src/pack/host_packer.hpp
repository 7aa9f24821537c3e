// All that an executor needs to know of host memory. Another memory space has another packer.
#pragma once

#include "core/memory.hpp"
#include "pack/copy.hpp"
#include "pack/thread_team.hpp"

namespace haloport::detail {

struct HostPacker {
  using Copy = detail::Copy;
  using Memory = Bytes;

  static Memory allocate(std::size_t bytes) {
    return allocate_bytes(bytes, cache_line, "a plan's work space");
  }

  /// Called on a piece that has arrived, before it is unpacked.
  static void prefetch(std::span<const std::byte> piece) noexcept { prefetch_for_reuse(piece); }

  /// Whether `for_each_piece` is worth its cost now, for a peer that sends and receives these bytes.
  static bool packs_in_parallel(std::int64_t bytes) noexcept {
    return bytes >= 4 * team_bytes && have_team();
  }
  static void for_each_piece(std::size_t pieces, FunctionRef<void(std::size_t)> work) noexcept {
    parallel_for(pieces, work);
  }
};

}  // namespace haloport::detail
