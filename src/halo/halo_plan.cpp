#include "halo/halo_plan.hpp"

#include "core/reversed.hpp"
#include "halo/combs.hpp"

#include <algorithm>
#include <array>

namespace haloport::detail {

namespace {

// A value for each axis, of any type.
template <class T>
struct ByAxis : std::array<T, max_axes> {
  T& operator()(int axis) { return (*this)[static_cast<std::size_t>(axis)]; }
  const T& operator()(int axis) const { return (*this)[static_cast<std::size_t>(axis)]; }
};

// One comb for each axis.
using Block = ByAxis<Comb>;

class Planner {
 public:
  Planner(const Decomposition& decomposition, int rank, std::span<const PlannedField> fields, Stencil stencil)
      : grid_(decomposition),
        fields_(fields),
        star_(stencil == Stencil::star),
        here_(decomposition.map->coords(rank)),
        owned_(decomposition.owned(rank)) {
    for (const PlannedField& field : fields) {
      for (int axis = 0; axis < axes(); ++axis) {
        widest_(axis).low = std::max(widest_(axis).low, reach(field, axis).low);
        widest_(axis).high = std::max(widest_(axis).high, reach(field, axis).high);
      }
    }
  }

  HaloPlan plan() && {
    plan_.interior = {LocalIndex::filled(axes(), 0), LocalIndex(owned_.extents())};
    if (owned_.empty()) return std::move(plan_);
    for (const Index& peer : peers()) add_trade(peer);
    std::ranges::sort(plan_.trades, {}, &Trade::rank);
    for (const PlannedField& field : fields_) add_own_copies(field);
    split_interior();
    return std::move(plan_);
  }

 private:
  [[nodiscard]] int axes() const { return grid_.axes(); }
  [[nodiscard]] bool periodic(int axis) const { return grid_.map->periodic()[axis]; }
  [[nodiscard]] Interval cells(int axis, const Index& coords) const {
    return grid_.along(axis).owned(coords[axis]);
  }
  [[nodiscard]] bool wraps_here(int axis) const {
    return periodic(axis) && owned_.extent(axis) == grid_.along(axis).cells();
  }

  [[nodiscard]] AxisReach reach(const PlannedField& field, int axis) const {
    const Ghosts& ghosts = field.layout.spec.ghosts;
    return {.low = ghosts.low[axis],
            .high = ghosts.high[axis],
            .period = periodic(axis) ? grid_.along(axis).cells() : 0};
  }

  // The owned cells and the ghosts that no wall cuts off, in local indices.
  [[nodiscard]] Interval filled(int axis, const AxisReach& reach) const {
    if (periodic(axis)) return {-reach.low, owned_.extent(axis) + reach.high};
    return {-std::min(reach.low, owned_.start[axis]),
            owned_.extent(axis) + std::min(reach.high, grid_.along(axis).cells() - owned_.stop[axis])};
  }

  [[nodiscard]] Block owned_block() const {
    Block block{};
    for (int axis = 0; axis < axes(); ++axis) block(axis) = in_place({0, owned_.extent(axis)});
    return block;
  }

  // The coordinates of every other rank that might trade with this one.
  [[nodiscard]] std::vector<Index> peers() const {
    std::vector<Index> all{here_};
    for (int axis = 0; axis < axes(); ++axis) {
      const std::int64_t width = std::max(widest_(axis).low, widest_(axis).high);
      const std::vector<std::int64_t> near =
          coords_within(grid_.along(axis), here_[axis], width, periodic(axis));
      const std::size_t bases = star_ ? 1 : all.size();
      for (std::size_t base = 0; base < bases; ++base) {
        for (const std::int64_t coord : std::span(near).subspan(1)) {
          Index peer = all[base];
          peer[axis] = coord;
          all.push_back(peer);
        }
      }
    }
    all.erase(all.begin());
    return all;
  }

  // The blocks of the target's ghosts that hold the source's cells, but for what the target wraps round by
  // itself. Both ranks get the same list.
  [[nodiscard]] std::vector<Block> blocks(const PlannedField& field, const Index& source,
                                          const Index& target) const {
    struct Partial {
      Block block{};
      int ghost_axes = 0;
    };
    std::vector<Partial> partials(1);
    for (int axis = 0; axis < axes(); ++axis) {
      const Interval from = cells(axis, source);
      std::vector<Comb> combs;
      if (!wraps_here(axis)) combs = ghost_combs(from, cells(axis, target), reach(field, axis));
      std::vector<Partial> longer;
      for (Partial partial : partials) {
        partial.block(axis) = in_place({0, from.length()});
        if (source[axis] == target[axis]) longer.push_back(partial);
        if (++partial.ghost_axes > 1 && star_) continue;
        for (const Comb& comb : combs) {
          partial.block(axis) = comb;
          longer.push_back(partial);
        }
      }
      partials = std::move(longer);
    }
    std::vector<Block> result;
    for (const Partial& partial : partials) {
      if (partial.ghost_axes > 0) result.push_back(partial.block);
    }
    return result;
  }

