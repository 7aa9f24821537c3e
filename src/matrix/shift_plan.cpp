// In each stage all ranks overwrite the same window of local indices. The windows move towards where the data
// comes from, so most of it is read before it is overwritten. The rest is first saved in a stash: what wraps
// round the end of the matrix, and, if a window is narrower than a block, the edge of the block that the
// neighbour needs last. Across the shift the matrix is taken in strips, which keeps the stash small.
#include "matrix/shift_plan.hpp"

#include "exchange/pieces.hpp"
#include "redistribution/transfers_by_rank.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace haloport::detail {

namespace {

enum ShiftStorage : std::size_t { in_place, stash };

struct ShiftPart {
  std::int64_t coord = 0;
  AxisOverlap overlap;
  ShiftStorage storage = in_place;
};

// One stage of a strip.
struct ShiftWindow {
  std::vector<ShiftPart> sends;
  std::vector<ShiftPart> receives;
  std::vector<std::array<AxisOverlap, 2>> saves;  // in the matrix, and in the stash
};

// The indices that have their source `displacement` further on.
struct Stretch {
  Interval targets;
  std::int64_t displacement = 0;
  bool wraps = false;
};

Interval moved(Interval part, std::int64_t by) { return {part.start + by, part.stop + by}; }

std::vector<AxisOverlap> own_overlaps(const DistributedAxis& axis, Interval part) {
  return axis_overlaps(axis, axis.indices, {part})[axis.coord];
}

class ShiftPlanner {
 public:
  ShiftPlanner(const Distribution& matrix, std::size_t axis, std::int64_t distance)
      : matrix_(&matrix), axis_(axis), along_(matrix.axes[axis]), across_(matrix.axes[1 - axis]) {
    const std::int64_t extent = along_.indices.extent();
    upward_ = distance <= extent / 2;
    const Interval low{0, extent - distance};
    stretches_ = {Stretch{low, distance, !upward_}, Stretch{{low.stop, extent}, -low.stop, upward_}};
    const Stretch& wrapping = stretches_[upward_ ? 1 : 0];
    wrapped_ = moved(wrapping.targets, wrapping.displacement);
    if (across_.tile_stride == 0)
      across_ = {.indices = AxisDistribution(across_.count()), .stride = across_.stride};
    choose_sizes();
    for (const Stretch& stretch : stretches_) {
      for (const auto& entry : overlaps(along_, stretch.targets, stretch, false))
        sources_.insert(entry.first);
      for (const auto& entry : overlaps(along_, stretch.targets, stretch, true)) targets_.insert(entry.first);
    }
  }

  void fill(ExchangePlan& plan) const {
    std::vector<ShiftWindow> windows;
    const std::int64_t block = along_.indices.block();
    const std::int64_t most = along_.indices.most();
    for (std::int64_t start = 0; start < most;) {
      const std::int64_t stop =
          std::min(most, start + (width_ < block ? std::min(width_, block - start % block) : width_));
      windows.push_back(window({start, stop}));
      start = stop;
    }
    if (!upward_) std::ranges::reverse(windows);
    if (windows.size() > 1) {
      save(windows.front(), wrapped_, wrap_origin());
      plan.extend_scratch((wrap_width_ + edge_width_) * height_ *
                          static_cast<std::int64_t>(matrix_->element.size));
    }
    for (std::int64_t start = 0; start < across_.count(); start += height_)
      add_strip(plan, windows, {start, std::min(start + height_, across_.count())});
  }

 private:
  // Every rank along the shift comes to the same sizes.
  void choose_sizes() {
    const AxisDistribution& indices = along_.indices;
    for (std::int64_t coord = 0; coord < indices.ranks(); ++coord)
      wrap_width_ = std::max(wrap_width_, indices.count(coord, {wrapped_}));
    if (indices.ranks() > 1 && wrapped_.length() / indices.ranks() < indices.block())
      edge_width_ = wrapped_.length() % indices.block();

    const auto element = static_cast<std::int64_t>(matrix_->element.size);
    const std::int64_t cells = cached_piece / element;
    const std::int64_t tallest =
        axis_ == 0 ? cells / indices.most()
                   : std::min(cells, shift_stash_bytes / element / (wrap_width_ + edge_width_));
    height_ = even_share(across_.count(), std::max<std::int64_t>(tallest, 1));
    width_ = std::min(cells / height_, indices.most());
    if (width_ >= indices.block()) edge_width_ = 0;
    if (width_ > indices.block() && width_ < indices.most()) width_ -= width_ % indices.block();

    stash_along_ = {
        .indices = indices, .coord = along_.coord, .stride = axis_ == 0 ? element : height_ * element};
    stash_across_ = {.indices = across_.indices,
                     .coord = across_.coord,
                     .stride = axis_ == 0 ? (wrap_width_ + edge_width_) * element : element,
                     .packed = true};
  }

  // The local index that the stash would start with, for each of its two parts.
  [[nodiscard]] std::int64_t wrap_origin() const {
    return along_.indices.before(along_.coord, wrapped_.start);
  }
  [[nodiscard]] std::int64_t edge_origin(Interval locals) const { return edge_start(locals) - wrap_width_; }
  [[nodiscard]] std::int64_t edge_start(Interval locals) const {
    const std::int64_t block = along_.indices.block();
    return locals.start / block * block + (upward_ ? 0 : block - edge_width_);
  }

  [[nodiscard]] Interval globals(std::int64_t coord, Interval locals) const {
    return {along_.indices.global(coord, locals.start), along_.indices.global(coord, locals.stop - 1) + 1};
  }

