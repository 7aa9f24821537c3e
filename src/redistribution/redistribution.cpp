// Making and running a redistribution, a gather or a scatter.
#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/checks.hpp"
#include "device/memory.hpp"
#include "exchange/one_off.hpp"
#include "redistribution/agree_on_distribution.hpp"
#include "redistribution/field_on_grid.hpp"
#include "redistribution/move_plan.hpp"
#include "redistribution/move_state.hpp"
#include "redistribution/repartition.hpp"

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
         "; list each of them once, counted from 0, in the target's order");
  }
  std::ranges::transform(axes, order.begin(),
                         [](std::int64_t axis) { return static_cast<std::size_t>(axis); });
  const std::vector<DistributedAxis> before = from.axes;
  std::ranges::transform(order, from.axes.begin(), [&](std::size_t axis) { return before[axis]; });
  for (std::size_t& axis : from.nesting)
    axis = static_cast<std::size_t>(std::ranges::find(order, axis) - order.begin());
}

void check_alike(const Move& move, const RedistributionSpec& spec, const std::string& call,
                 std::optional<std::size_t> number) {
  const std::size_t axes = move.to.axes.size() - 1;
  if (spec.resize.size() > axes) {
    fail(call, ": resize has ", counted(std::ssize(spec.resize), "entry", "entries"), ", but the ",
         role_text("target", number), " has ", counted(static_cast<std::int64_t>(axes), "axis", "axes"),
         "; give one for each");
  }
  Distribution resized = move.from;
  for (std::size_t axis = 0; axis < std::min(spec.resize.size(), resized.axes.size() - 1); ++axis) {
    if (spec.resize[axis] != Resize::none) resized.axes[axis].indices = move.to.axes[axis].indices;
  }
  if (array_text(resized) == array_text(move.to)) return;
  const bool is_permuted = cells_of(move.from) != cells_of(move.to) &&
                           std::ranges::is_permutation(cells_of(move.from), cells_of(move.to));
  fail(call, ": the ", role_text("source", number), " is ", array_text(move.from),
       spec.axes.empty() ? "" : " with its axes in the new order", ", but the ", role_text("target", number),
       " is ", array_text(move.to),
       is_permuted ? "; to transpose, set axes to the source's axis for each of the target's"
                   : "; give arrays of one shape and element type, or set resize for the axes that differ");
}

