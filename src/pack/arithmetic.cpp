// The kernels that multiply, add or compare.
#include "core/reducer.hpp"
#include "pack/kernels.hpp"

#include <array>
#include <cstring>
#include <type_traits>

namespace haloport::detail {

namespace {

// Arrays of different types share a buffer, so nothing in it is aligned.
template <class T>
T load_at(const std::byte* bytes) noexcept {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

template <class T>
T scaled(T value, double factor) noexcept {
  if constexpr (std::is_integral_v<T>) {
    return factor < 0 ? static_cast<T>(0U - static_cast<std::make_unsigned_t<T>>(value)) : value;
  } else {
    return value * static_cast<T>(factor);
  }
}

template <class T, Reduction... How>
void put_at(std::byte* to, T value) noexcept {
  ((value = combined<How>(load_at<T>(to), value)), ...);
  std::memcpy(to, &value, sizeof(T));
}

// Without a `How` the result replaces the target.
template <class T, Reduction... How>
void by_real(const std::byte* __restrict from, std::byte* __restrict to, std::size_t bytes,
             std::complex<double> factor) noexcept {
  for (std::size_t at = 0; at < bytes; at += sizeof(T))
    put_at<T, How...>(to + at, scaled(load_at<T>(from + at), factor.real()));
}

// The product of std::complex would call a function that looks for infinities.
template <class T, Reduction... How>
void by_complex(const std::byte* __restrict from, std::byte* __restrict to, std::size_t bytes,
                std::complex<double> factor) noexcept {
  for (std::size_t at = 0; at < bytes; at += 2 * sizeof(T)) {
    const T real = load_at<T>(from + at);
    const T imag = load_at<T>(from + at + sizeof(T));
    put_at<T, How...>(to + at, scaled(real, factor.real()) - scaled(imag, factor.imag()));
    put_at<T, How...>(to + at + sizeof(T), scaled(real, factor.imag()) + scaled(imag, factor.real()));
  }
}

Arithmetic arithmetic_for(const Effect& effect) {
  return with_real_type(real_part_of(effect.number), [&]<class T>(T /*zero*/) -> Arithmetic {
    if constexpr (std::is_floating_point_v<T>) {
      if (effect.factor.imag() != 0) return effect.how ? by_complex<T, Reduction::sum> : by_complex<T>;
    }
    if (!effect.how) return by_real<T>;
    if (effect.how == Reduction::sum) return by_real<T, Reduction::sum>;
    return effect.how == Reduction::min ? by_real<T, Reduction::min> : by_real<T, Reduction::max>;
  });
}

struct CalledRun {
  explicit CalledRun(const Inner& inner)
      : call(inner.arithmetic), bytes(inner.run), factor(inner.effect.factor) {}
  void operator()(const std::byte* from, std::byte* to) const noexcept { call(from, to, bytes, factor); }
  Arithmetic call;
  std::size_t bytes;
  std::complex<double> factor;
};

// Plain sums are the common case, and their runs are often too short to pay for a call.
template <class T, std::size_t Count>
void add_numbers(const std::byte* from, std::byte* to) noexcept {
  std::array<T, Count> sums{};
  for (std::size_t i = 0; i < Count; ++i)
    sums[i] = load_at<T>(to + i * sizeof(T)) + load_at<T>(from + i * sizeof(T));
  std::memcpy(to, sums.data(), sizeof(sums));
}

template <class T, std::size_t Count>
struct FixedSum {
  explicit FixedSum(const Inner& /*inner*/) {}
  void operator()(const std::byte* from, std::byte* to) const noexcept { add_numbers<T, Count>(from, to); }
};

template <class T>
struct LongSum {
  explicit LongSum(const Inner& inner) : bytes(inner.run) {}
  void operator()(const std::byte* from, std::byte* to) const noexcept {
    constexpr std::size_t chunk = 32;
    std::size_t at = 0;
    for (; at + chunk <= bytes; at += chunk) add_numbers<T, chunk / sizeof(T)>(from + at, to + at);
    for (; at < bytes; at += sizeof(T)) add_numbers<T, 1>(from + at, to + at);
  }
  std::size_t bytes;
};

template <class T>
Kernel sum_kernel(Inner& inner) {
  switch (inner.run / sizeof(T)) {
    case 1: return kernel_for<FixedSum<T, 1>>(inner);
    case 2: return kernel_for<FixedSum<T, 2>>(inner);
    case 3: return kernel_for<FixedSum<T, 3>>(inner);
    case 4: return kernel_for<FixedSum<T, 4>>(inner);
    default: return kernel_for<LongSum<T>>(inner);
  }
}

}  // namespace

Kernel arithmetic_kernel(Inner& inner) {
  if (inner.effect.how == Reduction::sum && inner.effect.factor == 1.0) {
    const ElementType part = real_part_of(inner.effect.number);
    if (part.kind == ElementType::Kind::real && part.size == sizeof(double)) return sum_kernel<double>(inner);
    if (part.kind == ElementType::Kind::real && part.size == sizeof(float)) return sum_kernel<float>(inner);
  }
  inner.arithmetic = arithmetic_for(inner.effect);
  return kernel_for<CalledRun>(inner);
}

}  // namespace haloport::detail