  [[nodiscard]] static AxisOverlaps overlaps(const DistributedAxis& axis, Interval targets,
                                             const Stretch& stretch, bool sending) {
    if (targets.length() <= 0) return {};
    const std::int64_t by = stretch.displacement;
    return axis_overlaps(axis, axis.indices, {sending ? moved(targets, by) : targets}, sending ? -by : by);
  }

  void add_parts(std::vector<ShiftPart>& parts, Interval locals, std::int64_t source, std::int64_t target,
                 bool sending) const {
    const std::int64_t peer = sending ? target : source;
    // Where the source's windows that came before this one end.
    const std::int64_t frontier = along_.indices.global(source, upward_ ? locals.start : locals.stop);
    for (const Stretch& stretch : stretches_) {
      const Interval all = intersection(globals(target, locals), stretch.targets);
      for (const bool below : {true, false}) {
        const std::int64_t cut = frontier - stretch.displacement;
        const Interval part = intersection(all, below ? Interval{0, cut} : Interval{cut, all.stop});
        const bool stashed = sending && below == upward_;
        AxisOverlaps found = overlaps(stashed ? stash_along_ : along_, part, stretch, sending);
        for (AxisOverlap& overlap : found[peer]) {
          if (stashed)
            overlap.offset -= (stretch.wraps ? wrap_origin() : edge_origin(locals)) * stash_along_.stride;
          parts.push_back({peer, overlap, stashed ? stash : in_place});
        }
      }
    }
  }

  void save(ShiftWindow& window, Interval part, std::int64_t origin) const {
    part.stop = std::min(part.stop, along_.indices.extent());
    const std::vector<AxisOverlap> from = own_overlaps(along_, part);
    std::vector<AxisOverlap> to = own_overlaps(stash_along_, part);
    for (std::size_t i = 0; i < from.size(); ++i) {
      to[i].offset -= origin * stash_along_.stride;
      window.saves.push_back({from[i], to[i]});
    }
  }

  [[nodiscard]] ShiftWindow window(Interval locals) const {
    ShiftWindow window;
    for (const std::int64_t target : targets_) add_parts(window.sends, locals, along_.coord, target, true);
    for (const std::int64_t source : sources_)
      add_parts(window.receives, locals, source, along_.coord, false);
    const bool opens_block =
        upward_ ? locals.start % along_.indices.block() == 0
                : locals.stop % along_.indices.block() == 0 || locals.stop == along_.indices.most();
    if (edge_width_ > 0 && opens_block) {
      const std::int64_t start = edge_start(locals);
      save(window, globals(along_.coord, {start, start + edge_width_}), edge_origin(locals));
    }
    return window;
  }

  [[nodiscard]] Transfer block(const AxisOverlap& along, const AxisOverlap& across,
                               ShiftStorage storage) const {
    return block_of(axis_ == 1 ? std::array{&along, &across} : std::array{&across, &along}, storage,
                    matrix_->element);
  }

  [[nodiscard]] PeerTransfers& peer_at(TransfersByRank& transfers, std::int64_t coord) const {
    const DistributedAxis& other = matrix_->axes[1 - axis_];
    const int rank =
        matrix_->ranks[static_cast<std::size_t>(coord * along_.slot_step + other.coord * other.slot_step)];
    return transfers.try_emplace(rank, PeerTransfers{.rank = rank}).first->second;
  }

  void add_strip(ExchangePlan& plan, std::span<const ShiftWindow> windows, Interval locals) const {
    const Interval part{across_.indices.global(across_.coord, locals.start),
                        across_.indices.global(across_.coord, locals.stop - 1) + 1};
    const std::vector<AxisOverlap> in_matrix = own_overlaps(across_, part);
    const std::vector<AxisOverlap> in_stash = own_overlaps(stash_across_, part);
    for (const ShiftWindow& window : windows) {
      Stage& stage = plan.stages.emplace_back();
      TransfersByRank transfers;
      for (std::size_t i = 0; i < in_matrix.size(); ++i) {
        for (const auto& [coord, overlap, storage] : window.sends)
          peer_at(transfers, coord)
              .sends.push_back(block(overlap, storage == stash ? in_stash[i] : in_matrix[i], storage));
        for (const auto& [coord, overlap, storage] : window.receives)
          peer_at(transfers, coord).receives.push_back(block(overlap, in_matrix[i], storage));
        for (const auto& [from, to] : window.saves)
          stage.while_sending.push_back(
              joined(block(from, in_matrix[i], in_place), block(to, in_stash[i], stash)));
      }
      // This rank's own share goes through a buffer too, since its source and its target overlap.
      for (auto& entry : transfers) stage.peers.push_back(std::move(entry.second));
    }
  }

  const Distribution* matrix_;
  std::size_t axis_;
  DistributedAxis along_;
  DistributedAxis across_;
  DistributedAxis stash_along_{AxisDistribution(0)};
  DistributedAxis stash_across_{AxisDistribution(0)};
  bool upward_ = true;  // whether the windows ascend, which is when that leaves less to wrap
  std::array<Stretch, 2> stretches_;
  Interval wrapped_;  // the sources that wrap round
  std::int64_t wrap_width_ = 0;
  std::int64_t edge_width_ = 0;
  std::int64_t height_ = 1;  // of a strip
  std::int64_t width_ = 1;   // of a window
  std::set<std::int64_t> sources_;
  std::set<std::int64_t> targets_;
};

}  // namespace

ExchangePlan plan_shift(const Distribution& matrix, std::size_t axis, std::int64_t distance) {
  ExchangePlan plan{.arrays = 1, .scratch = {0}, .ordering = Ordering::in_place, .send_ahead = 0};
  if (distance != 0 && matrix.present && matrix.axes[1 - axis].count() > 0)
    ShiftPlanner(matrix, axis, distance).fill(plan);
  return plan;
}

}  // namespace haloport::detail
