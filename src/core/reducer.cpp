#include "core/reducer.hpp"

namespace haloport::detail {

namespace {

template <Reduction How, class T>
T winner(T a, T b) noexcept {
  const T value = combined<How>(a, b);
  // Return one fixed NaN, since the compiler may keep a different operand's NaN in each loop.
  if constexpr (How == Reduction::sum && std::is_floating_point_v<T>)
    return std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value;
  return value;
}

template <Reduction How, class T>
Located<T> winner(const Located<T>& a, const Located<T>& b) noexcept {
  const T value = combined<How>(a.value, b.value);
  const auto holds = [&](T mine) {
    return std::isnan(mine) || (!std::isnan(value) && !precedes(mine, value) && !precedes(value, mine));
  };
  return {value, holds(a.value) && (!holds(b.value) || a.location < b.location) ? a.location : b.location};
}

template <Reduction How, class T>
void combine(const std::byte* a, const std::byte* b, std::byte* out, std::size_t bytes) noexcept {
  const auto* const x = reinterpret_cast<const T*>(a);
  const auto* const y = reinterpret_cast<const T*>(b);
  auto* const z = reinterpret_cast<T*>(out);
  for (std::size_t i = 0; i < bytes / sizeof(T); ++i) z[i] = winner<How>(x[i], y[i]);
}

template <class T>
Reducer extreme_of(const Operand& operand, Reduction how) {
  return {operand, how, sizeof(T),
          how == Reduction::min ? combine<Reduction::min, T> : combine<Reduction::max, T>};
}

}  // namespace

Reducer reducer_for(const Operand& operand, Reduction how) {
  // Complex numbers add part by part.
  const ElementType number = how == Reduction::sum ? real_part_of(operand.number) : operand.number;
  return with_real_type(number, [&]<class T>(T /*zero*/) -> Reducer {
    if (how == Reduction::sum) return {{number}, how, sizeof(T), combine<Reduction::sum, T>};
    return operand.located ? extreme_of<Located<T>>(operand, how) : extreme_of<T>(operand, how);
  });
}

}  // namespace haloport::detail
