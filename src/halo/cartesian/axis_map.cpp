#include "halo/cartesian/axis_map.hpp"

#include "core/checks.hpp"
#include "field/rules.hpp"

#include <algorithm>

namespace haloport::detail {

namespace {

// Unlike std::pow it is exact for -1 and i.
std::complex<double> whole_power(std::complex<double> base, std::int64_t exponent) {
  if (exponent < 0) return whole_power(1.0 / base, -exponent);
  std::complex<double> result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2 == 1) result *= base;
  }
  return result;
}

// Appends `run` to `runs` as one more repeat. Returns false if it does not continue their pattern.
bool add_repeat(AxisRuns& runs, const AxisRuns& run) {
  if (runs.length != run.length || runs.from_pitch != run.from_pitch || runs.factor != run.factor ||
      runs.mirror != run.mirror || runs.outside != run.outside) {
    return false;
  }
  if (runs.repeats == 1) {
    runs.from_step = run.from - runs.from;
    runs.to_step = run.to - runs.to;
  }
  if (run.from != runs.from + runs.repeats * runs.from_step ||
      run.to != runs.to + runs.repeats * runs.to_step)
    return false;
  ++runs.repeats;
  return true;
}

}  // namespace

AxisMap::AxisMap(const Decomposition& grid, const FieldSpec& field, const HaloSpec& halo, int axis,
                 bool carry)
    : cuts_(&grid.along(axis)),
      stagger_(grid, field, axis),
      domain_(stagger_.points({0, cuts_->cells()})),
      factor_(factor_of(field, axis)),
      chosen_(halo.axes.empty() || std::ranges::count(halo.axes, axis) > 0),
      star_(halo.stencil == Stencil::star),
      checkerboard_(halo.parity != Parity::both) {
  for (const Side side : both_sides) {
    const bool low = side == Side::low;
    End& end = low ? low_ : high_;
    end.wall = &wall_of(field, axis, side);
    end.chosen = chosen_ && halo.sides != (low ? Sides::high : Sides::low);
    const Index& most = low ? halo.layers.low : halo.layers.high;
    const std::int64_t stored = (low ? field.ghosts.low : field.ghosts.high)[axis];
    const std::int64_t layers = most.empty() ? stored : std::min(stored, most[axis]);
    end.layers = end.chosen ? layers : 0;
    if (!chosen_ && !star_ && (most.empty() || most[axis] > 0)) end.carried_along = layers;
    const Wall::Kind kind = end.wall->kind;
    end.maps = stagger_.periodic || kind == Wall::Kind::edge || kind == Wall::Kind::mirror ||
               (carry && kind == Wall::Kind::carried);
  }
}

Interval AxisMap::sendable(std::int64_t coord) const {
  const auto carried = [](const End& end) { return end.maps && end.wall->kind == Wall::Kind::carried; };
  const Interval cells = cuts_->owned(coord);
  Interval points = stagger_.points(cells);
  if (low_.carried_along) points.start = cells.start - *low_.carried_along;
  if (high_.carried_along) points.stop = cells.stop + stagger_.extra + *high_.carried_along;
  if (carried(low_) && points.start == domain_.start) points.start -= low_.layers;
  if (carried(high_) && points.stop == domain_.stop) points.stop += high_.layers;
  return points;
}

Interval AxisMap::wanted(std::int64_t coord) const {
  if (!chosen_) return sendable(coord);
  const Interval cells = cuts_->owned(coord);
  const Interval owned = stagger_.points(cells);
  return {low_.chosen ? cells.start - low_.layers : owned.start,
          high_.chosen ? cells.stop + stagger_.extra + high_.layers : owned.stop};
}

Interval AxisMap::mapped(std::int64_t coord) const {
  const Interval all = wanted(coord);
  if (!chosen_) return all;
  return intersection(all, {low_.maps ? all.start : domain_.start, high_.maps ? all.stop : domain_.stop});
}

Interval AxisMap::frame(std::int64_t coord) const {
  const Interval cells = cuts_->owned(coord);
  const Interval own = sendable(coord);
  return intersection(wanted(coord),
                      {std::min(own.start, cells.start), std::max(own.stop, cells.stop + stagger_.extra)});
}

Interval AxisMap::outside(const Interval& points, Side side) const {
  if (stagger_.periodic) return {};
  return intersection(points, side == Side::low ? Interval{points.start, domain_.start}
                                                : Interval{domain_.stop, points.stop});
}

Interval AxisMap::beyond(std::int64_t coord, Side side) const {
  return chosen_ ? outside(wanted(coord), side) : Interval{};
}

std::int64_t AxisMap::reach(Side side) const {
  const End& end = side == Side::low ? low_ : high_;
  const bool face_is_shared = end.chosen && stagger_.owns_high == (side == Side::low);
  return end.layers + (face_is_shared ? stagger_.extra : 0);
}

