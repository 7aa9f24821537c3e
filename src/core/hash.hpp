// Hashes that are the same in every process, for comparing what ranks hold.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <ranges>
#include <string_view>
#include <vector>

namespace haloport::detail {

inline std::uint64_t hash_of(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

template <std::ranges::contiguous_range R>
requires std::integral<std::ranges::range_value_t<R>> std::uint64_t hash_of_values(const R& values) {
  return hash_of({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0])});
}

}  // namespace haloport::detail
