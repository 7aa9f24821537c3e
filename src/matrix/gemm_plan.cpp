#include "matrix/gemm_plan.hpp"

#include "matrix/blas.hpp"
#include "redistribution/transfers_by_rank.hpp"

#include <algorithm>
#include <bit>

namespace haloport::detail {

namespace {

// A BLAS reaches its speed at about half this depth.
constexpr std::int64_t widest_panel = 512;
// What a rank may send ahead to all of its peers together. Its edges take twice that.
constexpr std::int64_t gemm_bytes_ahead = std::int64_t{4} << 20;

// Where an operand that moves has the index that it shares with the one that stays.
struct Mover {
  GemmOperand operand = operand_a;
  std::size_t own_axis = 0;
  std::size_t fixed_axis = 0;
};

std::array<Mover, 2> movers_of(const GemmPlan& plan, GemmOperand stays) {
  std::array<Mover, 2> movers;
  for (const GemmOperand operand : {operand_a, operand_b, operand_c}) {
    for (const std::size_t own : {0U, 1U}) {
      for (const std::size_t fixed : {0U, 1U}) {
        if (operand != stays && plan.indices[operand][own] == plan.indices[stays][fixed])
          movers[fixed] = {operand, own, fixed};
      }
    }
  }
  return movers;
}

bool lines_up(const GemmPlan& plan, GemmOperand stays, const Mover& mover) {
  const AxisDistribution& own = plan.operands[mover.operand].axes[mover.own_axis].indices;
  const AxisDistribution& fixed = plan.operands[stays].axes[mover.fixed_axis].indices;
  return mover.own_axis == mover.fixed_axis &&
         (own.ranks() == 1 || (own.block() == fixed.block() && own.owner(0) == fixed.owner(0)));
}

// The elements that come to, or leave, the busiest rank.
double traffic(const GemmPlan& plan, GemmOperand stays) {
  double total = 0;
  for (const Mover& mover : movers_of(plan, stays)) {
    const Distribution& distribution = plan.operands[mover.operand];
    const AxisDistribution& panelled = distribution.axes[1 - mover.own_axis].indices;
    const std::int64_t holders =
        lines_up(plan, stays, mover) ? panelled.ranks() : std::ssize(distribution.ranks);
    total += static_cast<double>(plan.operands[stays].axes[mover.fixed_axis].indices.most()) *
             static_cast<double>(panelled.extent()) * (1 - 1 / static_cast<double>(holders));
  }
  return total;
}

// Each takes the same local indices from every rank, so that all ranks work, and all send.
std::vector<Selection> windows_of(const AxisDistribution& indices, std::int64_t most, std::int64_t unit = 1) {
  std::vector<Selection> windows;
  const std::int64_t width =
      unit * even_share((indices.most() + unit - 1) / unit, std::max<std::int64_t>(most / unit, 1));
  for (std::int64_t start = 0; start < indices.most(); start += width)
    windows.push_back(indices.select({start, start + width}));
  return windows;
}

std::int64_t largest_share(const AxisDistribution& indices, const std::vector<Selection>& windows) {
  std::int64_t largest = 0;
  for (const Selection& window : windows) {
    for (std::int64_t coord = 0; coord < indices.ranks(); ++coord)
      largest = std::max(largest, indices.count(coord, window));
  }
  return largest;
}

// Column-major, with only the selected indices. Returns its bytes.
std::int64_t pack_into_panel(Distribution& distribution, std::span<const Selection> selections) {
  auto stride = static_cast<std::int64_t>(distribution.element.size);
  for (const std::size_t axis : {0U, 1U}) {
    DistributedAxis& along = distribution.axes[axis];
    along.packed = true;
    along.tile_stride = 0;
    along.stride = stride;
    stride *= distribution.present ? along.indices.count(along.coord, selections[axis]) : 0;
  }
  return stride;
}

class GemmPlanner {
 public:
  GemmPlanner(GemmPlan& plan, int rank)
      : plan_(&plan), rank_(rank), fixed_(&plan.operands[plan.stays]), movers_(movers_of(plan, plan.stays)) {}

