// Which rank owns which cells. Plain data: nothing here communicates.
#pragma once

#include "grid/rank_map.hpp"

#include <haloport/box.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace haloport::detail {

/// The cells from `start` up to, but without, `stop` on one axis.
struct Interval {
  std::int64_t start = 0;
  std::int64_t stop = 0;

  [[nodiscard]] std::int64_t length() const noexcept { return stop - start; }
  friend bool operator==(const Interval&, const Interval&) = default;
};

inline Interval intersection(const Interval& a, const Interval& b) noexcept {
  const std::int64_t start = std::max(a.start, b.start);
  return {start, std::max(start, std::min(a.stop, b.stop))};
}

/// How one axis is divided.
class AxisCuts {
 public:
  /// The first `cells % ranks` ranks get one cell more than the others.
  AxisCuts(std::int64_t cells, std::int64_t ranks) : cells_(cells), ranks_(ranks) {}
  /// Each rank's first cell, and then the cell count.
  explicit AxisCuts(std::vector<std::int64_t> cuts)
      : cells_(cuts.back()), ranks_(std::ssize(cuts) - 1), cuts_(std::move(cuts)) {}

  [[nodiscard]] std::int64_t cells() const noexcept { return cells_; }
  [[nodiscard]] Interval owned(std::int64_t coord) const { return {start(coord), start(coord + 1)}; }
  /// The coordinate that owns a cell from 0 to `cells() - 1`.
  [[nodiscard]] std::int64_t owner(std::int64_t cell) const;
  [[nodiscard]] std::vector<std::int64_t> list() const;

 private:
  [[nodiscard]] std::int64_t start(std::int64_t coord) const;

  std::int64_t cells_;
  std::int64_t ranks_;
  std::vector<std::int64_t> cuts_;  // empty if even
};

struct Decomposition {
  std::shared_ptr<const RankMap> map;
  std::vector<AxisCuts> cuts;
  std::map<int, Box> idle{};  ///< the empty boxes of ranks that are not in `map`

  [[nodiscard]] int axes() const noexcept { return map->axes(); }
  [[nodiscard]] const AxisCuts& along(int axis) const { return cuts[static_cast<std::size_t>(axis)]; }
  [[nodiscard]] Index cells() const;
  [[nodiscard]] Box box_at(const Index& coords) const;
  [[nodiscard]] Box owned(int rank) const;
  /// Wraps on periodic axes, and gives `no_rank` beyond a wall.
  [[nodiscard]] int owner(const Index& cell) const;
};

/// The most cells of a grid, so that sums of indices and widths cannot overflow.
inline constexpr std::int64_t most_cells = std::int64_t{1} << 60;

/// Throws unless every axis has a cell, and all together at most `most_cells`.
void check_cells(const Index& cells, std::string_view call);

/// The decomposition in which rank r owns `boxes[r]`. Throws on gaps, overlaps and partial cuts.
Decomposition infer_decomposition(std::span<const Box> boxes, const PerAxis<bool>& periodic);

}  // namespace haloport::detail
