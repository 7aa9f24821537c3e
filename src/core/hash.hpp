// Hashes that are the same in every process, for comparing what ranks hold.
#pragma once

#include <concepts>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <vector>

namespace haloport::detail {

/// SplitMix64's last step, after which every bit depends on every other.
constexpr std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// FNV-1a, mixed. `std::hash` may differ from one process to the next.
constexpr std::uint64_t hash_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return mixed(hash);
}

template <std::ranges::contiguous_range R>
requires std::integral<std::ranges::range_value_t<R>> std::uint64_t hash_of_values(const R& values) {
  return hash_of({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0])});
}

}  // namespace haloport::detail
