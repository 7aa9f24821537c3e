// The stand-in's memory. A device address faults on the host; its bytes lie in another mapping, of a memfd.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace stand_in {

/// For a fault of the program's that a real driver might not report.
[[noreturn]] void die(const char* fault);

enum class Kind { device, pooled, managed, pinned, imported };

struct Allocation {
  [[nodiscard]] bool holds(std::uint64_t first, std::size_t count) const {
    return first >= address && first + count <= address + size;
  }
  [[nodiscard]] std::byte* at(std::uint64_t place) const { return bytes + (place - address); }

  Kind kind;
  std::uint64_t address;
  std::size_t size;
  std::byte* bytes;
  std::atomic<int>* importers;  ///< shared between processes
  int descriptor;
};

/// With a descriptor, that of another process's allocation.
const Allocation& allocate(Kind kind, std::size_t size, int descriptor = -1);
void release(std::uint64_t address);
/// Null for pageable host memory.
const Allocation* allocation_at(std::uint64_t address);
const Allocation& reached_by_kernel(std::uint64_t address, std::size_t size);
/// For a copy, which may also use pageable host memory.
std::byte* reached_by_copy(std::uint64_t address, std::size_t size);
std::size_t allocations_alive();

}  // namespace stand_in
