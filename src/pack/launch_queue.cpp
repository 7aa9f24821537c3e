#include "pack/launch_queue.hpp"

#include "core/text.hpp"
#include "device/context.hpp"
#include "pack/overlap.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace haloport::detail {

using device::driver;
using device::Job;

namespace {

// Sorting a batch takes the square of its size.
constexpr std::int64_t most_jobs_in_a_batch = 1 << 14;
// A plan has twice its jobs on the GPU, since buffers swap owners, and again for each set of arrays that it
// serves.
constexpr std::size_t table_size(std::size_t jobs) { return std::max<std::size_t>(8 * jobs, 4096); }
constexpr std::size_t most_batches = 256;
constexpr unsigned long long most_blocks = (1U << 31) - 1;

// The bytes that a job reads, or that it writes. A list counts as all that it reaches.
struct Touched {
  Touched(const Job& job, const DeviceCopy& copy, bool written)
      : start(written ? job.target : job.source), count(job.loop_count + 1) {
    levels[0] = {1, job.unit};
    for (unsigned i = 0; i < job.loop_count; ++i)
      levels[i + 1] = {written ? job.loops[i].to : job.loops[i].from,
                       static_cast<std::int64_t>(job.loops[i].count)};
    if (const auto& lists = copy.lists()) levels[job.listed_loop + 1].count = lists->reach(written);
  }

  [[nodiscard]] bool meets(const Touched& other) const {
    return may_overlap({levels.data(), count}, {other.levels.data(), other.count},
                       static_cast<std::int64_t>(other.start - start));
  }

  device::Address start;
  std::size_t count;
  std::array<Level, device::most_job_loops + 1> levels;
};

bool depends_on(const Job& later, const DeviceCopy& its_copy, const Job& earlier,
                const DeviceCopy& earlier_copy) {
  const Touched written(earlier, earlier_copy, true);
  const Touched overwritten(later, its_copy, true);
  return written.meets(overwritten) || written.meets({later, its_copy, false}) ||
         overwritten.meets({earlier, earlier_copy, false});
}

}  // namespace

void LaunchQueue::reserve(std::int64_t jobs) {
  const auto size = static_cast<std::size_t>(std::clamp<std::int64_t>(jobs, 1, most_jobs_in_a_batch));
  if (size <= largest_batch_) return;
  forget_batches();
  table_ = device::allocate(context_, table_size(size) * sizeof(Job));
  queued_.reserve(size);
  known_.reserve(table_size(size));
  launches_.reserve(table_size(size));
  batches_.reserve(most_batches);
  jobs_.reserve(size);
  depths_.reserve(size);
  sorted_.clear();
  sorted_.reserve(table_size(size));
  largest_batch_ = size;
}

void LaunchQueue::set_stream(device::Stream stream) {
  // Any thread may advance a plan. The legacy stream is ordered with each thread's own.
  if (device::address_of(stream) == device::per_thread_stream) stream = nullptr;
  if (stream_ == stream) return;
  // The earlier stream may have been destroyed, and its work may still use the table and the buffers.
  const device::InContext current(context_);
  if (busy_) driver().wait_for_context();
  busy_ = false;
  stream_ = stream;
}

void LaunchQueue::push(const DeviceCopy& copy, const std::byte* source, std::byte* target) noexcept {
  for (std::int64_t number = 0; number < copy.jobs(); ++number) {
    if (queued_.size() == largest_batch_) try_wait();
    queued_.push_back({&copy, copy.identity(), number, source, target});
  }
}

void LaunchQueue::flush() {
  try {
    if (failure_) std::rethrow_exception(failure_);
    if (queued_.empty()) return;
    const device::InContext current(context_);
    int capturing = 0;
    stream_ ? driver().is_capturing(*stream_, &capturing) : driver().wait_for_context();
    if (capturing != 0)
      fail(
          "the stream is being captured into a graph, which cannot hold this call; make it outside the "
          "capture");
    busy_ = true;
    const Batch& batch = batch_of_queued();
    for (const Launch& launch : std::span(launches_).subspan(batch.first_launch, batch.launches))
      kernel_.launch(table() + launch.first, launch.jobs, launch.blocks, stream_.value_or(nullptr));
    queued_.clear();
    if (!stream_) driver().wait_for_stream(nullptr);
    busy_ = stream_.has_value();
  } catch (...) {
    clear();
    forget_batches();
    throw;
  }
}

void LaunchQueue::wait() {
  flush();
  if (!busy_) return;
  const device::InContext current(context_);
  driver().wait_for_stream(stream_.value_or(nullptr));
  busy_ = false;
}

bool LaunchQueue::try_wait() noexcept {
  try {
    wait();
    return true;
  } catch (...) {
    failure_ = std::current_exception();
    return false;
  }
}

void LaunchQueue::clear() noexcept {
  queued_.clear();
  failure_ = nullptr;
}

// The stream keeps an upload after the launches that read what it overwrites.
const LaunchQueue::Batch& LaunchQueue::batch_of_queued() {
  for (const Batch& batch : batches_) {
    if (std::ranges::equal(std::span(known_).subspan(batch.first, batch.size), queued_)) return batch;
  }
  if (batches_.size() == most_batches || known_.size() + queued_.size() > table_size(largest_batch_))
    forget_batches();
  if (batches_.empty() && !sorted_.empty()) {
    driver().wait_for_stream(stream_.value_or(nullptr));  // an upload may read its jobs as late as it runs
    sorted_.clear();
  }
  Batch& batch = batches_.emplace_back(Batch{known_.size(), queued_.size(), launches_.size()});
  known_.insert(known_.end(), queued_.begin(), queued_.end());
  sort_into_launches(batch.first);
  batch.launches = launches_.size() - batch.first_launch;
  driver().queue_upload(device::address_of(table() + batch.first), &sorted_[batch.first],
                        batch.size * sizeof(Job), stream_.value_or(nullptr));
  return batch;
}

// A job goes into the launch after the last that it depends on.
void LaunchQueue::sort_into_launches(std::size_t first) {
  jobs_.clear();
  depths_.clear();
  for (const QueuedJob& entry : queued_) {
    const Job job = entry.copy->job(entry.number, entry.source, entry.target);
    unsigned depth = 0;
    for (std::size_t earlier = jobs_.size(); earlier-- > 0;) {
      if (depths_[earlier] >= depth && depends_on(job, *entry.copy, jobs_[earlier], *queued_[earlier].copy))
        depth = depths_[earlier] + 1;
    }
    jobs_.push_back(job);
    depths_.push_back(depth);
  }
  for (unsigned depth = 0; sorted_.size() < first + jobs_.size(); ++depth) {
    Launch& launch = launches_.emplace_back(Launch{sorted_.size()});
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      if (depths_[i] != depth) continue;
      const unsigned long long blocks = device::blocks_of(jobs_[i]);
      if (launch.blocks + blocks > most_blocks)
        fail("one launch would copy more than 2^40 elements; use more ranks");
      sorted_.emplace_back(jobs_[i]).first_block = launch.blocks;
      launch.blocks += static_cast<unsigned>(blocks);
      ++launch.jobs;
    }
  }
}

void LaunchQueue::forget_batches() noexcept {
  batches_.clear();
  known_.clear();
  launches_.clear();
}

}  // namespace haloport::detail
