#include "halo/blocks/block_plan.hpp"

#include "comm/sparse_exchange.hpp"
#include "field/rules.hpp"

#include <algorithm>
#include <map>

namespace haloport::detail {

namespace {

bool is_term(const BlockMove& move) {
  return move.kind == BlockMove::Kind::first_term || move.kind == BlockMove::Kind::later_term;
}

// An end that lies on another rank keeps offsets and strides of 0.
Transfer transfer_of(const BlockMove& move, BlockFields fields, bool has_source, bool has_target) {
  const FieldShape& field = *fields[static_cast<std::size_t>(move.field)];
  const std::size_t blocks = array_count(field);
  const int axes = field.layout.axes();
  const auto size = static_cast<std::int64_t>(field.element.size);
  const auto layout_of = [&](std::int32_t number, std::int32_t block) {
    return &fields[static_cast<std::size_t>(number)]->blocks.shapes[static_cast<std::size_t>(block)]->layout;
  };
  const Layout* const source = has_source ? layout_of(move.source_field, move.source_block) : nullptr;
  const Layout* const target = has_target ? layout_of(move.field, move.block) : nullptr;
  Transfer transfer{.from_array = has_source ? static_cast<std::size_t>(move.source_field) * blocks +
                                                   static_cast<std::size_t>(move.source_block)
                                             : 0,
                    .to_array = has_target ? static_cast<std::size_t>(move.field) * blocks +
                                                 static_cast<std::size_t>(move.block)
                                           : 0,
                    .element = size,
                    .from = has_source ? source->zero * size : 0,
                    .to = has_target ? target->zero * size : 0,
                    .effect = {.number = field.element, .factor = move.factor}};
  transfer.loops.reserve(static_cast<std::size_t>(axes) + 1);
  for (const int axis : std::span(move.nesting).first(static_cast<std::size_t>(axes) + 1)) {
    const bool of_components = axis == axes;
    const BlockMove::Axis along =
        of_components ? BlockMove::Axis{.source_axis = static_cast<std::uint8_t>(axis), .source_step = 1}
                      : move.axes[static_cast<std::size_t>(axis)];
    const std::int64_t from = has_source ? source->stride(along.source_axis) * size : 0;
    const std::int64_t to = has_target ? target->stride(axis) * size : 0;
    const std::int64_t count = of_components ? move.components.length() : along.count;
    transfer.from += (of_components ? move.source_component : along.source_start) * from;
    transfer.to += (of_components ? move.components.start : along.start) * to;
    if (along.gap != 0) transfer.loops.push_back({2, along.source_gap * from, along.gap * to});
    // The source of a fill is one cell.
    if (count > 1)
      transfer.loops.push_back({count,
                                move.has_source() ? along.source_step * from
                                : of_components   ? size
                                                  : 0,
                                to});
  }
  return transfer;
}

ConstantFill fill_of(const BlockMove& move, BlockFields fields) {
  const FieldShape& field = *fields[static_cast<std::size_t>(move.field)];
  Transfer transfer = transfer_of(move, fields, false, true);
  transfer.from = move.components.start * transfer.element;
  if (move.kind == BlockMove::Kind::missing) return {std::move(transfer), missing_cell(field, "Halo")};
  const Wall& wall = wall_of(field.layout.spec, move.wall_axis, static_cast<Side>(move.wall_side));
  return {std::move(transfer), constant_cell(wall, field.element, field.layout.spec.components, "")};
}

class BlockPlanner {
 public:
  BlockPlanner(BlockFields fields, Flow flow)
      : fields_(fields), rank_(fields[0]->comm().rank()), forwards_(flow == Flow::to_ghosts) {
    plan_.arrays = fields.size() * array_count(*fields[0]);
    plan_.ordering = forwards_ ? Ordering::by_stage : Ordering::by_peer;
    scratch_ = plan_.add_scratch();
  }

