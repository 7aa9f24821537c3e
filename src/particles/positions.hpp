// The positions of particles, in one array of points or in an array for each axis.
#pragma once

#include <haloport/particles.hpp>

#include <array>
#include <cstring>

namespace haloport::detail {

/// It also serves the entries in a message, which are not aligned.
template <class T>
class Positions {
 public:
  explicit Positions(ParticleArrays arrays) noexcept : stride_(arrays.front().entry_bytes()) {
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      const bool has_it =
          arrays.size() > 1 ? axis < arrays.size() : axis * sizeof(T) < stride_ && arrays[0].data != nullptr;
      if (has_it)
        firsts_[axis] = static_cast<std::byte*>(arrays[arrays.size() > 1 ? axis : 0].data) +
                        (arrays.size() > 1 ? 0 : axis * sizeof(T));
    }
  }

  [[nodiscard]] T get(std::int64_t particle, int axis) const noexcept {
    T value;
    std::memcpy(&value, address(particle, axis), sizeof(T));
    return value;
  }
  void set(std::int64_t particle, int axis, T value) const noexcept {
    std::memcpy(address(particle, axis), &value, sizeof(T));
  }

 private:
  [[nodiscard]] std::byte* address(std::int64_t particle, int axis) const noexcept {
    return firsts_[static_cast<std::size_t>(axis)] + static_cast<std::size_t>(particle) * stride_;
  }

  std::array<std::byte*, max_axes> firsts_{};
  std::size_t stride_;
};

/// Calls `use` with a zero of the positions' type.
template <class Use>
void with_position_type(const ParticleArray& array, const Use& use) {
  array.number.size == sizeof(float) ? use(0.0F) : use(0.0);
}

}  // namespace haloport::detail
