// Saying, once, that an edge on a node has to use MPI.
#pragma once

#include <string>

namespace haloport::transport {

[[nodiscard]] bool fallback_is_known() noexcept;

/// Makes it known. If it was not, and `aloud` is set, prints that `who` cannot share memory, and why.
void report_fallback(bool aloud, const std::string& who, const std::string& why);

}  // namespace haloport::transport