  void fill() {
    const std::vector<Selection> panels = cut_panels();
    const std::array<GemmIndex, 2>& spanned = plan_->indices[plan_->stays];
    const GemmIndex third = plan_->indices[movers_[0].operand][1 - movers_[0].own_axis];
    const std::vector<Selection> rows = cut_chunks(movers_[0], panels);
    for (const Selection& cols : cut_chunks(movers_[1], panels)) {
      for (const Selection& chunk : rows) {
        for (const Selection& panel : panels) {
          GemmTask& task = plan_->tasks.emplace_back();
          task.selections[spanned[0]] = chunk;
          task.selections[spanned[1]] = cols;
          task.selections[third] = panel;
          task.first = task.selections[index_k].front().start == 0;
          task.sizes[spanned[0]] = fixed_->axes[0].indices.count(fixed_->axes[0].coord, chunk);
          task.sizes[spanned[1]] = fixed_->axes[1].indices.count(fixed_->axes[1].coord, cols);
          task.sizes[third] = length_of(panel);
          if (!fixed_->present || std::ranges::min(task.sizes) == 0) task.sizes = {};
        }
      }
    }
    for (std::size_t t = 0; t < plan_->tasks.size() + 2; ++t) {
      TransfersByRank transfers;
      for (const Mover& mover : movers_) {
        const std::size_t lag = mover.operand == operand_c ? 2 : 0;
        if (t >= lag && t - lag < plan_->tasks.size()) add_move(transfers, plan_->tasks[t - lag], mover);
      }
      ExchangePlan& move = plan_->moves.emplace_back(streamed_plan(std::move(transfers), rank_));
      move.arrays = 2 * first_target;
      move.send_ahead = bytes_ahead();
    }
  }

 private:
  [[nodiscard]] const AxisDistribution& panelled(const Mover& mover) const {
    return plan_->operands[mover.operand].axes[1 - mover.own_axis].indices;
  }

  // They follow C if it moves, which spreads its terms evenly.
  [[nodiscard]] std::vector<Selection> cut_panels() const {
    const auto weight = [&](const Mover& mover) {
      return std::pair(mover.operand == operand_c, panelled(mover).ranks());
    };
    const AxisDistribution& indices =
        panelled(weight(movers_[0]) >= weight(movers_[1]) ? movers_[0] : movers_[1]);
    // Whole rounds of blocks are one range of indices, which a factor that has them all can give as it lies.
    const std::int64_t most = widest_panel / indices.ranks();
    return windows_of(indices, most, indices.block() <= most ? indices.block() : 1);
  }

  // The parts of the operand that stays, along one axis, short enough for the panels to keep within their
  // cap.
  [[nodiscard]] std::vector<Selection> cut_chunks(const Mover& mover,
                                                  const std::vector<Selection>& panels) const {
    const AxisDistribution& indices = fixed_->axes[mover.fixed_axis].indices;
    const std::int64_t cap = gemm_panel_bytes / static_cast<std::int64_t>(fixed_->element.size);
    std::int64_t length = cap / largest_share(AxisDistribution(panelled(mover).extent()), panels);
    if (mover.operand != operand_c) return windows_of(indices, length);
    const AxisDistribution& owners = plan_->operands[operand_c].axes[mover.own_axis].indices;
    const std::int64_t terms =
        fixed_->axes[1 - mover.fixed_axis].indices.ranks() * largest_share(panelled(mover), panels);
    for (;; length /= 2) {
      std::vector<Selection> chunks = windows_of(indices, length);
      if (length <= 1 || largest_share(owners, chunks) <= cap / terms) return chunks;
    }
  }

  // For each peer, so that a whole panel can be on its way during a local product.
  [[nodiscard]] std::int64_t bytes_ahead() const {
    const bool lined_up =
        lines_up(*plan_, plan_->stays, movers_[0]) && lines_up(*plan_, plan_->stays, movers_[1]);
    const std::int64_t peers = lined_up
                                   ? fixed_->axes[0].indices.ranks() + fixed_->axes[1].indices.ranks() - 2
                                   : std::ssize(fixed_->ranks) - 1;
    const std::int64_t share = gemm_bytes_ahead / std::max<std::int64_t>(peers, 1);
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(share)));
  }

