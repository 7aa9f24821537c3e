#include "halo/cartesian/halo_plan.hpp"

#include "core/reversed.hpp"
#include "field/rules.hpp"

#include <algorithm>

namespace haloport::detail {

namespace {

std::vector<FieldMap> maps_of(const Decomposition& grid, std::span<const PlannedField> fields,
                              const HaloSpec& spec, Flow flow) {
  std::vector<FieldMap> maps;
  for (const PlannedField& field : fields)
    maps.emplace_back(grid, field, maps.size(), spec, flow == Flow::to_ghosts);
  return maps;
}

// The fastest goes first, so that the slower ones copy whole rows and planes, ghosts included.
Index fastest_first(const Nesting& nesting, int axes) {
  Index order;
  for (const int axis : reversed(std::span(nesting).first(static_cast<std::size_t>(axes) + 1))) {
    if (axis < axes) order.push_back(axis);
  }
  return order;
}

void turn_round(std::vector<Transfer>& transfers) {
  for (Transfer& transfer : transfers) {
    std::swap(transfer.from, transfer.to);
    for (Loop& loop : transfer.loops) std::swap(loop.from, loop.to);
    transfer.effect.factor = std::conj(transfer.effect.factor);
    transfer.effect.how = Reduction::sum;
  }
}

// From an exchange to its transpose.
void transpose_stages(std::vector<Stage>& stages) {
  std::ranges::reverse(stages);
  for (Stage& stage : stages) {
    turn_round(stage.while_sending);
    for (PeerTransfers& trade : stage.trades) {
      std::swap(trade.sends, trade.receives);
      turn_round(trade.sends);
      turn_round(trade.receives);
    }
  }
}

class Planner {
 public:
  Planner(const Decomposition& grid, int rank, std::span<const PlannedField> fields, const HaloSpec& spec,
          Flow flow)
      : grid_(grid),
        spec_(spec),
        flow_(flow),
        fields_(maps_of(grid, fields, spec, flow)),
        here_(grid.map->coords(rank)),
        owned_(grid.owned(rank)) {}

  HaloPlan plan() && {
    // A star has no corners to carry.
    const bool in_stages = spec_.corners == Corners::axis_by_axis && spec_.stencil == Stencil::box;
    if (in_stages) {
      add_stages();
    } else {
      add_direct(plan_.stages.emplace_back());
    }
    plan_.overlap.interior = {LocalIndex::filled(axes(), 0), LocalIndex(owned_.extents())};
    if (!owned_.empty()) plan_.overlap = plan_overlap(grid_, here_, fields_, flow_, in_stages);
    if (flow_ == Flow::to_owners) {
      transpose_stages(plan_.stages);
    } else if (!owned_.empty()) {
      for (const FieldMap& field : fields_) plan_walls(field, here_, spec_.stencil, plan_);
    }
    return std::move(plan_);
  }

 private:
  using RunsByAxis = ByAxis<std::vector<AxisRuns>>;

  [[nodiscard]] int axes() const { return grid_.axes(); }

  // Whether this rank fills an axis's ghosts by itself, from the ghosts of the other axes too. A sum cannot,
  // since it has to leave the ghosts alone.
  [[nodiscard]] bool wraps_locally(const FieldMap& field, int axis) const {
    return flow_ == Flow::to_ghosts && spec_.stencil == Stencil::box && spec_.parity == Parity::both &&
           owned_.extent(axis) == grid_.along(axis).cells() && factors_commute(field.field().layout.spec);
  }

  [[nodiscard]] RunBox home_box(const FieldMap& field) const {
    RunBox box{};
    for (int axis = 0; axis < axes(); ++axis)
      box(axis) = field.along(axis).staying(here_[axis], field.along(axis).home(here_[axis]));
    return box;
  }

  // The coordinates of every other rank that might trade with this one along these axes, in order.
  [[nodiscard]] std::vector<Index> peers(const Index& along) const {
    // The shared faces of a staggered field have corners under any stencil.
    const bool corners =
        spec_.stencil == Stencil::box || std::ranges::any_of(fields_, [](const FieldMap& field) {
          return is_staggered(field.field().layout.spec);
        });
    std::vector<Index> all{here_};
    for (const std::int64_t number : along) {
      const auto axis = static_cast<int>(number);
      const std::vector<std::int64_t> near = coords_within(
          grid_.along(axis), here_[axis], widest_reach(fields_, axis), grid_.map->periodic()[axis]);
      const std::size_t bases = corners ? all.size() : 1;
      for (std::size_t base = 0; base < bases; ++base) {
        for (const std::int64_t coord : std::span(near).subspan(1)) {
          Index peer = all[base];
          peer[axis] = coord;
          all.push_back(peer);
        }
      }
    }
    all.erase(all.begin());
    std::ranges::sort(all, std::ranges::lexicographical_compare);
    return all;
  }

