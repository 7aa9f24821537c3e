// The lists of a transfer, where a GPU can read them.
#pragma once

#include "device/context.hpp"
#include "device/driver.hpp"
#include "pack/transfer.hpp"

#include <haloport/memory.hpp>

#include <cstdint>
#include <vector>

namespace haloport::detail {

/// A sum may list a target several times. Round k has each target's k-th term, so that no round has a target
/// twice, and running them in order adds the terms as the host does.
class DeviceLists {
 public:
  struct Round {
    std::int64_t count = 0;
    device::Address from_list = 0;  ///< 0 where the transfer's own steps will do
    device::Address to_list = 0;
  };

  DeviceLists(const Transfer& transfer, device::Context context);

  [[nodiscard]] const std::vector<Round>& rounds() const noexcept { return rounds_; }
  /// One more than the greatest step in the source, or in the target.
  [[nodiscard]] std::int64_t reach(bool in_target) const noexcept {
    return in_target ? to_reach_ : from_reach_;
  }

 private:
  Elements memory_;
  std::vector<Round> rounds_;
  std::int64_t from_reach_ = 0;
  std::int64_t to_reach_ = 0;
};

}  // namespace haloport::detail
