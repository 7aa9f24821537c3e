#include "halo/schedule.hpp"

#include "comm/agreement.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <limits>

namespace haloport::detail {

namespace {

constexpr std::int64_t cost_of_waiting = 16 * 1024;

std::int64_t cost_of(std::span<const Copy> copies) {
  std::int64_t total = 0;
  for (const Copy& copy : copies) total += copy.cost();
  return total;
}

void run_in_place(std::span<const Copy> copies, Storages fields) noexcept {
  for (const Copy& copy : copies) copy(fields[copy.array()], fields[copy.array()]);
}

}  // namespace

Schedule::Schedule(transport::Group& group, const HaloPlan& plan, Flow flow, const std::string& call)
    : call_(call), overlap_(plan.overlap) {
  for (const Stage& stage : plan.stages) {
    steps_.push_back({stage.communicates ? Courier(group, stage.trades, flow, call) : Courier(),
                      std::vector<Copy>(stage.while_sending.begin(), stage.while_sending.end()),
                      std::vector<Copy>(stage.after_receiving.begin(), stage.after_receiving.end()),
                      std::vector<Copy>(stage.fused.begin(), stage.fused.end())});
    // Early copies are free while a rank would wait, but may cut long rows into a middle and two short ends.
    Step& step = steps_.back();
    if (cost_of(step.while_sending) + cost_of(step.after_receiving) - cost_of(step.fused) < cost_of_waiting)
      step.fused.clear();
  }
  if (steps_.empty()) steps_.emplace_back();
  if (flow == Flow::to_ghosts && settings().poison) {
    std::size_t bytes = 0;
    for (const Step& step : steps_) bytes = std::max(bytes, step.courier.largest_piece());
    poison_.assign(bytes / sizeof(Poison) + 1, {});
  }
  if (flow == Flow::to_ghosts || steps_.size() == 1) return;
  constexpr std::int64_t whole = std::numeric_limits<std::int64_t>::max();
  save_ = cut(plan.saved_ghosts, Direction::pack, whole).front();
  restore_ = cut(plan.saved_ghosts, Direction::unpack, whole).front();
  Agreement agreement(group, call);
  agreement.attempt([&] { saved_ = allocate_bytes(save_.bytes, cache_line, "a copy of the ghosts"); });
  agreement.settle();
}

void Schedule::launch(Storages fields) {
  Step& step = steps_[current_];
  step.courier.send(fields);
  if (!blocking_ || step.fused.empty()) run_in_place(step.while_sending, fields);  // while the pieces travel
}

void Schedule::start(Storages fields, bool blocking) {
  for (; abandoned_ && current_ < steps_.size(); ++current_) steps_[current_].courier.receive_all({});
  abandoned_ = false;
  current_ = 0;
  blocking_ = blocking;
  for (const Copy& copy : save_.copies) copy(fields[copy.array()], saved_.get());
  launch(fields);
  while (current_ + 1 < steps_.size() && steps_[current_].courier.alone()) conclude_step(fields);
  if (!poison_.empty() && !blocking) poison(fields);
}

// The copies that are still to come spread it to the ghosts that they will fill.
void Schedule::poison(Storages fields) const noexcept {
  for (std::size_t at = current_; at < steps_.size(); ++at) {
    if (at > current_) run_in_place(steps_[at].while_sending, fields);
    steps_[at].courier.poison(fields, std::as_bytes(std::span(poison_)).data());
    run_in_place(steps_[at].after_receiving, fields);
  }
}

void Schedule::conclude_step(Storages fields) {
  const Step& step = steps_[current_];
  if (const int rank = step.courier.aborted_peer(); rank != no_rank) {
    abandon();
    restore(fields);
    fail(call_, ": rank ", rank,
         " has given up this call, whose corners go axis by axis through it; finish what every rank starts");
  }
  run_in_place(blocking_ && !step.fused.empty() ? step.fused : step.after_receiving, fields);
  if (++current_ < steps_.size()) return launch(fields);
  restore(fields);
}

void Schedule::restore(Storages fields) const noexcept {
  for (const Copy& copy : restore_.copies) copy(saved_.get(), fields[copy.array()]);
}

bool Schedule::test(Storages fields) {
  while (current_ < steps_.size() && steps_[current_].courier.receive(fields)) conclude_step(fields);
  return current_ == steps_.size();
}

void Schedule::finish(Storages fields) {
  while (current_ < steps_.size()) {
    steps_[current_].courier.receive_all(fields);
    conclude_step(fields);
  }
}

// The peers of the later stages must not wait for what this rank can no longer send.
void Schedule::abandon() noexcept {
  abandoned_ = true;
  try {
    for (Step& step : std::span(steps_).subspan(current_ + 1)) step.courier.send_nothing();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): MPI has ended, so nobody waits
  }
}

void Schedule::combine_by(Reduction how) {
  for (Step& step : steps_) {
    step.courier.combine_by(how);
    for (Copy& copy : step.while_sending) copy.combine_by(how);
  }
}

std::vector<HaloPeer> Schedule::peers() const {
  std::vector<HaloPeer> all;
  for (const Step& step : steps_) step.courier.add_peers(all);
  std::ranges::sort(all, {}, &HaloPeer::rank);
  return all;
}

}  // namespace haloport::detail
