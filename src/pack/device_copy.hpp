// The loops of a transfer, compiled for a GPU.
#pragma once

#include "device/job.hpp"
#include "pack/device_lists.hpp"
#include "pack/transfer.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace haloport::detail {

/// One job for the kernel, or several where a sum reaches an element more than once. Running those in their
/// order adds the terms as the host does.
class DeviceCopy {
 public:
  /// Throws if the GPU lacks the numbers that the effect needs.
  DeviceCopy(const Transfer& transfer, device::Context context);

  [[nodiscard]] std::int64_t jobs() const noexcept { return jobs_; }
  /// The addresses are those of the transfer's first elements.
  [[nodiscard]] device::Job job(std::int64_t number, const std::byte* source,
                                std::byte* target) const noexcept;

  [[nodiscard]] const std::optional<DeviceLists>& lists() const noexcept { return lists_; }

  /// Differs between any two copies that would make different jobs.
  [[nodiscard]] std::uint64_t identity() const noexcept {
    return identity_ + static_cast<unsigned>(combine_);
  }

  /// Changes the reduction, if it has one.
  void combine_by(Reduction how) noexcept;

 private:
  std::vector<Loop> within_;          // of a job, as from `merged_loops`
  std::vector<Loop> between_;         // from job to job, the innermost first
  std::optional<DeviceLists> lists_;  // a job for each of their rounds
  std::int64_t jobs_ = 1;
  Effect effect_;
  device::Combine combine_ = device::Combine::replace;
  std::uint64_t identity_;
};

}  // namespace haloport::detail
