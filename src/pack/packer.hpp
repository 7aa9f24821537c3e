// All that an executor needs to know of the memory in which its arrays lie.
#pragma once

#include "pack/copy.hpp"
#include "pack/launch_queue.hpp"
#include "pack/thread_team.hpp"

#include <haloport/memory.hpp>

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

namespace haloport::detail {

/// A copy in host memory runs at once. One in device memory is queued, and runs after the next `flush`.
class Packer {
 public:
  /// A transfer's loops, for any of the packer's arrays.
  struct CompiledCopy : Copy {
    CompiledCopy(const Transfer& transfer, const Packer& packer)
        : Copy(transfer),
          on_device(packer.queue_ ? std::make_unique<DeviceCopy>(transfer, packer.context_) : nullptr) {}

    void combine_by(Reduction how) {
      Copy::combine_by(how);
      if (on_device) on_device->combine_by(how);
    }

    std::unique_ptr<DeviceCopy> on_device;
  };

  /// For host memory alone.
  Packer() = default;
  /// For a plan's arrays. Throws if they lie on several GPUs.
  explicit Packer(std::span<const Residence> arrays);

  /// Null unless some array lies on a device.
  [[nodiscard]] LaunchQueue* queue() const noexcept { return queue_.get(); }
  [[nodiscard]] device::Context context() const noexcept { return context_; }
  /// Whether none lies in host memory, so that buffers can be a device's too.
  [[nodiscard]] bool only_device() const noexcept {
    return queue_ && std::ranges::count(on_host_, true) == 0;
  }

  /// Memory that all copies can reach. It starts with `first_bytes`.
  [[nodiscard]] std::shared_ptr<std::byte> allocate(std::size_t bytes,
                                                    std::span<const std::byte> first_bytes = {}) const;

  /// From one array to another. For a buffer, give the other end's number twice.
  void run(const CompiledCopy& copy, const std::byte* source, std::byte* target, std::size_t from_array,
           std::size_t to_array) const noexcept {
    if (queue_) [[unlikely]]
      return run_beside_device(copy, source, target, is_on_host(from_array) || is_on_host(to_array));
    copy(source, target);
  }

  /// Called on a piece that has arrived, before it is unpacked.
  void prefetch(std::span<const std::byte> piece) const noexcept {
    if (!queue_) prefetch_for_reuse(piece);
  }

  /// Whether threads are worth their cost now, for a peer that sends and receives these bytes.
  [[nodiscard]] bool packs_in_parallel(std::int64_t bytes) const noexcept {
    return bytes >= 4 * team_bytes && !queue_ && have_team();
  }

 private:
  [[nodiscard]] bool is_on_host(std::size_t array) const noexcept {
    return array < on_host_.size() && on_host_[array];
  }
  void run_beside_device(const CompiledCopy& copy, const std::byte* source, std::byte* target,
                         bool on_host) const noexcept;

  std::unique_ptr<LaunchQueue> queue_;
  device::Context context_ = nullptr;
  std::vector<bool> on_host_;
};

}  // namespace haloport::detail
