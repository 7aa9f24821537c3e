// Finding out where memory lies, and allocating what a GPU can reach.
#pragma once

#include "device/driver.hpp"

#include <haloport/memory.hpp>

#include <memory>
#include <string_view>

namespace haloport::device {

/// Where `bytes` bytes lie. Throws if that contradicts `stated`, or if they reach beyond their allocation.
detail::Residence locate(const void* data, std::size_t bytes, Memory stated, std::string_view call);

/// Freeing either waits for the context's work. Only device memory is zeroed.
detail::Elements allocate(Context context, std::size_t bytes);
std::shared_ptr<std::byte> allocate_pinned(Context context, std::size_t bytes);

inline std::shared_ptr<std::byte> allocate_shared(Context context, std::size_t bytes) {
  return std::static_pointer_cast<std::byte>(std::shared_ptr<void>(allocate(context, bytes)));
}

}  // namespace haloport::device
