// Collects copies for a GPU, and runs them in as few launches as their order allows.
#pragma once

#include "device/kernel.hpp"
#include "device/memory.hpp"
#include "pack/device_copy.hpp"

#include <exception>
#include <optional>
#include <vector>

namespace haloport::detail {

/// The result is that of running the copies one after the other. What a flush launches is a *batch*. Plans
/// repeat theirs, so the tables of recent batches stay on the GPU.
class LaunchQueue {
 public:
  explicit LaunchQueue(device::Context context) : context_(context), kernel_(context) {}

  /// Makes room for a plan of this many jobs. Nothing else allocates.
  void reserve(std::int64_t jobs);
  /// Without a stream, a flush waits for all of the context's work, before and after.
  void set_stream(device::Stream stream);

  /// The copy must live until the next flush, which also throws any error of this.
  void push(const DeviceCopy& copy, const std::byte* source, std::byte* target) noexcept;
  void flush();
  /// Flushes, and waits until all is done.
  void wait();
  /// As `wait`, but the next flush throws its error. Tells whether it has worked.
  bool try_wait() noexcept;
  /// Drops what is not yet launched.
  void clear() noexcept;

 private:
  struct QueuedJob {
    const DeviceCopy* copy;
    std::uint64_t identity;
    std::int64_t number;
    const std::byte* source;
    std::byte* target;

    friend bool operator==(const QueuedJob&, const QueuedJob&) = default;
  };
  // Jobs that do not depend on each other.
  struct Launch {
    std::size_t first = 0;
    unsigned jobs = 0;
    unsigned blocks = 0;
  };
  // A batch's entries and its jobs have the same range.
  struct Batch {
    std::size_t first = 0;
    std::size_t size = 0;
    std::size_t first_launch = 0;
    std::size_t launches = 0;
  };

  const Batch& batch_of_queued();
  void sort_into_launches(std::size_t first);
  void forget_batches() noexcept;
  [[nodiscard]] device::Job* table() const noexcept { return static_cast<device::Job*>(table_.get()); }

  device::Context context_;
  device::Kernel kernel_;
  std::optional<device::Stream> stream_;
  bool busy_ = false;  // whether a launch may still be running
  std::exception_ptr failure_;

  std::size_t largest_batch_ = 0;
  std::vector<QueuedJob> queued_;
  std::vector<QueuedJob> known_;
  std::vector<Launch> launches_;
  std::vector<Batch> batches_;
  std::vector<device::Job> jobs_;  // these two are work space for a new batch
  std::vector<unsigned> depths_;
  std::vector<device::Job> sorted_;  // what the table is uploaded from
  Elements table_;                   // freeing it waits for the uploads, so it comes last
};

}  // namespace haloport::detail
