// What the translated PTX runs on.
#pragma once

#include "device/stand_in/allocations.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <type_traits>

namespace stand_in {

struct Program {
  const char* ptx;
  std::size_t registers;
  std::size_t shared_bytes;
};
extern const Program program;

struct Thread {
  std::uint64_t* registers;
  const std::uint64_t* parameters;
  std::span<std::byte> shared;
  std::uint64_t block;
  std::uint64_t number;
  const Allocation* recent;  // most accesses go where the last one went
};

/// Runs from the start, or from after a barrier, and returns the next barrier's number. 0 is the end.
int run_thread(Thread& thread, int barrier);

template <class T>
T as(std::uint64_t bits) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double>(bits);
  else
    return static_cast<T>(bits);
}

template <class T>
std::uint64_t bits_of(T value) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<std::uint32_t>(value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<std::uint64_t>(value);
  else
    return static_cast<std::uint64_t>(value);
}

template <class T>
T load(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <class T>
void store(std::byte* at, T value) {
  std::memcpy(at, &value, sizeof value);
}

inline std::byte* in_global(Thread& thread, std::uint64_t address, std::size_t size) {
  if (address % size != 0) die("a kernel's access is not aligned");
  if (thread.recent == nullptr || !thread.recent->holds(address, size))
    thread.recent = &reached_by_kernel(address, size);
  return thread.recent->at(address);
}

inline std::byte* in_shared(const Thread& thread, std::uint64_t address, std::size_t size) {
  if (address % size != 0 || address + size > thread.shared.size()) die("a kernel misses its shared memory");
  return &thread.shared[address];
}

}  // namespace stand_in
