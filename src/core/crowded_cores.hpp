// Whether this host has more ranks than cores. Then waits yield at once, and copies use no extra threads.
#pragma once

#include <atomic>

namespace haloport::detail {

inline constinit std::atomic<bool> crowded_cores = false;

inline bool cores_are_crowded() noexcept { return crowded_cores.load(std::memory_order_relaxed); }

}  // namespace haloport::detail
