// Which ranks of a plan have their arrays on a GPU.
#pragma once

#include "pack/packer.hpp"
#include "transport/group.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace haloport::detail {

/// By default all is in host memory.
struct PlanMemory {
  enum class OfRank : std::uint8_t { host, mixed, device };

  /// Whether any rank has an array on a device. Planners then suit their messages to it, on every rank.
  [[nodiscard]] bool has_devices() const noexcept { return !ranks.empty(); }
  [[nodiscard]] bool only_device_on(int rank) const noexcept {
    return has_devices() && ranks[static_cast<std::size_t>(rank)] == OfRank::device;
  }

  Packer packer{};
  std::vector<OfRank> ranks{};
};

/// Collective, and throws on all ranks or on none.
PlanMemory agree_on_memory(transport::Group& group, std::span<const Residence> arrays,
                           const std::string& call);

/// Throws unless an array lies where the plan's did. `which` is "field 2" or "the source".
void check_residence(const Residence& given, const Residence& planned, const std::string& call,
                     const std::string& which);

}  // namespace haloport::detail