  // The shorter way round.
  [[nodiscard]] Index bearing_of(Index peer) const {
    for (int axis = 0; axis < axes(); ++axis) {
      const std::int64_t step = peer[axis] - here_[axis];
      const std::int64_t excess =
          grid_.map->periodic()[axis] ? 2 * std::abs(step) - grid_.map->ranks()[axis] : -1;
      peer[axis] = step == 0 ? 0 : excess == 0 ? on_both_sides : (step > 0) == (excess < 0) ? 1 : -1;
    }
    return peer;
  }

  // `boxes(field, source, target)` gives both ranks the same list.
  template <class Boxes>
  void add_trades(const Index& along, const Boxes& boxes, Stage& stage) const {
    for (const Index& peer : peers(along)) {
      PeerTransfers trade{.rank = grid_.map->rank_at(peer), .bearing = bearing_of(peer)};
      for (const FieldMap& field : fields_) {
        const Nesting& wire = field.field().wire;
        for (const RunBox& box : boxes(field, here_, peer)) field.add_transfers(box, wire, trade.sends);
        for (const RunBox& box : boxes(field, peer, here_)) field.add_transfers(box, wire, trade.receives);
      }
      if (!trade.sends.empty() || !trade.receives.empty()) stage.trades.push_back(std::move(trade));
    }
  }

  // The order of a sum's loops is that of its additions, which must not depend on this rank's strides.
  [[nodiscard]] const Nesting& own_nesting(const FieldMap& field) const {
    return flow_ == Flow::to_ghosts ? field.field().layout.nesting : field.field().wire;
  }

  // The blocks of the target's ghosts that hold the source's points, but for what the target folds by itself.
  [[nodiscard]] std::vector<RunBox> direct_boxes(const FieldMap& field, const Index& source,
                                                 const Index& target) const {
    RunsByAxis run_lists;
    for (int axis = 0; axis < axes(); ++axis) {
      const AxisMap& map = field.along(axis);
      if (source[axis] == target[axis]) run_lists(axis) = map.at_home(here_[axis]);
      if (!wraps_locally(field, axis))
        std::ranges::copy(map.moved(source[axis], target[axis]), std::back_inserter(run_lists(axis)));
    }
    return boxes_from(run_lists, axes(), spec_.stencil);
  }

  void add_direct(Stage& stage) const {
    if (owned_.empty()) return;
    Index every_axis;
    for (int axis = 0; axis < axes(); ++axis) every_axis.push_back(axis);
    add_trades(
        every_axis, [&](const auto&... args) { return direct_boxes(args...); }, stage);
    for (const FieldMap& field : fields_) {
      add_local_wraps(field, home_box(field), stage.while_sending);
      // Mirrors, and ghosts so wide that they reach round to this rank's own cells.
      for (RunBox box : direct_boxes(field, here_, here_)) {
        field.add_transfers(box, own_nesting(field), stage.while_sending);
        field.add_transfers(box, own_nesting(field), stage.fused);
        for (AxisRuns& runs : box) runs = runs.targets();
        add_local_wraps(field, box, stage.while_sending);
      }
      add_local_wraps(field, add_wraps_after_receiving(field, stage.after_receiving), stage.fused);
    }
    if (stage.after_receiving.empty()) stage.fused.clear();
  }

  // Fills the ghosts beside `region` on the axes that fold.
  void add_local_wraps(const FieldMap& field, RunBox region, std::vector<Transfer>& copies) const {
    const Nesting& nesting = field.field().layout.nesting;
    for (const std::int64_t number : fastest_first(nesting, axes())) {
      const auto axis = static_cast<int>(number);
      if (!wraps_locally(field, axis)) continue;
      const AxisMap& map = field.along(axis);
      RunBox box = region;
      for (const AxisRuns& runs : map.moved(here_[axis], here_[axis])) {
        box(axis) = runs;
        field.add_transfers(box, nesting, copies);
      }
      region(axis) = map.staying(here_[axis], map.mapped(here_[axis]));
    }
  }

  // The same beside what has been received, in disjoint slabs. Returns all that those and the home cover.
  RunBox add_wraps_after_receiving(const FieldMap& field, std::vector<Transfer>& copies) const {
    RunBox slab = home_box(field);
    for (int axis = 0; axis < axes(); ++axis) {
      if (wraps_locally(field, axis)) continue;
      const AxisMap& map = field.along(axis);
      const Interval all = map.mapped(here_[axis]);
      const Interval home = map.home(here_[axis]);
      AxisRuns low = map.staying(here_[axis], {all.start, home.start});
      AxisRuns high = map.staying(here_[axis], {home.stop, all.stop});
      if (low.length == high.length) {
        low.repeats = 2;
        low.from_step = low.to_step = high.to - low.to;
        high.length = 0;
      }
      for (const AxisRuns& side : {low, high}) {
        slab(axis) = side;
        if (side.length > 0) add_local_wraps(field, slab, copies);
      }
      slab(axis) = map.staying(here_[axis], all);
    }
    return slab;
  }