  [[nodiscard]] Transfer transfer(const PlannedField& field, const Block& block,
                                  const Nesting& nesting) const {
    const Layout& layout = field.layout;
    const std::int64_t origin = layout.origin * field.element;
    Transfer result{.field = static_cast<std::size_t>(&field - fields_.data()),
                    .element = field.element,
                    .from = origin,
                    .to = origin};
    for (const int axis : std::span(nesting).first(static_cast<std::size_t>(axes()) + 1)) {
      const std::int64_t stride = layout.stride(axis) * field.element;
      const Comb comb = axis < axes() ? block(axis) : in_place({0, layout.spec.components});
      result.from += comb.from * stride;
      result.to += comb.to * stride;
      if (comb.teeth > 1)
        result.loops.push_back({comb.teeth, comb.from_step * stride, comb.to_step * stride});
      if (comb.length > 1) result.loops.push_back({comb.length, stride, stride});
    }
    return result;
  }

  void add_trade(const Index& peer) {
    Trade trade{.rank = grid_.map->rank_at(peer)};
    for (const PlannedField& field : fields_) {
      for (const Block& block : blocks(field, here_, peer))
        trade.sends.push_back(transfer(field, block, field.wire));
      for (const Block& block : blocks(field, peer, here_))
        trade.receives.push_back(transfer(field, block, field.wire));
    }
    if (!trade.sends.empty() || !trade.receives.empty()) plan_.trades.push_back(std::move(trade));
  }

  // Fills the ghosts beside `region` on the axes that wrap here. The fastest axis goes first, so that the
  // slower ones copy whole rows and planes, ghosts included.
  void add_wraps(const PlannedField& field, Block region, std::vector<Transfer>& copies) const {
    const Nesting& nesting = field.layout.nesting;
    for (const int axis : reversed(std::span(nesting).first(static_cast<std::size_t>(axes()) + 1))) {
      if (axis == axes() || !wraps_here(axis)) continue;
      Block block = region;
      for (const Comb& comb : ghost_combs(cells(axis, here_), cells(axis, here_), reach(field, axis))) {
        block(axis) = comb;
        copies.push_back(transfer(field, block, nesting));
      }
      if (!star_) region(axis) = in_place(filled(axis, reach(field, axis)));
    }
  }

  void add_own_copies(const PlannedField& field) {
    add_wraps(field, owned_block(), plan_.early);
    // Ghosts so wide that they reach round to this rank's own cells.
    for (Block block : blocks(field, here_, here_)) {
      plan_.early.push_back(transfer(field, block, field.layout.nesting));
      for (Comb& comb : block) {
        comb.from = comb.to;
        comb.from_step = comb.to_step;
      }
      if (!star_) add_wraps(field, block, plan_.early);
    }
    if (star_) return;

    // What has been received, in disjoint slabs.
    Block slab = owned_block();
    for (int axis = 0; axis < axes(); ++axis) {
      if (wraps_here(axis)) continue;
      const Interval all = filled(axis, reach(field, axis));
      const Interval low{all.start, 0};
      const Interval high{owned_.extent(axis), all.stop};
      std::vector<Comb> sides{in_place(low), in_place(high)};
      if (low.length() == high.length()) {
        const std::int64_t step = high.start - low.start;
        sides = {{.from = low.start,
                  .to = low.start,
                  .length = low.length(),
                  .teeth = 2,
                  .from_step = step,
                  .to_step = step}};
      }
      for (const Comb& side : sides) {
        slab(axis) = side;
        if (side.length > 0) add_wraps(field, slab, plan_.late);
      }
      slab(axis) = in_place(all);
    }
  }

  void split_interior() {
    LocalBox& inner = plan_.interior;
    for (int axis = 0; axis < axes(); ++axis) {
      if (wraps_here(axis)) continue;
      const std::int64_t extent = owned_.extent(axis);
      const Interval all = filled(axis, widest_(axis));
      LocalBox low = inner;
      LocalBox high = inner;
      low.stop[axis] = inner.start[axis] = all.start < 0 ? std::min(widest_(axis).low, extent) : 0;
      high.start[axis] = inner.stop[axis] =
          all.stop > extent ? std::max(extent - widest_(axis).high, inner.start[axis]) : extent;
      for (const LocalBox& rim : {low, high}) {
        if (!rim.empty()) plan_.rims.push_back(rim);
      }
    }
  }

  const Decomposition& grid_;
  std::span<const PlannedField> fields_;
  bool star_;
  Index here_;
  Box owned_;
  ByAxis<AxisReach> widest_{};
  HaloPlan plan_;
};

}  // namespace

HaloPlan plan_halo(const Decomposition& decomposition, int rank, std::span<const PlannedField> fields,
                   Stencil stencil) {
  return Planner(decomposition, rank, fields, stencil).plan();
}

}  // namespace haloport::detail
