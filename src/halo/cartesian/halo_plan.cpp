#include "halo/cartesian/halo_plan.hpp"

#include "halo/cartesian/automatic_stages.hpp"
#include "halo/cartesian/neighbourhood.hpp"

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

// Plans for a rank that owns cells. Each plan is an exchange: an accumulation reverses it.
class CartesianPlanner {
 public:
  CartesianPlanner(const Decomposition& grid, int rank, std::span<const PlannedField> planned,
                   const HaloSpec& spec, Flow flow, Copies copies)
      : fields(maps_of(grid, planned, spec, flow)),
        around(grid, grid.map->coords(rank), fields, spec.stencil),
        spec_(spec),
        flow_(flow),
        copies_(copies),
        here_(around.here),
        owned_(grid.owned(rank)) {}

  // One message to every neighbour.
  [[nodiscard]] ExchangePlan direct() const {
    Stage stage = own_copies();
    add_peers(
        around.reaching, [&](const auto&... args) { return direct_boxes(args...); }, stage);
    return {.arrays = fields.size(), .stages = {std::move(stage)}};
  }

  // The part of `direct` that involves no other rank.
  [[nodiscard]] Stage own_copies() const {
    Stage stage;
    for (const FieldMap& field : fields) {
      add_local_wraps(field, sendable_box(field), stage.while_sending);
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
    return stage;
  }

  // One stage for each axis. The fastest goes first, so that the others copy whole rows, ghosts included.
  [[nodiscard]] ExchangePlan in_stages() const {
    ExchangePlan plan{.arrays = fields.size()};
    Index before;
    for (const std::int64_t number : around.reaching) {
      const auto axis = static_cast<int>(number);
      const auto boxes = [&](const FieldMap& field, const Index& source, const Index& target) {
        return stage_boxes(field, before, axis, source[axis], target[axis]);
      };
      Stage& stage = plan.stages.emplace_back();
      add_peers({axis}, boxes, stage);
      for (const FieldMap& field : fields) {
        for (const RunBox& box : boxes(field, here_, here_))
          field.add_transfers(box, own_nesting(field), stage.while_sending);
      }
      before.push_back(axis);
    }
    return plan;
  }

  // The size of the direct message of an accumulation between any two ranks.
  [[nodiscard]] std::int64_t ghost_bytes(const Index& holder, const Index& owner) const {
    std::vector<Transfer> transfers;
    for (const FieldMap& field : fields) {
      for (const RunBox& box : direct_boxes(field, owner, holder))
        field.add_transfers(box, field.field().wire, transfers);
    }
    return total_bytes(transfers);
  }

  std::vector<FieldMap> fields;
  Neighbourhood around;

 private:
  using RunsByAxis = ByAxis<std::vector<AxisRuns>>;

  [[nodiscard]] int axes() const { return here_.size(); }

  // Along an axis that this rank owns whole, no ghost travels: the rank wraps or mirrors its own cells, and
  // later those that it has received. That leaves few, large messages. An accumulation cannot do that, since
  // it would add into ghosts.
  [[nodiscard]] bool wraps_locally(const FieldMap& field, int axis) const {
    return flow_ == Flow::to_ghosts && copies_ == Copies::chained && spec_.stencil == Stencil::box &&
           spec_.parity == Parity::both && owned_.extent(axis) == around.grid.along(axis).cells() &&
           factors_commute(field.field().layout.spec);
  }

  [[nodiscard]] RunBox sendable_box(const FieldMap& field) const {
    RunBox box{};
    for (int axis = 0; axis < axes(); ++axis)
      box(axis) = field.along(axis).in_place(here_[axis], field.along(axis).sendable(here_[axis]));
    return box;
  }

  // `boxes(field, source, target)` gives both ranks the same list.
  template <class Boxes>
  void add_peers(const Index& along, const Boxes& boxes, Stage& stage) const {
    for (const Index& coords : around.peers(along)) {
      PeerTransfers peer{.rank = around.grid.map->rank_at(coords), .label = around.label_of(coords)};
      for (const FieldMap& field : fields) {
        const Nesting& wire = field.field().wire;
        for (const RunBox& box : boxes(field, here_, coords)) field.add_transfers(box, wire, peer.sends);
        for (const RunBox& box : boxes(field, coords, here_)) field.add_transfers(box, wire, peer.receives);
      }
      if (!peer.sends.empty() || !peer.receives.empty()) stage.peers.push_back(std::move(peer));
    }
  }

  // The order of a sum's loops is that of its additions, which must not depend on this rank's strides.
  [[nodiscard]] const Nesting& own_nesting(const FieldMap& field) const {
    return flow_ == Flow::to_ghosts ? field.field().layout.nesting : field.field().wire;
  }

  // The target's ghosts that hold the source's points, apart from those that the target wraps locally.
  [[nodiscard]] std::vector<RunBox> direct_boxes(const FieldMap& field, const Index& source,
                                                 const Index& target) const {
    RunsByAxis run_lists;
    for (int axis = 0; axis < axes(); ++axis) {
      const AxisMap& map = field.along(axis);
      if (source[axis] == target[axis]) run_lists(axis) = map.sendable_in_place(source[axis]);
      if (!wraps_locally(field, axis))
        std::ranges::copy(map.moved(source[axis], target[axis]), std::back_inserter(run_lists(axis)));
    }
    return boxes_from(run_lists, axes(), spec_.stencil);
  }

  // Fills the ghosts beside `region` on the axes that wrap locally.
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
      region(axis) = map.in_place(here_[axis], map.mapped(here_[axis]));
    }
  }

  // The same beside the received ghosts, in disjoint slabs. Returns the box of those and the owned points.
  RunBox add_wraps_after_receiving(const FieldMap& field, std::vector<Transfer>& copies) const {
    RunBox slab = sendable_box(field);
    for (int axis = 0; axis < axes(); ++axis) {
      if (wraps_locally(field, axis)) continue;
      const AxisMap& map = field.along(axis);
      const Interval all = map.mapped(here_[axis]);
      const Interval own = map.sendable(here_[axis]);
      AxisRuns low = map.in_place(here_[axis], {all.start, own.start});
      AxisRuns high = map.in_place(here_[axis], {own.stop, all.stop});
      if (low.length == high.length) {
        low.repeats = 2;
        low.from_step = low.to_step = high.to - low.to;
        high.length = 0;
      }
      for (const AxisRuns& side : {low, high}) {
        slab(axis) = side;
        if (side.length > 0) add_local_wraps(field, slab, copies);
      }
      slab(axis) = map.in_place(here_[axis], all);
    }
    return slab;
  }

  // The ghosts of one axis, beside those that the axes before it have filled.
  [[nodiscard]] std::vector<RunBox> stage_boxes(const FieldMap& field, const Index& before, int axis,
                                                std::int64_t source, std::int64_t target) const {
    RunsByAxis run_lists;
    for (int other = 0; other < axes(); ++other) {
      const bool filled = std::ranges::count(before, other) > 0;
      run_lists(other) = filled ? field.along(other).filled(here_[other])
                                : field.along(other).sendable_in_place(here_[other]);
    }
    run_lists(axis) = field.along(axis).moved(source, target);
    return boxes_from(run_lists, axes(), Stencil::box);
  }

  const HaloSpec& spec_;
  Flow flow_;
  Copies copies_;
  Index here_;
  Box owned_;
};

