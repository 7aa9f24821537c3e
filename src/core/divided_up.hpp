#pragma once

#include <cstdint>

namespace haloport::detail {

constexpr std::int64_t divided_up(std::int64_t total, std::int64_t part) { return (total + part - 1) / part; }

}  // namespace haloport::detail
