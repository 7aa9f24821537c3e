// Cuts that share the particles evenly.
#include "comm/comm_state.hpp"
#include "core/divided_up.hpp"
#include "particles/particles_state.hpp"
#include "particles/positions.hpp"

#include <numeric>

namespace haloport::detail {

namespace {

// `below[b]` counts the particles before bin b. Each slab gets a bin at least, if there are enough.
std::vector<std::int64_t> cuts_of_bins(const std::vector<std::int64_t>& below, std::int64_t slabs) {
  const std::int64_t bins = std::ssize(below) - 1;
  if (below.back() == 0 || bins < slabs) return AxisCuts(bins, slabs).list();
  std::vector<std::int64_t> cuts{0};
  for (std::int64_t slab = 1; slab < slabs; ++slab) {
    const double wanted =
        static_cast<double>(below.back()) * static_cast<double>(slab) / static_cast<double>(slabs);
    auto cut = std::ranges::lower_bound(below, wanted, {},
                                        [](std::int64_t count) { return static_cast<double>(count); });
    if (static_cast<double>(*cut + cut[-1]) > 2 * wanted) --cut;
    cuts.push_back(std::clamp<std::int64_t>(cut - below.begin(), cuts.back() + 1, bins - (slabs - slab)));
  }
  cuts.push_back(bins);
  return cuts;
}

}  // namespace

Cuts ParticlesState::balanced_cuts(ParticleArrays positions) {
  constexpr const char* call = "Particles::balanced_cuts";
  constexpr std::int64_t most_bins = 1 << 20;
  std::int64_t count = 0;
  Agreement agreement(group_of(comm_), call);
  agreement.attempt([&] {
    count = static_cast<std::int64_t>(count_owned(positions, positions.size(), call));
    if (ghost_count_)
      fail(
          call,
          ": there are ghosts, which a new grid would take for particles; call Particles::drop_ghosts first");
  });
  agreement.settle();
  refuse_foreign_ghosts(positions, call);

  const ParticleBox& geometry = box(call);
  std::vector<std::vector<std::int64_t>> cuts;
  for (int axis = 0; axis < geometry.axes(); ++axis) {
    const ParticleAxis& along = geometry.along(axis);
    const std::int64_t cells = along.cell.last + 1;
    const std::int64_t slabs = geometry.grid().ranks()[axis];
    const std::int64_t width = divided_up(cells, slabs == 1 ? 1 : std::max(most_bins, 2 * slabs));
    std::vector<std::int64_t> below(static_cast<std::size_t>(divided_up(cells, width)) + 1);
    with_position_type(positions[0], [&]<class T>(T /*zero*/) {
      const Positions<T> x(positions);
      for (std::int64_t particle = 0; particle < count; ++particle) {
        const T position = x.get(particle, axis);
        if (std::isfinite(position))
          ++below[static_cast<std::size_t>(along.cell(along.periodic ? along.wrapped(position) : position) /
                                           width) +
                  1];
      }
    });
    comm_.sum(below);
    std::partial_sum(below.begin(), below.end(), below.begin());
    for (std::int64_t& cut : cuts.emplace_back(cuts_of_bins(below, slabs)))
      cut = std::min(cut * width, cells);
  }
  return cuts;
}

}  // namespace haloport::detail
