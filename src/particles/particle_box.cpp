#include "particles/particle_box.hpp"

#include "core/checks.hpp"
#include "grid/grid_state.hpp"
#include "particles/positions.hpp"

#include <limits>

namespace haloport::detail {

namespace {

constexpr std::size_t most_near_boxes = std::size_t{1} << 16;

double length_along(const Lengths& given, int axis, int axes, double otherwise, std::string_view name,
                    const std::string& call) {
  if (given.empty()) return otherwise;
  if (!given.bare && std::ssize(given) != axes)
    fail(call, ": ", name, " has ", counted(std::ssize(given), "entry", "entries"), " for ",
         counted(axes, "axis", "axes"), "; give one per axis, or a bare value for all");
  return given[given.bare ? 0 : static_cast<std::size_t>(axis)];
}

double edge_of(const ParticleAxis& axis, std::int64_t cell) {
  const auto [low, high] = axis.domain;
  return cell > axis.cell.last
             ? high
             : low + (high - low) * static_cast<double>(cell) / static_cast<double>(axis.cell.last + 1);
}

[[noreturn]] void refuse_reach(const std::string& call) {
  fail(call, ": the reach spans more than ", most_near_boxes,
       " boxes and periodic images of boxes; give a shorter one");
}

// Counting whole cells makes sure that two ranks are near each other or neither is.
void find_near_slabs(ParticleAxis& axis, const AxisCuts& cuts, const Interval& own, const std::string& call) {
  const double reach = axis.periodic
                           ? axis.reach * axis.cell.scale
                           : std::min(axis.reach * axis.cell.scale, static_cast<double>(cuts.cells()));
  if (reach > static_cast<double>(most_cells)) refuse_reach(call);
  const std::int64_t width = static_cast<std::int64_t>(reach) + 1;
  const std::int64_t stop = axis.periodic ? own.stop + width : std::min(own.stop + width, cuts.cells());
  for (std::int64_t cell = axis.periodic ? own.start - width : std::max<std::int64_t>(own.start - width, 0);
       cell < stop;) {
    const std::int64_t inside = wrapped(cell, cuts.cells());
    const std::int64_t periods = (inside - cell) / cuts.cells();
    const std::int64_t coord = cuts.owner(inside);
    const Interval cells = cuts.owned(coord);
    const Range grown{edge_of(axis, cells.start) - axis.reach, edge_of(axis, cells.stop) + axis.reach};
    axis.near.push_back({coord, cells, static_cast<double>(periods) * (axis.domain.high - axis.domain.low),
                         axis.reach > 0 ? grown : Range{}});
    if (axis.near.size() > most_near_boxes) refuse_reach(call);
    cell += cells.stop - inside;
  }
  std::ranges::sort(axis.near, {}, [](const NearSlab& slab) { return std::pair(slab.shift, slab.coord); });
  while (axis.near[axis.own].shift != 0 || axis.near[axis.own].cells != own) ++axis.own;
}

}  // namespace

double ParticleAxis::far_image(double x) const noexcept {
  const double period = domain.high - domain.low;
  const double rest = std::fmod(std::fmod(x, period) - std::fmod(domain.low, period), period);
  return domain.low + (rest < 0 ? rest + period : rest);
}

ParticleBox::ParticleBox(const Grid& grid, const ParticleSpec& spec, const std::string& call) : grid_(grid) {
  const Decomposition& decomposition = Access::state(grid).decomposition;
  const Box owned = grid.owned();
  Box combinations{Index::filled(grid.axes(), 0), {}};
  for (int axis = 0; axis < grid.axes(); ++axis) {
    const auto cells = static_cast<double>(grid.cells()[axis]);
    const double low = length_along(spec.low, axis, grid.axes(), 0, "low", call);
    const double high = length_along(spec.high, axis, grid.axes(), low + cells, "high", call);
    const double reach = length_along(spec.reach, axis, grid.axes(), 0, "reach", call);
    if (!(low < high) || !std::isfinite(high - low) || !std::isfinite(cells / (high - low)))
      fail(call, ": axis ", axis, " goes from ", number_text(low), " to ", number_text(high),
           "; give finite numbers, with low below high");
    if (!(reach >= 0))
      fail(call, ": the reach along axis ", axis, " is ", number_text(reach), "; give 0 or more");
    axes_.push_back(
        {{low, high}, reach, grid.periodic()[axis], {low, cells / (high - low), grid.cells()[axis] - 1}});
    if (!owned.empty())
      find_near_slabs(axes_.back(), decomposition.along(axis), {owned.start[axis], owned.stop[axis]}, call);
    combinations.stop.push_back(std::ssize(axes_.back().near));
    if (std::cmp_greater(checked_product(combinations.stop).value_or(INT64_MAX), most_near_boxes))
      refuse_reach(call);
  }
  if (owned.empty()) return;
  for (Index coords : combinations) {
    for (int axis = 0; axis < axes(); ++axis)
      coords[axis] = along(axis).near[static_cast<std::size_t>(coords[axis])].coord;
    near_ranks_.push_back(decomposition.map->rank_at(coords));
  }
  find_ranges<float>(inside_[0], interior_[0]);
  find_ranges<double>(inside_[1], interior_[1]);
}

// A position's cell never falls as it grows, so it is enough to try the two ends.
template <class T>
void ParticleBox::find_ranges(Ranges& inside, Ranges& interior) const {
  for (std::size_t number = 0; number < axes_.size(); ++number) {
    const ParticleAxis& axis = axes_[number];
    const Interval own = axis.near[axis.own].cells;
    const double size = std::abs(axis.domain.low) + std::abs(axis.domain.high);
    auto& [low, high] =
        inside[number] = {std::max<double>(edge_of(axis, own.start), static_cast<T>(axis.domain.low)),
                          std::min<double>(edge_of(axis, own.stop), static_cast<T>(axis.domain.high))};
    for (double step = size * 0x1p-53; low < high && axis.cell(low) < own.start; step *= 2) low += step;
    for (double step = size * 0x1p-53; low < high && axis.cell(std::nextafter(high, low)) >= own.stop;
         step *= 2)
      high -= step;
    const double rim = axis.reach == 0 || axis.near.size() == 1
                           ? 0
                           : axis.reach + 8 * std::numeric_limits<T>::epsilon() * (size + axis.reach);
    interior[number] = {low + rim, high - rim};
  }
}

std::vector<int> ParticleBox::neighbours() const {
  std::vector<int> ranks = near_ranks_;
  std::erase(ranks, grid_.comm().rank());
  std::ranges::sort(ranks);
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  return ranks;
}

void ParticleBox::check_positions(ParticleArrays positions, const char* call) const {
  const auto fits = [&](const ParticleArray& array) {
    const bool has_axes = positions.size() == 1 ? array.components >= axes() && array.components <= max_axes
                                                : array.components == 1 && std::ssize(positions) == axes();
    return has_axes && array.number == positions[0].number &&
           (array.number == element_type<float> || array.number == element_type<double>);
  };
  if (!std::ranges::all_of(positions, fits)) {
    fail(call, ": each position is ", entries_text(positions), ", and there are ", positions[0].length,
         "; on ", counted(axes(), "axis", "axes"), ", give one array whose entries are ", axes(),
         " x float64 or ", axes(), " x float32, or an array of single numbers for each axis");
  }
}

std::string ParticleBox::position_text(ParticleArrays positions, std::int64_t particle) const {
  std::string text;
  with_position_type(positions[0], [&]<class T>(T /*zero*/) {
    for (int axis = 0; axis < axes(); ++axis)
      text += concat(axis > 0 ? ", " : "(", number_text(Positions<T>(positions).get(particle, axis)));
  });
  return text + ")";
}

std::string ParticleBox::text() const {
  std::string text;
  for (const ParticleAxis& axis : axes_)
    text += concat(text.empty() ? "" : ", ", number_text(axis.domain.low), " to ",
                   number_text(axis.domain.high), " with the reach ", number_text(axis.reach));
  return text;
}

}  // namespace haloport::detail
