// The threads that the program has lent, if any.
#pragma once

#include "core/function_ref.hpp"

#include <cstddef>
#include <cstdint>

namespace haloport::detail {

/// For fewer bytes than this, waking the threads costs more than they gain.
inline constexpr std::int64_t team_bytes = 128 * 1024;

/// Whether `parallel_for` would use several threads now.
bool have_team() noexcept;

/// Calls `work` once for each of `count` items, giving each thread a stretch of them. Only if `have_team`.
void parallel_for(std::size_t count, FunctionRef<void(std::size_t)> work) noexcept;

}  // namespace haloport::detail
