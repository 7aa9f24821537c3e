/// \file
#pragma once

#include <haloport/config.hpp>

#include <stdexcept>
#include <string>
#include <string_view>

namespace haloport {

/// What every misuse throws. The message names the call, the values and the remedy.
class HALOPORT_API Error : public std::runtime_error {
 public:
  /// `what()` is "haloport: " followed by `cause`.
  explicit Error(const std::string& cause);

  /// The message without the library's name.
  [[nodiscard]] std::string_view cause() const noexcept;
};

namespace detail {
// From now on, reports of long waits pass through `restate`, which puts them in another language's terms.
HALOPORT_API void restate_reports(std::string (*restate)(std::string_view)) noexcept;
}  // namespace detail

}  // namespace haloport