  // Drops the copy into a panel that would hold just one block of this rank's own array.
  bool use_own_storage(TransfersByRank& transfers, GemmTask& task, GemmOperand factor,
                       std::int64_t bytes) const {
    const auto own = transfers.find(rank_);
    const Distribution& operand = plan_->operands[factor];
    if (own == transfers.end() || operand.axes[0].tile_stride != 0 ||
        operand.axes[1].stride / operand.axes[0].stride > blas_limit)
      return false;
    const auto of_factor = [&](const Transfer& block) { return block.to_array % first_target == factor; };
    for (const Transfer& block : own->second.receives) bytes -= of_factor(block) ? block.bytes() : 0;
    if (bytes > 0) return false;
    std::int64_t offset = 0;
    for (const std::size_t axis : {0U, 1U}) {
      const GemmIndex index = plan_->indices[factor][axis];
      const std::vector<EvenPart> parts = even_parts(operand.axes[axis], task.selections[index]);
      if (parts.size() != 1 || parts[0].length != task.sizes[index]) return false;
      offset += parts[0].offset;
    }
    task.in_own_storage[factor] = offset;
    std::erase_if(own->second.sends, of_factor);
    std::erase_if(own->second.receives, of_factor);
    return true;
  }

  void add_move(TransfersByRank& transfers, GemmTask& task, const Mover& mover) {
    const Distribution& operand = plan_->operands[mover.operand];
    const std::array<GemmIndex, 2>& indices = plan_->indices[mover.operand];
    const std::array selections{task.selections[indices[0]], task.selections[indices[1]]};

    // Dealt like the operand that stays along the index that they share, and whole on each rank across it.
    Distribution panel = operand;
    panel.axes[mover.own_axis] = fixed_->axes[mover.fixed_axis];
    panel.axes[1 - mover.own_axis] = {.indices = AxisDistribution(panelled(mover).extent())};
    panel.present = task.sizes[index_m] > 0;
    panel.replicas.clear();
    const DistributedAxis& across = fixed_->axes[1 - mover.fixed_axis];
    const Selection& busy = task.selections[plan_->indices[plan_->stays][1 - mover.fixed_axis]];
    for (std::int64_t coord = 0; coord < across.indices.ranks(); ++coord) {
      if (across.indices.count(coord, busy) > 0) panel.replicas.push_back(coord * across.slot_step);
    }
    const std::int64_t bytes = pack_into_panel(panel, selections);
    if (mover.operand != operand_c) {
      add_transfers(transfers, operand, panel, selections, {mover.operand, first_target + mover.operand});
      if (use_own_storage(transfers, task, mover.operand, bytes)) return;
    }
    plan_->panel_bytes[mover.operand] = std::max(plan_->panel_bytes[mover.operand], bytes);
    if (mover.operand != operand_c) return;

    Distribution terms = operand;
    terms.replica_stride = pack_into_panel(terms, selections);
    task.terms = std::ssize(panel.replicas);
    plan_->term_bytes = std::max(plan_->term_bytes, task.terms * terms.replica_stride);
    add_transfers(transfers, panel, terms, selections, {operand_c, first_target + operand_c});
  }

  GemmPlan* plan_;
  int rank_;
  const Distribution* fixed_;
  std::array<Mover, 2> movers_;  // by the axis of the operand that stays
};

}  // namespace

GemmPlan::GemmPlan(std::array<Distribution, 3> distributions, const GemmSpec& spec, int rank)
    : operands(std::move(distributions)),
      indices{{{index_m, index_k}, {index_k, index_n}, {index_m, index_n}}} {
  if (spec.a != Op::none) std::ranges::reverse(indices[operand_a]);
  if (spec.b != Op::none) std::ranges::reverse(indices[operand_b]);
  for (const GemmOperand other : {operand_a, operand_b}) {
    if (traffic(*this, other) < traffic(*this, stays)) stays = other;
  }
  GemmPlanner(*this, rank).fill();
}

}  // namespace haloport::detail
