// Writing and reading every element of a message, at the same cost for every contender.
#pragma once

#include <cstdint>
#include <span>

namespace haloport::bench {

/// Writes first, first + 1, and so on.
void write_payload(std::span<std::uint64_t> payload, std::uint64_t first);

/// Whether the payload adds up to what `write_payload` writes.
bool payload_is(std::span<const std::uint64_t> payload, std::uint64_t first);

}  // namespace haloport::bench
