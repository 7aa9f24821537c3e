#include "placement/pattern.hpp"

#include <cmath>

namespace haloport::placement {

namespace {

double mean_extent(const Index& cells, const Index& ranks, int axis) {
  return static_cast<double>(cells[axis]) / static_cast<double>(ranks[axis]);
}

// The face along `axis` of the vertex at `at`, as a multiple of the mean face.
double relative_face(const Pattern& pattern, int axis, const Index& at) {
  const Index& cells = pattern.uneven_cells;
  double ratio = 1;
  for (int other = 0; other < cells.size(); ++other) {
    if (other == axis) continue;
    const std::int64_t parts = pattern.ranks[other];
    const std::int64_t extent = cells[other] / parts + (at[other] < cells[other] % parts ? 1 : 0);
    ratio *= static_cast<double>(extent) / mean_extent(cells, pattern.ranks, other);
  }
  return ratio;
}

// A face holds a whole number of bytes, which the ratio gives only nearly.
double face_weight(const Pattern& pattern, int axis, const Index& at) {
  if (pattern.uneven_cells.empty()) return pattern.weight[axis];
  return std::round(pattern.weight[axis] * relative_face(pattern, axis, at));
}

}  // namespace

Pattern Pattern::of(const PlacementSpec& spec) {
  Pattern pattern{spec.ranks, spec.periodic, spec.traffic, {}, {}};
  const bool halo = spec.traffic == Traffic::halo;
  for (int axis = 0; axis < pattern.axes(); ++axis) {
    double weight = spec.ranks[axis] > 1 ? static_cast<double>(spec.bytes[axis]) : 0;
    for (int other = 0; other < spec.cells.size(); ++other) {
      if (other != axis || !halo) weight *= mean_extent(spec.cells, spec.ranks, other);
      if (halo && spec.cells[other] % spec.ranks[other] != 0) pattern.uneven_cells = spec.cells;
    }
    pattern.weight.push_back(halo ? weight : weight / static_cast<double>(spec.ranks[axis]));
  }
  return pattern;
}

int Pattern::size() const { return volume_of(ranks); }

double Pattern::pairs_in_line(int axis) const {
  const auto length = static_cast<double>(ranks[axis]);
  if (traffic == Traffic::transpose) return length * (length - 1) / 2;
  return periodic[axis] && length > 1 ? length : length - 1;
}

double Pattern::total() const {
  double sum = 0;
  for (int axis = 0; axis < axes(); ++axis)
    sum += weight[axis] * pairs_in_line(axis) * size() / static_cast<double>(ranks[axis]);
  return sum;
}

double Pattern::least_weight(int axis) const { return face_weight(*this, axis, ranks); }

Pattern Pattern::between_blocks(const Index& block) const {
  Pattern coarse{ranks, periodic, traffic, weight, {}};
  for (int axis = 0; axis < axes(); ++axis) coarse.ranks[axis] = divided_up(ranks[axis], block[axis]);
  const double volume = static_cast<double>(size()) / coarse.size();
  for (int axis = 0; axis < axes(); ++axis) {
    const double thickness = mean_extent(ranks, coarse.ranks, axis);
    coarse.weight[axis] *= traffic == Traffic::halo ? volume / thickness : volume * thickness;
    if (coarse.ranks[axis] == 1) coarse.weight[axis] = 0;
  }
  return coarse;
}

void Pattern::for_each_line(detail::FunctionRef<void(const Line&)> visit) const {
  const Index strides = strides_of(ranks);
  for (int axis = 0; axis < axes(); ++axis) {
    if (weight[axis] == 0) continue;
    Index starts = ranks;
    starts[axis] = 1;
    Index at = Index::filled(axes(), 0);
    do {
      visit({number_in(ranks, at), static_cast<int>(strides[axis]), static_cast<int>(ranks[axis]),
             periodic[axis], face_weight(*this, axis, at)});
    } while (advance(at, starts));
  }
}

int vertex_of(const Index& ranks, Order order, int rank) {
  if (order == Order::row_major) return rank;
  std::int64_t vertex = 0;
  std::int64_t rest = rank;
  for (const std::int64_t extent : ranks) {
    vertex = vertex * extent + rest % extent;
    rest /= extent;
  }
  return static_cast<int>(vertex);
}

}  // namespace haloport::placement
