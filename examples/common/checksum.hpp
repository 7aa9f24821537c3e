#pragma once

#include <haloport/field.hpp>

#include <array>
#include <bit>
#include <cstdint>

/// Scrambles `value` into every bit of `state`.
[[nodiscard]] constexpr std::uint64_t stir(std::uint64_t state, std::int64_t value) {
  state += static_cast<std::uint64_t>(value);
  for (int round = 0; round < 3; ++round) state = (state ^ (state >> 32)) * 0x9e3779b97f4a7c15U + 1;
  return state;
}

/// A hash of every owned bit and of its global place, which unlike a rounded sum shows the least change.
/// `seed` may be another field's. Collective.
template <class T>
[[nodiscard]] std::uint64_t hash_field(const haloport::Field<T>& u, std::uint64_t seed = 0) {
  using Words = std::array<std::int64_t, sizeof(T) / sizeof(std::int64_t)>;
  std::uint64_t sum = 0;
  for (const haloport::Index& cell : u.owned()) {
    const haloport::LocalIndex here = u.grid().to_local(cell);
    std::uint64_t hash = seed;
    for (const std::int64_t index : cell) hash = stir(hash, index);
    for (std::int64_t component = 0; component < u.components(); ++component) {
      for (const std::int64_t word : std::bit_cast<Words>(u(here, component))) hash = stir(hash, word);
    }
    sum += hash;
  }
  return u.grid().comm().sum(sum);
}
