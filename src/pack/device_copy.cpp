#include "pack/device_copy.hpp"

#include "core/reducer.hpp"
#include "core/text.hpp"
#include "device/driver.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>

namespace haloport::detail {

using device::Action;
using device::Combine;
using device::Job;

namespace {

std::uint64_t next_identity() {
  static std::atomic<std::uint64_t> next = 0;
  return next += static_cast<unsigned>(Combine::max) + 1;
}

Action action_of(const Effect& effect) {
  if (effect.copies()) return Action::copy;
  if (effect.number.kind == ElementType::Kind::signed_integer) return Action::on_signed;
  if (effect.number.kind == ElementType::Kind::unsigned_integer) return Action::on_unsigned;
  return effect.factor.imag() != 0 ? Action::on_complex : Action::on_real;
}

// The largest power of two, up to 16, that divides every address of the job.
unsigned alignment_of(const Job& job, std::span<const Loop> loops) {
  auto bits = 16 | job.source | job.target | static_cast<std::uint64_t>(loops.front().count);
  for (const Loop& loop : loops.subspan(1))
    bits |= static_cast<std::uint64_t>(loop.from) | static_cast<std::uint64_t>(loop.to);
  return static_cast<unsigned>(bits & (0 - bits));
}

// Where the source's fastest loop is not the target's, and both are long enough to fill half of a warp.
void choose_tiles(Job& job) {
  const std::span loops(job.loops, job.loop_count);
  const auto source_fastest = std::ranges::find(loops, job.unit, &device::JobLoop::from);
  if (source_fastest == loops.end() || source_fastest == loops.begin() || loops.front().to != job.unit ||
      std::min(source_fastest->count, loops.front().count) < device::tile_side / 2)
    return;
  std::rotate(loops.begin(), source_fastest, source_fastest + 1);
  job.action = Action::transpose;
}

}  // namespace

DeviceCopy::DeviceCopy(const Transfer& transfer, device::Context context)
    : effect_(transfer.effect), identity_(next_identity()) {
  if (!effect_.copies() && real_part_of(effect_.number).size > sizeof(double))
    fail("a GPU cannot compute with ", effect_.number, "; use numbers of up to 64 bits, or host memory");
  if (effect_.how) combine_by(*effect_.how);
  if (transfer.has_list()) {
    within_ = merged_loops(transfer);
    jobs_ = std::ssize(lists_.emplace(transfer, context).rounds());
    return;
  }

  // Loops that stay on one target leave the job, and so do the outermost ones, until no target comes twice.
  Transfer inner = transfer;
  std::erase_if(inner.loops, [](const Loop& loop) { return loop.count == 1; });
  const std::vector<Loop> all = inner.loops;
  std::erase_if(inner.loops, [](const Loop& loop) { return loop.to == 0; });
  std::size_t outermost = 0;
  for (; !targets_are_distinct(inner) || inner.loops.size() >= device::most_job_loops; ++outermost)
    inner.loops.erase(inner.loops.begin());
  for (const Loop& loop : all) {
    if (loop.to != 0 && outermost == 0) continue;
    if (loop.to != 0) --outermost;
    between_.insert(between_.begin(), loop);
    jobs_ *= loop.count;
  }
  // Neighbouring threads then write neighbouring bytes.
  std::ranges::sort(inner.loops, std::greater(), [](const Loop& loop) { return std::abs(loop.to); });
  within_ = merged_loops(inner);
  if (transfer.bytes() == 0) jobs_ = 0;
}

void DeviceCopy::combine_by(Reduction how) noexcept {
  if (effect_.how)
    combine_ = how == Reduction::sum ? Combine::sum : how == Reduction::min ? Combine::min : Combine::max;
}

Job DeviceCopy::job(std::int64_t number, const std::byte* source, std::byte* target) const noexcept {
  Job job{};
  job.source = device::address_of(source);
  job.target = device::address_of(target);
  for (const Loop& loop : between_) {
    job.source += static_cast<std::uint64_t>(number % loop.count * loop.from);
    job.target += static_cast<std::uint64_t>(number % loop.count * loop.to);
    number /= loop.count;
  }
  job.action = action_of(effect_);
  job.combine = combine_;
  job.factor_real = effect_.factor.real();
  job.factor_imag = effect_.factor.imag();
  const unsigned alignment = alignment_of(job, within_);
  const auto part =
      job.action == Action::copy ? alignment : static_cast<unsigned>(real_part_of(effect_.number).size);
  job.unit = job.action == Action::on_complex ? 2 * part : part;
  job.aligned = alignment >= part ? 1 : 0;

  job.units = 1;
  for (const Loop& given : within_) {
    Loop loop = &given == within_.data() ? Loop{given.count / job.unit, job.unit, job.unit} : given;
    if (lists_ && &given == &within_[1]) {
      const DeviceLists::Round& round = lists_->rounds()[static_cast<std::size_t>(number)];
      loop.count = round.count;
      job.from_list = round.from_list;
      job.to_list = round.to_list;
      job.listed_loop = job.loop_count;
    } else if (loop.count == 1) {
      continue;
    }
    job.loops[job.loop_count++] = {static_cast<std::uint64_t>(loop.count), loop.from, loop.to};
    job.units *= static_cast<std::uint64_t>(loop.count);
  }
  if (job.action == Action::copy && !lists_) choose_tiles(job);
  return job;
}

}  // namespace haloport::detail
