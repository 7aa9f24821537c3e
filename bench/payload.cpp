#include "payload.hpp"

#include <numeric>

namespace haloport::bench {

void write_payload(std::span<std::uint64_t> payload, std::uint64_t first) {
  std::iota(payload.begin(), payload.end(), first);
}

bool payload_is(std::span<const std::uint64_t> payload, std::uint64_t first) {
  const std::uint64_t count = payload.size();
  return std::accumulate(payload.begin(), payload.end(), std::uint64_t{0}) ==
         count * first + count * (count - 1) / 2;
}

}  // namespace haloport::bench