std::optional<std::size_t> number_in(const ArrayList& list, std::size_t index) {
  return list.size > 1 ? std::optional(index) : std::nullopt;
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

void add_blocks(std::vector<std::byte*>& addresses, const ArrayRef& array) {
  for (const AnyField& block : std::span(array.blocks, array.block_count))
    addresses.push_back(static_cast<std::byte*>(block.data()));
}

struct PlannedMove {
  Comm comm;
  Agreement agreement;  // not yet settled
  std::vector<ExchangePlan> plans{};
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

std::string resize_text(std::span<const Resize> resize) {
  while (!resize.empty() && resize.back() == Resize::none) resize = resize.first(resize.size() - 1);
  std::string text;
  for (const Resize how : resize)
    text += concat(text.empty() ? "" : ", ", how == Resize::none  ? "none"
                                             : how == Resize::end ? "end"
                                                                  : "middle");
  return "(" + text + ")";
}

// Pair i has the arrays 2i and 2i + 1. The blocks of all fields follow those, in the same order. A plan that
// is `kept` gets its reverse too.
PlannedMove plan_move(const ArrayList& sources, const ArrayList& targets, const RedistributionSpec& spec,
                      std::string_view what, bool kept) {
  const std::string call = spec.name.empty() ? std::string(what) : concat(what, " ", quoted(spec.name));
  const auto first_of = [](const ArrayList& list) { return described(list.size > 0 ? list[0] : ArrayRef{}); };
  const Comm comm = spec.comm ? spec.comm : comm_for(first_of(sources), first_of(targets), call);
  transport::Group& group = group_of(comm);
  PlannedMove planned{comm, Agreement(group, call)};

  constexpr std::string_view same_spec = "give every rank the same RedistributionSpec";
  Agreement opening(group, call);
  opening.same_name(spec.name);
  opening.same("axes is", spec.axes, same_spec);
  opening.same("resize is", resize_text(spec.resize), same_spec);
  opening.same("the number of sources is", sources.size, "give every rank the same arrays");
  opening.attempt([&] {
    if (sources.size == targets.size && sources.size > 0) return;
    fail(call, ": there are ", sources.size, " sources and ", targets.size,
         " targets; give one or more pairs");
  });
  opening.settle();
  std::vector<Move> moves;
  std::vector<Residence> residences(2 * sources.size);
  const auto number = [&](const ArrayRef& array, std::size_t place) {
    residences[place] = array.residence;
    residences.insert(residences.end(), array.block_count, array.residence);
    return array.block_count > 0 ? residences.size() - array.block_count : place;
  };
  Repartition others(group, call, kept);
  for (std::size_t i = 0; i < sources.size; ++i) {
    const std::optional from = described(sources[i]);
    const std::optional to = described(targets[i]);
    const ArrayPair arrays{number(sources[i], 2 * i), number(targets[i], 2 * i + 1)};
    if (add_between_blocks(comm, {from, arrays.from}, {to, arrays.to}, call, others.forwards,
                           kept ? &others.backwards : nullptr) ||
        others.add(from, to, arrays)) {
      if (!spec.axes.empty() || resize_text(spec.resize) != "()")
        fail(call, ": ", spec.axes.empty() ? "resize" : "axes",
             " is for fields on a Grid; leave it out for index maps and blocks");
      continue;
    }
    moves.push_back({agree_on_distribution(comm, from, call, role_text("source", number_in(sources, i))),
                     agree_on_distribution(comm, to, call, role_text("target", number_in(sources, i))),
                     arrays});
  }
  planned.memory = agree_on_memory(group, residences, call);

  // Calls that run once share their edges, which may in the end reach every rank.
  std::uint64_t peers = kept ? 1 : static_cast<std::uint64_t>(comm.size());
  planned.agreement.attempt([&] {
    for (Move& move : moves) {
      permute(move.from, spec.axes, call);
      check_alike(move, spec, call, number_in(sources, move.arrays.from / 2));
    }
    if (!kept)
      check_apart(ExpectedArray(sources[0]).footprint(), sources[0].data,
                  ExpectedArray(targets[0]).footprint(), targets[0].data, call);
    const ExchangePlan& plan = planned.plans.emplace_back(
        plan_moves(moves, spec.resize, comm.rank(), planned.memory, std::move(others.forwards)));
    peers = std::max<std::uint64_t>(peers, plan.stages.front().peers.size());
    if (!kept) return;
    for (Move& move : moves) {
      std::swap(move.from, move.to);
      std::swap(move.arrays.from, move.arrays.to);
    }
    planned.plans
        .emplace_back(
            plan_moves(moves, spec.resize, comm.rank(), planned.memory, std::move(others.backwards)))
        .backwards = true;
  });
  if (kept) group.all_reduce_words({&peers, 1}, Reduction::max, [&] { return planned.agreement.waiting(); });
  for (ExchangePlan& plan : planned.plans) {
    plan.arrays = residences.size();
    plan.most_peers = static_cast<std::int64_t>(peers);
  }
  planned.plans.resize(kept ? 2 : 1);  // after a failure, which the agreement has yet to throw
  return planned;
}

void start_move(MoveState& state, const ArrayList& from, const ArrayList& to, Mode mode, bool backwards) {
  const std::size_t pairs = state.expected.size() / 2;
  if (from.size != pairs || to.size != pairs) {
    fail(state.call(), ": there are ", from.size, " sources and ", to.size,
         " targets, but the plan was made for ", pairs, " of each; give as many, or make another plan");
  }
  state.addresses.resize(2 * pairs);
  for (std::size_t array = 0; array < 2 * pairs; ++array) {
    const bool is_source = (array % 2 == 1) == backwards;
    const ArrayRef given = (is_source ? from : to)[array / 2];
    if (!state.expected[array].fits(given) && state.expected[array ^ 1U].fits(given))
      fail(state.call(), ": the ", role_text(is_source ? "source" : "target", number_in(from, array / 2)),
           " is laid out like the plan's ", is_source ? "target" : "source",
           "; for the way back, use Redistribution::reversed");
    state.expected[array].check(given, state.call(), is_source ? "source" : "target",
                                number_in(from, array / 2));
    state.addresses[array] = static_cast<std::byte*>(const_cast<void*>(given.data));
    add_blocks(state.addresses, given);
    for (std::size_t other = 0; other < array; ++other) {
      if (is_source && other % 2 == array % 2) continue;
      check_apart(state.expected[array].footprint(), given.data, state.expected[other].footprint(),
                  state.addresses[other], state.call());
    }
  }
  state.start(state.addresses, mode, backwards);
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
  PlannedMove move = plan_move(ArrayList(from), ArrayList(to), spec, call, false);
  const std::array both = arrays_of(from.data, to.data);
  std::vector addresses(both.begin(), both.end());
  add_blocks(addresses, from);
  add_blocks(addresses, to);
  OneOffCalls::of(move.comm).run(move.plans.front(), move.agreement, addresses, std::move(move.memory));
}

void detail::move_whole(const ArrayRef& array, PlainArray plain, bool gathering) {
  const std::string call = gathering ? "gather" : "scatter";
  const std::optional<LocalDescription> own = described(array);
  if (!own)
    fail(call, ": the field or matrix is empty on this rank; call it only on the ranks that have one");
  if (own->field != nullptr && !own->field->grid) {
    const FieldOnGrid copy(array, *own->field, call);
    if (gathering) copy.load();
    move_whole(copy.cells(), std::move(plain), gathering);
    if (!gathering) copy.store();
    return;
  }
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
    const Move move = gathering ? Move{distribution, whole} : Move{whole, distribution};
    plan = plan_moves({&move, 1}, {}, comm.rank(), memory);
    plan.most_peers = comm.size();
  });
  OneOffCalls::of(comm).run(plan, closing,
                            gathering ? arrays_of(array.data, plain.data) : arrays_of(plain.data, array.data),
                            std::move(memory));
}

