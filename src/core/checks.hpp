// Checks of arguments that many calls share. `call` names the caller in the message.
#pragma once

#include "core/text.hpp"

#include <haloport/per_axis.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace haloport::detail {

/// Expands a list, a bare value, or an empty list (which gives zeros) to exactly `axes` entries.
template <class T, class Space>
PerAxis<T, Space> spell_out(const PerAxis<T, Space>& given, int axes, std::string_view call,
                            std::string_view member) {
  if (given.empty() || given.bare()) return PerAxis<T, Space>::filled(axes, given[0]);
  if (given.size() != axes) {
    fail(call, ": ", member, " ", given, " has ", counted(given.size(), "entry", "entries"), " for ",
         counted(axes, "axis", "axes"), "; give one per axis, or a bare value for all");
  }
  return given;
}

/// As `spell_out`, for an argument that has no default.
template <class T, class Space>
PerAxis<T, Space> one_per_axis(const PerAxis<T, Space>& given, int axes, std::string_view call,
                               std::string_view member) {
  if (given.empty()) fail(call, ": ", member, " is an empty list; give one entry per axis");
  return spell_out(given, axes, call, member);
}

void check_axis(std::int64_t axis, int axes, std::string_view call);
void check_rank(int rank, int size, std::string_view call, std::string_view role = "rank");

/// Nothing if the result does not fit in 64 bits.
std::optional<std::int64_t> checked_product(const Index& factors);

/// `value` modulo a positive `period`, from 0 up.
constexpr std::int64_t wrapped(std::int64_t value, std::int64_t period) {
  if (value >= 0 && value < period) return value;  // a division is slow
  const std::int64_t rest = value % period;
  return rest < 0 ? rest + period : rest;
}

}  // namespace haloport::detail
