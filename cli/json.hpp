#pragma once

#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdint>
#include <string>

namespace haloport::cli {

using Json = nlohmann::ordered_json;

/// On one line. Bytes of a user's text that are not UTF-8 become U+FFFD.
inline std::string json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// A whole number is written without a fraction.
inline Json json_amount(double amount) {
  return amount == std::floor(amount) && amount < 0x1p63 ? Json(static_cast<std::int64_t>(amount))
                                                         : Json(amount);
}

}  // namespace haloport::cli
