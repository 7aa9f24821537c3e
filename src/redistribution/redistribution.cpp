// Making and running a redistribution, a gather or a scatter.
#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/checks.hpp"
#include "device/memory.hpp"
#include "exchange/one_off.hpp"
#include "redistribution/agree_on_distribution.hpp"
#include "redistribution/move_state.hpp"
#include "redistribution/transfers_by_rank.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace haloport {

using namespace detail;

namespace {

std::optional<LocalDescription> described(const ArrayRef& array) {
  if (array.shape == nullptr) return std::nullopt;
  return array.describe(array.shape);
}

Index cells_of(const Distribution& distribution) {
  Index cells;
  for (std::size_t axis = 0; axis + 1 < distribution.axes.size(); ++axis)
    cells.push_back(distribution.axes[axis].indices.extent());
  return cells;
}

std::string array_text(const Distribution& distribution) {
  const std::int64_t components = distribution.axes.back().indices.extent();
  std::string text = concat(shape_text(cells_of(distribution)), " of ", distribution.element,
                            components > 1 ? concat(" with ", components, " components") : "");
  for (std::size_t axis = 0; axis < distribution.axes.size(); ++axis)
    if (distribution.axes[axis].first != 0) text += concat(", owning high faces on axis ", axis);
  return text;
}

// Numbers the source's axes as the target does.
void permute(Distribution& from, const Index& axes, const std::string& call) {
  if (axes.empty()) return;
  std::vector<std::size_t> order(from.axes.size());
  std::iota(order.begin(), order.end(), 0);
  const auto same = [](std::int64_t given, std::size_t axis) { return std::cmp_equal(given, axis); };
  const auto lists = [&](std::size_t axis) {
    return std::ranges::any_of(axes, [&](std::int64_t given) { return same(given, axis); });
  };
  if (!same(axes.size(), order.size() - 1) || !std::all_of(order.begin(), order.end() - 1, lists)) {
    fail(call, ": axes is ", axes, ", but the source has ", counted(std::ssize(order) - 1, "axis", "axes"),
         "; list each of them once, in the target's order");
  }
  std::ranges::transform(axes, order.begin(),
                         [](std::int64_t axis) { return static_cast<std::size_t>(axis); });
  const std::vector<DistributedAxis> before = from.axes;
  std::ranges::transform(order, from.axes.begin(), [&](std::size_t axis) { return before[axis]; });
  for (std::size_t& axis : from.nesting)
    axis = static_cast<std::size_t>(std::ranges::find(order, axis) - order.begin());
}

ExchangePlan plan_whole(const Distribution& from, const Distribution& to, int rank,
                        const PlanMemory& memory) {
  std::vector<Selection> selections;
  selections.reserve(to.axes.size());
  for (const DistributedAxis& axis : to.axes) selections.push_back({{0, axis.indices.extent()}});
  TransfersByRank transfers;
  add_transfers(transfers, from, to, selections);
  return streamed_plan(std::move(transfers), rank, transposes_short_runs(from, to), memory);
}

void check_apart(const Footprint& from, const void* source, const Footprint& to, const void* target,
                 const std::string& call) {
  if (from.overlaps(source, to, target))
    fail(call, ": the source and the target overlap in memory; give the target storage of its own");
}

// A source is only read.
std::array<std::byte*, 2> arrays_of(const void* source, const void* target) {
  return {static_cast<std::byte*>(const_cast<void*>(source)),
          static_cast<std::byte*>(const_cast<void*>(target))};
}

struct PlannedMove {
  Comm comm;
  Agreement agreement;  // not yet settled
  ExchangePlan plan{};
  PlanMemory memory{};
};

Comm comm_for(const std::optional<LocalDescription>& from, const std::optional<LocalDescription>& to,
              const std::string& call) {
  if (!from && !to) {
    fail(call,
         ": the source and the target are both empty on this rank; leave it out of the call, or set comm");
  }
  return !from || (to && to->comm.size() > from->comm.size()) ? to->comm : from->comm;
}

PlannedMove plan_move(const ArrayRef& source, const ArrayRef& target, const RedistributionSpec& spec,
                      std::string_view what) {
  const std::optional<LocalDescription> own_from = described(source);
  const std::optional<LocalDescription> own_to = described(target);
  const std::string call = spec.name.empty() ? std::string(what) : concat(what, " ", quoted(spec.name));
  const Comm comm = spec.comm ? spec.comm : comm_for(own_from, own_to, call);
  PlannedMove move{comm, Agreement(group_of(comm), call)};

  Agreement opening(group_of(comm), call);
  opening.same_name(spec.name);
  opening.same("axes is", spec.axes, "give every rank the same RedistributionSpec");
  opening.settle();
  Distribution from = agree_on_distribution(comm, own_from, call, "source");
  const Distribution to = agree_on_distribution(comm, own_to, call, "target");
  move.memory = agree_on_memory(group_of(comm), std::array{source.residence, target.residence}, call);

  move.agreement.attempt([&] {
    permute(from, spec.axes, call);
    if (array_text(from) != array_text(to)) {
      fail(call, ": the source is ", array_text(from),
           spec.axes.empty() ? "" : " with its axes in the new order", ", but the target is ", array_text(to),
           "; give arrays of one shape and element type");
    }
    if (source.data != nullptr) check_apart(Footprint(from), source.data, Footprint(to), target.data, call);
    move.plan = plan_whole(from, to, comm.rank(), move.memory);
  });
  return move;
}

void prepare_plain(const Distribution& distribution, PlainArray& plain, const std::string& call) {
  const auto cells = checked_product(cells_of(distribution));
  const auto needed =
      checked_product({cells.value_or(most_cells), distribution.axes.back().indices.extent()});
  if (plain.make_room && needed) {
    plain.elements = static_cast<std::size_t>(*needed);
    plain.data = plain.make_room(plain.elements);
  }
  const bool typed =
      plain.element.kind == distribution.element.kind && plain.element.size == distribution.element.size;
  if (!typed || !std::cmp_equal(needed.value_or(-1), plain.elements)) {
    fail(call, ": the root's array has ", plain.elements, " of ", plain.element, ", but ",
         array_text(distribution), " needs ", needed.value_or(most_cells), "; give the root exactly those");
  }
}

}  // namespace

