#include "redistribution/axis_overlap.hpp"

#include <algorithm>
#include <numeric>

namespace haloport::detail {

namespace {

// Equal runs at equal distances. They depend only on global indices, so both ends find the same.
struct EvenRuns {
  std::int64_t start = 0;
  std::int64_t length = 0;
  std::int64_t count = 1;
  std::int64_t step = 0;
};

// Whether every `step` from `first` to `last` moves by the same distance in the owner's storage.
bool steady(const AxisDistribution& indices, std::int64_t first, std::int64_t last, std::int64_t step) {
  return last < indices.block_end(first) || step % indices.period() == 0;
}

class OverlapFinder {
 public:
  OverlapFinder(const DistributedAxis& mine, const AxisDistribution& theirs, std::int64_t displacement)
      : mine_(&mine), theirs_(&theirs), displacement_(displacement) {}

  AxisOverlaps find(const Selection& selection) && {
    const AxisDistribution& own = mine_->indices;
    std::int64_t selected = 0;
    for (const Interval& part : selection) {
      const std::int64_t before = own.before(mine_->coord, part.start);
      skipped_ = mine_->packed ? before - selected : 0;
      selected += own.before(mine_->coord, part.stop) - before;
      for (std::int64_t at = part.start; at < part.stop;) {
        const std::int64_t end = std::min(
            {part.stop, own.regular_end(at), theirs_->regular_end(at + displacement_) - displacement_});
        add_regular({at, end});
        at = end;
      }
    }
    return std::move(overlaps_);
  }

 private:
  // The pattern repeats with the common period of both distributions, so only one period is walked.
  void add_regular(Interval part) {
    const std::int64_t own = mine_->indices.period();
    const std::int64_t factor = theirs_->period() / std::gcd(own, theirs_->period());
    const std::int64_t periods = part.length() / own / factor;
    if (periods >= 2 && own * factor > 1) {
      const std::int64_t period = own * factor;
      walk({part.start, part.start + period}, periods, period);
      part.start += periods * period;
    }
    walk(part, 1, 0);
  }

  void walk(Interval part, std::int64_t periods, std::int64_t period) {
    std::map<std::int64_t, std::vector<EvenRuns>> found;
    for (std::int64_t at = part.start; at < part.stop;) {
      std::int64_t end = std::min(part.stop, mine_->indices.block_end(at));
      if (mine_->indices.owner(at) == mine_->coord) {
        end = std::min(end, theirs_->block_end(at + displacement_) - displacement_);
        add_run(found[theirs_->owner(at + displacement_)], at, end - at);
      }
      at = end;
    }
    for (const auto& [coord, list] : found) {
      for (const EvenRuns& runs : list) {
        const std::int64_t first = offset(runs.start);
        const auto loop = [&](std::int64_t count, std::int64_t step) {
          const std::int64_t bytes = count > 1 ? offset(runs.start + step) - first : 0;
          return Loop{count, bytes, bytes};
        };
        overlaps_[coord].push_back(
            {first, {loop(periods, period), loop(runs.count, runs.step), loop(runs.length, 1)}});
      }
    }
  }

  void add_run(std::vector<EvenRuns>& list, std::int64_t start, std::int64_t length) const {
    if (!list.empty() && list.back().length == length) {
      EvenRuns& runs = list.back();
      const std::int64_t step = runs.count == 1 ? start - runs.start : runs.step;
      if (start == runs.start + runs.count * step && steady(mine_->indices, runs.start, start, step) &&
          steady(*theirs_, runs.start + displacement_, start + displacement_, step)) {
        runs.step = step;
        ++runs.count;
        return;
      }
    }
    list.push_back({.start = start, .length = length});
  }

  [[nodiscard]] std::int64_t offset(std::int64_t index) const {
    return mine_->offset(mine_->indices.before(mine_->coord, index) - skipped_);
  }

  const DistributedAxis* mine_;
  const AxisDistribution* theirs_;
  std::int64_t displacement_;
  std::int64_t skipped_ = 0;  // own indices that the storage leaves out, before this part
  AxisOverlaps overlaps_;
};

}  // namespace

AxisOverlaps axis_overlaps(const DistributedAxis& mine, const AxisDistribution& theirs,
                           const Selection& selection, std::int64_t displacement) {
  return OverlapFinder(mine, theirs, displacement).find(selection);
}

}  // namespace haloport::detail