// An accumulation in stages adds into ghosts, which the next stage sends on. They get their values back at
// the end.
ExchangePlan reversed_in_stages(ExchangePlan plan) {
  if (plan.stages.size() < 2) return reversed(std::move(plan));
  const std::size_t scratch = plan.add_scratch();
  Stage saving;
  std::vector<Transfer> restores;
  const auto save_targets = [&](const std::vector<Transfer>& transfers) {
    for (const Transfer& transfer : transfers) {
      saving.while_sending.push_back(
          packed(swapped(transfer), scratch, plan.extend_scratch(transfer.bytes())));
      restores.push_back(swapped(saving.while_sending.back()));
    }
  };
  for (const Stage& stage : std::span(plan.stages).first(plan.stages.size() - 1)) {
    save_targets(stage.while_sending);
    for (const PeerTransfers& peer : stage.peers) save_targets(peer.receives);
  }
  plan = reversed(std::move(plan));
  plan.stages.insert(plan.stages.begin(), std::move(saving));
  plan.stages.back().after_receiving = std::move(restores);
  return plan;
}

}  // namespace

HaloPlan plan_halo(const Decomposition& grid, int rank, std::span<const PlannedField> fields,
                   const HaloSpec& spec, Flow flow, Copies copies) {
  HaloPlan plan{.exchange = {.arrays = fields.size()}};
  if (const Box owned = grid.owned(rank); owned.empty()) {
    plan.overlap.interior = {LocalIndex::filled(grid.axes(), 0), LocalIndex(owned.extents())};
    return plan;
  }
  const CartesianPlanner planner(grid, rank, fields, spec, flow, copies);
  // A star has no corners to carry.
  const bool asked_for_stages = spec.corners == Corners::axis_by_axis && spec.stencil == Stencil::box;
  const bool chose_stages =
      spec.corners == Corners::automatic && axis_by_axis_is_cheaper(grid, planner.fields, spec.stencil);
  plan.overlap = plan_overlap(planner.around, planner.fields, flow, asked_for_stages);

  if (flow == Flow::to_owners) {
    plan.exchange = asked_for_stages ? reversed_in_stages(planner.in_stages()) : reversed(planner.direct());
    const auto bytes = [&](const Index& holder, const Index& owner) {
      return planner.ghost_bytes(holder, owner);
    };
    if (chose_stages) plan.exchange = relayed(std::move(plan.exchange), planner.around, bytes);
    return plan;
  }
  plan.exchange = asked_for_stages || chose_stages ? planner.in_stages() : planner.direct();
  for (const FieldMap& field : planner.fields) plan_walls(field, planner.around.here, spec.stencil, plan);
  if (chose_stages) {
    const std::vector<PlannedField> twins = dense_twins(fields);
    plan.started =
        through_twins(plan.exchange, CartesianPlanner(grid, rank, twins, spec, flow, copies).in_stages(),
                      twins, planner.own_copies().while_sending);
  }
  return plan;
}

}  // namespace haloport::detail