// A mirror stands on the outermost points, or half a cell beyond them.
std::int64_t AxisMap::pivot(Side side) const {
  const std::int64_t beyond = stagger_.extra == 1 || wall(side).about == Wall::About::centre ? 0 : 1;
  return side == Side::low ? -beyond : 2 * (domain_.stop - 1) + beyond;
}

// Adds a run for each periodic image of the source that overlaps these ghosts.
void AxisMap::add_shifted(const Interval& source, const Interval& ghosts,
                          std::vector<AxisRuns>& found) const {
  const std::int64_t period = stagger_.periodic ? domain_.length() : 0;
  const std::int64_t first = ghosts.start - domain_.start;
  std::int64_t shift = period > 0 ? first - wrapped(first, period) : 0;
  do {
    const Interval part = intersection(ghosts, {source.start + shift, source.stop + shift});
    if (part.length() > 0) {
      found.push_back({.from = part.start - shift, .to = part.start, .length = part.length()});
      if (factor_ != 1.0) found.back().factor = whole_power(factor_, shift / period);
    }
    shift += period;
  } while (period > 0 && domain_.start + shift < ghosts.stop);
}

void AxisMap::add_reflected(const Interval& source, const Interval& ghosts, Side side,
                            std::vector<AxisRuns>& found) const {
  if (ghosts.length() == 0) return;
  const Wall& rule = wall(side);
  const std::int64_t edge = side == Side::low ? domain_.start : domain_.stop - 1;
  if (rule.kind == Wall::Kind::edge && source.start <= edge && edge < source.stop)
    found.push_back({.from = edge, .to = ghosts.start, .length = ghosts.length(), .from_pitch = 0});
  const Interval part = intersection(ghosts, {pivot(side) - source.stop + 1, pivot(side) - source.start + 1});
  if (rule.kind == Wall::Kind::mirror && part.length() > 0) {
    found.push_back({.from = pivot(side) - part.start,
                     .to = part.start,
                     .length = part.length(),
                     .from_pitch = -1,
                     .mirror = &rule});
  }
}

std::vector<AxisRuns> AxisMap::moved(std::int64_t source, std::int64_t target) const {
  const Interval from = sendable(source);
  const Interval own = sendable(target);
  const Interval all = mapped(target);
  const Interval inner = star_ ? frame(target) : own;
  std::vector<AxisRuns> run_lists;
  std::vector<AxisRuns> found;
  for (const Interval& ghosts : {Interval{all.start, inner.start}, Interval{inner.start, own.start},
                                 Interval{own.stop, inner.stop}, Interval{inner.stop, all.stop}}) {
    if (ghosts.length() <= 0) continue;
    found.clear();
    add_shifted(from, ghosts, found);
    for (const Side side : both_sides)
      add_reflected(from, intersection(ghosts, beyond(target, side)), side, found);
    for (AxisRuns& run : found) {
      run.moves = true;
      run.outside = intersection(ghosts, inner).length() == 0;
      run.point = run.from;
      run.alternates = run.from_pitch != 0;
      run.from -= first_cell(source);
      run.to -= first_cell(target);
      if (checkerboard_ || run_lists.empty() || !add_repeat(run_lists.back(), run)) run_lists.push_back(run);
    }
  }
  return run_lists;
}

AxisRuns AxisMap::in_place(std::int64_t coord, const Interval& points) const {
  const std::int64_t start = points.start - first_cell(coord);
  return {.from = start, .to = start, .length = points.length(), .point = points.start};
}

std::vector<AxisRuns> AxisMap::sendable_in_place(std::int64_t coord) const {
  return chosen_ ? std::vector{in_place(coord, sendable(coord))} : filled(coord);
}

std::vector<AxisRuns> AxisMap::filled(std::int64_t coord) const {
  Interval rest = mapped(coord);
  std::vector<AxisRuns> run_lists;
  // On a checkerboard, a mirrored or repeated ghost has the colour of its source cell, not of its own index.
  for (const Side side : both_sides) {
    const Interval ghosts = outside(rest, side);
    const bool copies = wall(side).kind == Wall::Kind::mirror || wall(side).kind == Wall::Kind::edge;
    if (!checkerboard_ || ghosts.length() == 0 || !copies) continue;
    AxisRuns& runs = run_lists.emplace_back(in_place(coord, ghosts));
    runs.alternates = wall(side).kind == Wall::Kind::mirror;
    runs.point = runs.alternates     ? pivot(side) - ghosts.start
                 : side == Side::low ? domain_.start
                                     : domain_.stop - 1;
    (side == Side::low ? rest.start : rest.stop) = side == Side::low ? ghosts.stop : ghosts.start;
  }
  run_lists.push_back(in_place(coord, rest));
  return run_lists;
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
