// Building messages, and throwing them.
#pragma once

#include <haloport/error.hpp>
#include <haloport/per_axis.hpp>

#include <complex>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace haloport::detail {

template <class T>
void append(std::string& text, const T& part) {
  if constexpr (std::convertible_to<const T&, std::string_view>) {
    text += std::string_view(part);
  } else if constexpr (std::same_as<T, bool>) {
    text += part ? "true" : "false";
  } else if constexpr (std::integral<T>) {
    text += std::to_string(part);
  } else {
    text += to_string(part);
  }
}

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw Error(concat(parts...));
}

/// "4x2x1".
std::string shape_text(const Index& extents);

inline std::string_view name_of(Order order) {
  return order == Order::row_major ? "row_major" : "column_major";
}

/// "1 rank", "2 ranks".
std::string counted(std::int64_t count, std::string_view one, std::string_view many = {});

/// The shortest text that tells a number from every other, such as "0.1" or "0+1i".
std::string number_text(std::complex<double> number);

/// A user's text in quotes, with quotes and control characters escaped, so that it plainly ends on its line.
/// An object, so that a std::string argument cannot bring in std::quoted.
inline constexpr struct Quote { std::string operator()(std::string_view text) const; } quoted;

/// Writes a line to standard error in one piece, so that ranks do not interleave.
void say(std::string_view line);
/// The same for a report that counts axes or ports. See `restate_reports`.
void say_restated(std::string_view report);

/// Runs `work`, and opens the message of its Error with `call`.
template <class Work>
void naming_errors(std::string_view call, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    fail(call, ": ", error.cause());
  }
}

}  // namespace haloport::detail
