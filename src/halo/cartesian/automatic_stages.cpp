#include "halo/cartesian/automatic_stages.hpp"

#include "core/reversed.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace haloport::detail {

// Both ways move the same bytes, so the cost counts messages. Each stage also waits for its slowest
// neighbour, which counts as ten. That keeps 26 neighbours direct, and takes 80 axis by axis.
bool axis_by_axis_is_cheaper(const Decomposition& grid, std::span<const FieldMap> fields, Stencil stencil) {
  constexpr std::int64_t wait = 10;
  const auto exact = [](const FieldMap& field) { return factors_commute(field.field().layout.spec); };
  if (stencil == Stencil::star || !std::ranges::all_of(fields, exact)) return false;
  Index middle;
  for (int axis = 0; axis < grid.axes(); ++axis)
    middle.push_back(grid.along(axis).owner(grid.along(axis).cells() / 2));
  const Neighbourhood around(grid, middle, fields, stencil);
  std::int64_t within_reach = 1;
  std::int64_t in_stages = 0;
  for (int axis = 0; axis < grid.axes(); ++axis) {
    const std::int64_t neighbours = std::ssize(around.along(axis)) - 1;
    within_reach *= neighbours + 1;
    in_stages += neighbours > 0 ? wait + neighbours : 0;
  }
  return within_reach > 1 && in_stages < wait + within_reach - 1;
}

std::vector<PlannedField> dense_twins(std::span<const PlannedField> fields) {
  std::vector<PlannedField> twins(fields.begin(), fields.end());
  for (PlannedField& twin : twins) {
    Layout& layout = twin.layout;
    layout.zero = 0;
    layout.size = 1;
    for (const int axis :
         reversed(std::span(layout.nesting).first(static_cast<std::size_t>(layout.axes()) + 1))) {
      layout.strides[static_cast<std::size_t>(axis)] = layout.size;
      if (axis < layout.axes()) layout.zero += layout.size * layout.spec.ghosts.low[axis];
      layout.size *= layout.extent(axis);
    }
  }
  return twins;
}

ExchangePlan through_twins(const ExchangePlan& on_fields, ExchangePlan on_twins,
                           std::span<const PlannedField> twins, std::vector<Transfer> own_copies) {
  std::vector<Transfer> saves;
  std::vector<Transfer> results;
  const auto redirect = [&](const std::vector<Transfer>& originals, std::vector<Transfer>& transfers,
                            bool reads, bool writes) {
    for (std::size_t i = 0; i < transfers.size(); ++i) {
      transfers[i].to_array = transfers[i].from_array += on_twins.arrays;
      if (reads) saves.emplace_back(joined(originals[i], swapped(transfers[i]))).effect = {};
      if (writes) results.emplace_back(joined(swapped(transfers[i]), originals[i])).effect = {};
    }
  };
  for (std::size_t number = 0; number < on_twins.stages.size(); ++number) {
    const Stage& original = on_fields.stages[number];
    Stage& stage = on_twins.stages[number];
    redirect(original.while_sending, stage.while_sending, true, true);
    for (std::size_t peer = 0; peer < stage.peers.size(); ++peer) {
      redirect(original.peers[peer].sends, stage.peers[peer].sends, true, false);
      redirect(original.peers[peer].receives, stage.peers[peer].receives, false, true);
    }
  }
  for (const PlannedField& twin : twins)
    on_twins.add_scratch(twin.layout.size * static_cast<std::int64_t>(twin.element.size));
  std::ranges::move(own_copies, std::back_inserter(saves));
  on_twins.stages.insert(on_twins.stages.begin(), {.while_sending = std::move(saves)});
  on_twins.stages.back().after_receiving = std::move(results);
  on_twins.fills = on_fields.fills;
  on_twins.buffered = true;
  return on_twins;
}

ExchangePlan relayed(ExchangePlan direct, const Neighbourhood& around,
                     FunctionRef<std::int64_t(const Index&, const Index&)> bytes) {
  ExchangePlan plan = through_scratch(std::move(direct));
  Stage replaced = std::move(plan.stages.back());
  plan.stages.pop_back();

  const RankMap& ranks = *around.grid.map;
  const int rank = ranks.rank_at(around.here);
  std::map<std::pair<int, int>, std::int64_t> offsets;  // in the scratch array, by holder and owner
  for (const PeerTransfers& peer : replaced.peers) {
    if (!peer.sends.empty()) offsets[{rank, peer.rank}] = peer.sends.front().from;
    if (!peer.receives.empty()) offsets[{peer.rank, rank}] = peer.receives.front().to;
  }
  const auto add_message = [&](const Index& holder, const Index& owner, std::vector<Transfer>& transfers) {
    const std::int64_t size = bytes(holder, owner);
    if (size == 0) return;
    const auto [entry, is_new] = offsets.try_emplace({ranks.rank_at(holder), ranks.rank_at(owner)});
    if (is_new) entry->second = plan.extend_scratch(size);
    transfers.push_back({plan.arrays, plan.arrays, 1, entry->second, entry->second, {{size, 1, 1}}});
  };

  // A message that is here has reached its owner's coordinates on the axes that are done, and still has its
  // holder's on the others.
  const Index& axes = around.reaching;
  for (int place = axes.size() - 1; place >= 0; --place) {
    const auto axis = static_cast<int>(axes[place]);
    Index other_axes;
    std::ranges::remove_copy(axes, std::back_inserter(other_axes), axis);
    std::vector<Index> across = around.peers(other_axes);
    across.push_back(around.here);
    Stage& stage = plan.stages.emplace_back();
    for (const Index& neighbour : around.peers({axis})) {
      PeerTransfers peer{.rank = ranks.rank_at(neighbour), .label = around.label_of(neighbour)};
      for (Index owner : across) {
        Index holder = around.here;
        for (int done = place + 1; done < axes.size(); ++done)
          std::swap(holder[static_cast<int>(axes[done])], owner[static_cast<int>(axes[done])]);
        owner[axis] = neighbour[axis];
        add_message(holder, owner, peer.sends);
        std::swap(holder[axis], owner[axis]);
        add_message(holder, owner, peer.receives);
      }
      if (!peer.sends.empty() || !peer.receives.empty()) stage.peers.push_back(std::move(peer));
    }
  }
  plan.stages.back().after_receiving = std::move(replaced.after_receiving);
  return plan;
}

}  // namespace haloport::detail
