#include "halo/combs.hpp"

#include "core/checks.hpp"

#include <algorithm>

namespace haloport::detail {

namespace {

void add_tooth(std::vector<Comb>& combs, std::int64_t from, std::int64_t to, std::int64_t length) {
  if (!combs.empty() && combs.back().length == length) {
    Comb& comb = combs.back();
    if (comb.teeth == 1) {
      comb.from_step = from - comb.from;
      comb.to_step = to - comb.to;
    }
    if (from == comb.from + comb.teeth * comb.from_step && to == comb.to + comb.teeth * comb.to_step) {
      ++comb.teeth;
      return;
    }
  }
  combs.push_back({.from = from, .to = to, .length = length});
}

}  // namespace

std::vector<Comb> ghost_combs(const Interval& source, const Interval& target, const AxisReach& reach) {
  std::vector<Comb> combs;
  for (const Interval& ghosts :
       {Interval{target.start - reach.low, target.start}, Interval{target.stop, target.stop + reach.high}}) {
    // Each periodic image of the source that can touch these ghosts.
    std::int64_t shift = reach.period > 0 ? ghosts.start - wrapped(ghosts.start, reach.period) : 0;
    do {
      const std::int64_t start = std::max(ghosts.start, source.start + shift);
      const std::int64_t stop = std::min(ghosts.stop, source.stop + shift);
      if (start < stop) add_tooth(combs, start - shift - source.start, start - target.start, stop - start);
      shift += reach.period;
    } while (reach.period > 0 && shift < ghosts.stop);
  }
  return combs;
}

std::vector<std::int64_t> coords_within(const AxisCuts& cuts, std::int64_t coord, std::int64_t width,
                                        bool periodic) {
  const Interval own = cuts.owned(coord);
  const std::int64_t cells = cuts.cells();
  width = std::min(width, cells);
  const Interval near =
      periodic ? Interval{own.start - width, own.stop + width}
               : Interval{std::max<std::int64_t>(own.start - width, 0), std::min(own.stop + width, cells)};
  std::vector<std::int64_t> others;
  for (std::int64_t cell = near.start; cell < near.stop;) {
    const std::int64_t at = wrapped(cell, cells);
    const std::int64_t owner = cuts.owner(at);
    if (owner != coord) others.push_back(owner);
    cell += cuts.owned(owner).stop - at;
  }
  std::ranges::sort(others);
  std::vector<std::int64_t> coords{coord};
  std::ranges::unique_copy(others, std::back_inserter(coords));
  return coords;
}

}  // namespace haloport::detail
