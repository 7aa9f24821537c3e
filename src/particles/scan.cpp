#include "particles/scan.hpp"

#include "particles/positions.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace haloport::detail {

namespace {

// The numbers of an array are compared in chunks, as if they had no points, each giving a bit of a mask.
constexpr std::size_t scan_chunk = 64;

template <class T>
std::uint64_t outside_bits(const T* numbers, const T* low, const T* high, std::size_t count) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < count; ++i)
    bits |= std::uint64_t{!(numbers[i] >= low[i]) || numbers[i] >= high[i]} << i;
  return bits;
}

struct PlainCompare {
  template <class T>
  static std::uint64_t bits(const T* numbers, const T* low, const T* high) {
    return outside_bits(numbers, low, high, scan_chunk);
  }
};

#ifdef __x86_64__
struct WideCompare {
  [[gnu::target("avx")]] static std::uint64_t bits(const double* numbers, const double* low,
                                                   const double* high) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < scan_chunk; i += 4) {
      const __m256d x = _mm256_loadu_pd(numbers + i);
      const __m256d out = _mm256_or_pd(_mm256_cmp_pd(x, _mm256_loadu_pd(low + i), _CMP_NGE_UQ),
                                       _mm256_cmp_pd(x, _mm256_loadu_pd(high + i), _CMP_GE_OQ));
      bits |= static_cast<std::uint64_t>(_mm256_movemask_pd(out)) << i;
    }
    return bits;
  }
  [[gnu::target("avx")]] static std::uint64_t bits(const float* numbers, const float* low,
                                                   const float* high) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < scan_chunk; i += 8) {
      const __m256 x = _mm256_loadu_ps(numbers + i);
      const __m256 out = _mm256_or_ps(_mm256_cmp_ps(x, _mm256_loadu_ps(low + i), _CMP_NGE_UQ),
                                      _mm256_cmp_ps(x, _mm256_loadu_ps(high + i), _CMP_GE_OQ));
      bits |= static_cast<std::uint64_t>(_mm256_movemask_ps(out)) << i;
    }
    return bits;
  }
};
#endif

// The least T that is not below a bound.
template <class T>
T rounded_up(double bound) {
  const auto near = static_cast<T>(bound);
  return near < bound ? std::nextafter(near, std::numeric_limits<T>::infinity()) : near;
}

template <class T>
class Scan {
 public:
  Scan(ParticleArrays positions, std::span<const Range> ranges)
      : positions_(positions), width_(static_cast<std::size_t>(positions[0].components)) {
    for (std::size_t array = 0; array < positions.size(); ++array) {
      for (std::size_t i = 0; i < width_; ++i) {
        const bool counts = array + i < ranges.size();
        low_[array][i] = counts ? rounded_up<T>(ranges[array + i].low) : -std::numeric_limits<T>::infinity();
        high_[array][i] = counts ? rounded_up<T>(ranges[array + i].high) : std::numeric_limits<T>::infinity();
      }
      for (std::size_t i = width_; i < scan_chunk + width_; ++i) {
        low_[array][i] = low_[array][i - width_];
        high_[array][i] = high_[array][i - width_];
      }
    }
    for (std::size_t i = 0; i < scan_chunk + width_; ++i) {
      particle_at_[i] = static_cast<std::uint8_t>(i < width_ ? 0 : particle_at_[i - width_] + 1);
      axis_bit_at_[i] = i < width_ ? static_cast<std::uint8_t>(1U << i) : axis_bit_at_[i - width_];
    }
  }

  template <class Compare>
  void run(std::size_t count, FunctionRef<void(std::span<const Outside>)> use) const {
    constexpr std::size_t batch = 64;
    std::array<Outside, batch + scan_chunk> found;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::array<std::uint64_t, max_axes> bits{};
    const std::size_t numbers = count * width_;
    std::size_t listed = 0;
    Outside last{-1, 0};
    EntryIndex first = 0;  // the particle of a chunk's first number, which is its component `phase`
    for (std::size_t at = 0, phase = 0; at < numbers; at += scan_chunk) {
      std::uint64_t any = 0;
      for (std::size_t array = 0; array < positions_.size(); ++array) {
        const T* const chunk = static_cast<const T*>(positions_[array].data) + at;
        any |= bits[array] =
            at + scan_chunk <= numbers
                ? Compare::bits(chunk, &low_[array][phase], &high_[array][phase])
                : outside_bits(chunk, &low_[array][phase], &high_[array][phase], numbers - at);
      }
      for (; any != 0; any &= any - 1) {
        const auto bit = static_cast<std::size_t>(std::countr_zero(any));
        const EntryIndex particle = first + particle_at_[phase + bit];
        std::uint32_t axes = axis_bit_at_[phase + bit] & -static_cast<std::uint32_t>(bits[0] >> bit & 1);
        for (std::size_t array = 1; array < positions_.size(); ++array)
          axes |= static_cast<std::uint32_t>(bits[array] >> bit & 1) << array;
        const std::uint32_t is_new = particle != last.particle ? 1 : 0;
        listed += is_new;
        found[listed - 1] = last = {particle, axes | (last.axes & (is_new - 1))};
      }
      // The last particle may go on in the next chunk.
      if (listed >= batch) {
        use({found.data(), std::exchange(listed, 1) - 1});
        found[0] = last;
      }
      if (at + scan_chunk >= numbers) break;
      const std::uint8_t passed = particle_at_[phase + scan_chunk];
      first += passed;
      phase += scan_chunk - passed * width_;
    }
    use({found.data(), listed});
  }

#ifdef __x86_64__
  [[gnu::target("avx"), gnu::flatten]] void run_wide(std::size_t count,
                                                     FunctionRef<void(std::span<const Outside>)> use) const {
    run<WideCompare>(count, use);
  }
#endif

 private:
  using Bounds = std::array<std::array<T, scan_chunk + max_axes>, max_axes>;

  ParticleArrays positions_;
  std::size_t width_;
  Bounds low_;
  Bounds high_;
  std::array<std::uint8_t, scan_chunk + max_axes> particle_at_{};
  std::array<std::uint8_t, scan_chunk + max_axes> axis_bit_at_{};
};

}  // namespace

void for_each_outside(ParticleArrays positions, std::size_t count, std::span<const Range> ranges,
                      FunctionRef<void(std::span<const Outside>)> use) {
  with_position_type(positions[0], [&]<class T>(T /*zero*/) {
    const Scan<T> scan(positions, ranges);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx")) return scan.run_wide(count, use);
#endif
    scan.template run<PlainCompare>(count, use);
  });
}

}  // namespace haloport::detail