void Redistribution::open(const ArrayList& from, const ArrayList& to, const RedistributionSpec& spec) {
  PlannedMove move = plan_move(from, to, spec, "Redistribution", true);
  state_ = std::make_shared<MoveState>(move.comm, move.plans, move.agreement, std::move(move.memory));
  for (std::size_t i = 0; i < from.size; ++i) {
    state_->expected.emplace_back(from[i]);
    state_->expected.emplace_back(to[i]);
  }
  state_->addresses.reserve(move.plans.front().arrays);
}

Redistribution Redistribution::reversed() const {
  static_cast<void>(Access::state(*this));
  Redistribution back;
  back.state_ = state_;
  back.backwards_ = !backwards_;
  return back;
}

void Redistribution::set_stream(void* stream) {
  MoveState& state = Access::state(*this);
  if (state.run == MoveState::Run::in_flight)
    fail(state.call(), ": a run is still in flight; finish it before you change the stream");
  state.executor().set_stream(stream, state.call());
}

void Redistribution::run(Sources&& from, Targets&& to) {
  start_move(Access::state(*this), from, to, Mode::blocking, backwards_);
  Access::wrap<PendingMove>(state_).finish();
}

PendingMove Redistribution::start(Sources&& from, Targets&& to) {
  start_move(Access::state(*this), from, to, Mode::background, backwards_);
  return Access::wrap<PendingMove>(state_);
}

}  // namespace haloport