  // The ghosts of one axis, beside those that the axes before it have filled.
  [[nodiscard]] std::vector<RunBox> stage_boxes(const FieldMap& field, const Index& before, int axis,
                                                std::int64_t source, std::int64_t target) const {
    RunsByAxis run_lists;
    for (int other = 0; other < axes(); ++other) {
      const bool filled = std::ranges::count(before, other) > 0;
      run_lists(other) =
          filled ? field.along(other).filled(here_[other]) : field.along(other).at_home(here_[other]);
    }
    run_lists(axis) = field.along(axis).moved(source, target);
    return boxes_from(run_lists, axes(), Stencil::box);
  }

  void add_stages() {
    Index before;
    for (const std::int64_t number : fastest_first(fields_.front().field().wire, axes())) {
      const auto axis = static_cast<int>(number);
      if (widest_reach(fields_, axis) == 0) continue;
      if (flow_ == Flow::to_owners && !plan_.stages.empty()) save_ghosts_of(plan_.stages.back());
      Stage& stage = plan_.stages.emplace_back(Stage{.communicates = grid_.map->ranks()[axis] > 1});
      if (owned_.empty()) continue;
      const auto boxes = [&](const FieldMap& field, const Index& source, const Index& target) {
        return stage_boxes(field, before, axis, source[axis], target[axis]);
      };
      add_trades({axis}, boxes, stage);
      for (const FieldMap& field : fields_) {
        for (const RunBox& box : boxes(field, here_, here_))
          field.add_transfers(box, own_nesting(field), stage.while_sending);
      }
      before.push_back(axis);
    }
  }

  // In a sum, the later axes add into the ghosts that this stage of an exchange fills.
  void save_ghosts_of(const Stage& stage) {
    const auto add_targets = [&](const std::vector<Transfer>& transfers) {
      for (Transfer ghosts : transfers) {
        ghosts.from = ghosts.to;
        for (Loop& loop : ghosts.loops) loop.from = loop.to;
        ghosts.effect = {};
        plan_.saved_ghosts.push_back(std::move(ghosts));
      }
    };
    add_targets(stage.while_sending);
    for (const PeerTransfers& trade : stage.trades) add_targets(trade.receives);
  }

  const Decomposition& grid_;
  const HaloSpec& spec_;
  Flow flow_;
  std::vector<FieldMap> fields_;
  Index here_;
  Box owned_;
  HaloPlan plan_;
};

}  // namespace

std::int64_t widest_reach(std::span<const FieldMap> fields, int axis) {
  std::int64_t widest = 0;
  for (const FieldMap& field : fields) {
    for (const Side side : both_sides) widest = std::max(widest, field.along(axis).reach(side));
  }
  return widest;
}

HaloPlan plan_halo(const Decomposition& grid, int rank, std::span<const PlannedField> fields,
                   const HaloSpec& spec, Flow flow) {
  return Planner(grid, rank, fields, spec, flow).plan();
}

// Both ways move the same bytes, so the cost counts messages. Waiting for the slowest neighbour, once for
// each stage, counts as ten: that keeps 26 neighbours direct, and takes 80 axis by axis.
bool axis_by_axis_is_cheaper(const Decomposition& grid, std::span<const PlannedField> fields,
                             const HaloSpec& spec) {
  constexpr std::int64_t wait = 10;
  const auto exact = [](const PlannedField& field) { return factors_commute(field.layout.spec); };
  if (spec.stencil == Stencil::star || !std::ranges::all_of(fields, exact)) return false;
  const std::vector<FieldMap> maps = maps_of(grid, fields, spec, Flow::to_ghosts);
  std::int64_t within_reach = 1;
  std::int64_t in_stages = 0;
  for (int axis = 0; axis < grid.axes(); ++axis) {
    const AxisCuts& cuts = grid.along(axis);
    const std::int64_t neighbours =
        std::ssize(coords_within(cuts, cuts.owner(cuts.cells() / 2), widest_reach(maps, axis),
                                 grid.map->periodic()[axis])) -
        1;
    within_reach *= neighbours + 1;
    in_stages += neighbours > 0 ? wait + neighbours : 0;
  }
  return within_reach > 1 && in_stages < wait + within_reach - 1;
}

}  // namespace haloport::detail
