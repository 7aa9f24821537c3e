#include "core/memory.hpp"

#include "core/text.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace haloport::detail {

// calloc leaves the first touch of each page, which decides its NUMA domain, to the thread that uses it.
// It takes no alignment, so its pointer is kept just before the aligned bytes.
Bytes allocate_bytes(std::size_t size, std::size_t alignment, const char* purpose) {
  alignment = std::max(alignment, cache_line);
  void* const base = std::calloc(size + alignment + sizeof(void*), 1);
  if (base == nullptr)
    fail("cannot allocate ", size, " bytes for ", purpose, "; use more nodes or less data");
  const auto address = reinterpret_cast<std::uintptr_t>(base);
  std::byte* const bytes =
      static_cast<std::byte*>(base) + (round_up(address + sizeof(void*), alignment) - address);
  std::memcpy(bytes - sizeof(void*), &base, sizeof(void*));
  return Bytes(bytes);
}

void FreeBytes::operator()(std::byte* bytes) const noexcept {
  void* base = nullptr;
  std::memcpy(&base, bytes - sizeof(void*), sizeof(void*));
  std::free(base);
}

}  // namespace haloport::detail