  void add_outgoing(const BlockMove& move) {
    Transfer transfer = transfer_of(move, fields_, true, false);
    forwards_ ? peer(move.rank).sends.push_back(std::move(transfer))
              : peer(move.rank).receives.push_back(added_back(std::move(transfer)));
  }

  void add_incoming(const BlockMove& move) {
    if (!move.has_source()) {
      if (forwards_) plan_.fills.push_back(fill_of(move, fields_));
      return;
    }
    const bool local = move.rank == rank_;
    Transfer transfer = transfer_of(move, fields_, local, true);
    if (!forwards_) {
      if (!local) return peer(move.rank).sends.push_back(swapped(std::move(transfer)));
      return is_term(move) ? add_term_back(move, added_back(std::move(transfer)))
                           : stage_.while_sending.push_back(added_back(std::move(transfer)));
    }
    std::vector<Transfer>& arrivals = local ? stage_.while_sending : peer(move.rank).receives;
    if (!is_term(move)) return arrivals.push_back(std::move(transfer));
    // The points of a seam are both sources and targets, so all terms wait in scratch.
    const std::int64_t offset = plan_.extend_scratch(transfer.bytes());
    arrivals.push_back(packed(transfer, scratch_, offset));
    if (move.kind == BlockMove::Kind::later_term) transfer.effect.how = Reduction::sum;
    stage_.after_receiving.push_back(unpacked(transfer, scratch_, offset));
  }

  ExchangePlan finished() && {
    for (std::vector<Transfer>* terms : {&own_terms_, &other_terms_})
      std::ranges::move(*terms, std::back_inserter(stage_.while_sending));
    for (auto& entry : peers_) stage_.peers.push_back(std::move(entry.second));
    plan_.stages.push_back(std::move(stage_));
    return std::move(plan_);
  }

 private:
  static Transfer added_back(Transfer transfer) {
    transfer.effect.how = Reduction::sum;
    return swapped(std::move(transfer));
  }

  // In the transpose of a mean, a seam's own share replaces its value, and then all else is added.
  void add_term_back(const BlockMove& move, Transfer transfer) {
    const std::int64_t offset = plan_.extend_scratch(transfer.bytes());
    stage_.while_sending.push_back(packed(transfer, scratch_, offset));
    if (move.in_place) transfer.effect.how.reset();
    (move.in_place ? own_terms_ : other_terms_).push_back(unpacked(transfer, scratch_, offset));
  }

  PeerTransfers& peer(int rank) {
    return peers_.try_emplace(rank, PeerTransfers{.rank = rank}).first->second;
  }

  BlockFields fields_;
  int rank_;
  bool forwards_;
  ExchangePlan plan_;
  std::size_t scratch_;
  Stage stage_;
  std::map<int, PeerTransfers> peers_;
  std::vector<Transfer> own_terms_;
  std::vector<Transfer> other_terms_;
};

}  // namespace

BlockTraffic find_traffic(BlockFields fields, const HaloSpec& spec, Agreement& agreement) {
  BlockTraffic traffic;
  std::vector<BlockMove> requests;
  agreement.attempt([&] {
    traffic.incoming = find_moves(fields, spec, agreement.call());
    std::ranges::copy_if(traffic.incoming, std::back_inserter(requests),
                         [&](const BlockMove& move) { return move.rank != agreement.group().rank(); });
    std::ranges::stable_sort(requests, {}, &BlockMove::rank);
  });
  traffic.outgoing = deliver(agreement, std::move(requests));
  return traffic;
}

ExchangePlan plan_blocks(const BlockTraffic& traffic, BlockFields fields, Flow flow) {
  BlockPlanner planner(fields, flow);
  for (const BlockMove& move : traffic.incoming) planner.add_incoming(move);
  for (const BlockMove& move : traffic.outgoing) planner.add_outgoing(move);
  return std::move(planner).finished();
}

}  // namespace haloport::detail
