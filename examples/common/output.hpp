// What one rank prints or writes for all.
#pragma once

#include <haloport/comm.hpp>

#include <cstdint>
#include <string>
#include <string_view>

/// `printf` on rank 0, shown at once. If the text cannot be written, the job ends.
[[gnu::format(printf, 2, 3)]] void say(const haloport::Comm& comm, const char* format, ...);

/// Prints a result of `hash_field`.
void say_checksum(const haloport::Comm& comm, std::uint64_t checksum);

/// Whether a step, counted from 1, ends a tenth of the run and so is worth a progress line.
[[nodiscard]] constexpr bool ends_a_tenth(long long step, long long steps) {
  return 10 * step / steps != 10 * (step - 1) / steps;
}

/// Writes rank 0's bytes, or throws on every rank and leaves an earlier file whole. Collective.
void write_file(const haloport::Comm& comm, const std::string& path, std::string_view bytes);