void detail::redistribute_once(const ArrayRef& from, const ArrayRef& to, const RedistributionSpec& spec,
                               const char* call) {
  PlannedMove move = plan_move(from, to, spec, call);
  OneOffCalls::of(move.comm).run(move.plan, move.agreement, arrays_of(from.data, to.data),
                                 std::move(move.memory));
}

void detail::move_whole(const ArrayRef& array, PlainArray plain, bool gathering) {
  const std::string call = gathering ? "gather" : "scatter";
  const std::optional<LocalDescription> own = described(array);
  if (!own)
    fail(call, ": the field or matrix is empty on this rank; call it only on the ranks that have one");
  const Comm& comm = own->comm;
  const bool is_root = comm.rank() == plain.root;

  Residence of_plain;
  Agreement opening(group_of(comm), call);
  opening.same("the root is", plain.root, "give every rank the same");
  opening.same("the order is", name_of(plain.order), "give every rank the same");
  opening.attempt([&] {
    check_rank(plain.root, comm.size(), call, "the root");
    if (!is_root) return;
    prepare_plain(own->distribution, plain, call);
    of_plain = device::locate(plain.data, plain.elements * plain.element.size, Memory::automatic, call);
  });
  opening.settle();
  const Distribution distribution = agree_on_distribution(comm, own, call, gathering ? "source" : "target");
  PlanMemory memory = agree_on_memory(
      group_of(comm),
      gathering ? std::array{array.residence, of_plain} : std::array{of_plain, array.residence}, call);

  ExchangePlan plan;
  Agreement closing(group_of(comm), call);
  closing.attempt([&] {
    Distribution whole = dense_whole(distribution, plain.order);
    whole.ranks = {plain.root};
    whole.present = is_root;
    check_apart(Footprint(distribution), array.data, Footprint(whole), plain.data, call);
    plan = gathering ? plan_whole(distribution, whole, comm.rank(), memory)
                     : plan_whole(whole, distribution, comm.rank(), memory);
  });
  OneOffCalls::of(comm).run(plan, closing,
                            gathering ? arrays_of(array.data, plain.data) : arrays_of(plain.data, array.data),
                            std::move(memory));
}

void Redistribution::open(const ArrayRef& from, const ArrayRef& to, const RedistributionSpec& spec) {
  PlannedMove move = plan_move(from, to, spec, "Redistribution");
  state_ = std::make_shared<MoveState>(move.comm, move.plan, move.agreement, std::move(move.memory));
  state_->source = ExpectedArray(from);
  state_->target = ExpectedArray(to);
}

void Redistribution::set_stream(void* stream) {
  MoveState& state = Access::state(*this);
  if (state.run == MoveState::Run::in_flight)
    fail(state.call(), ": a run is still in flight; finish it before you change the stream");
  state.executor().set_stream(stream, state.call());
}

PendingMove Redistribution::start_arrays(const ArrayRef& from, const ArrayRef& to) {
  MoveState& state = Access::state(*this);
  state.source.check(from, state.call(), "source");
  state.target.check(to, state.call(), "target");
  check_apart(state.source.footprint(), from.data, state.target.footprint(), to.data, state.call());
  state.start(arrays_of(from.data, to.data));
  return Access::wrap<PendingMove>(state_);
}

}  // namespace haloport
