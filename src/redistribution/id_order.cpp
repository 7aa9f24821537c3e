#include "redistribution/id_order.hpp"

#include "comm/comm_state.hpp"
#include "comm/sparse_exchange.hpp"
#include "exchange/one_off.hpp"
#include "redistribution/repartition.hpp"

#include <algorithm>
#include <array>

namespace haloport::detail {

struct IdOrder {
  Grid line;
  ListsByRank to_line;
  ListsByRank from_line;
};

namespace {

// The first id of each rank but rank 0, such that rank r gets those from place `cuts.start(r)` on. It is the
// greatest number with no more ids below it, found bit by bit.
std::vector<std::int64_t> first_ids(std::span<const Claim> sorted, const AxisCuts& cuts, const Comm& comm) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  std::vector<std::int64_t> firsts(static_cast<std::size_t>(comm.size() - 1),
                                   static_cast<std::int64_t>(sign));
  std::vector<std::int64_t> below(firsts.size());
  for (std::uint64_t bit = sign; bit != 0; bit >>= 1) {
    const auto raised = [&](std::int64_t id) {
      return static_cast<std::int64_t>(static_cast<std::uint64_t>(id) + bit);
    };
    for (std::size_t i = 0; i < firsts.size(); ++i)
      below[i] = std::ranges::lower_bound(sorted, raised(firsts[i]), {}, &Claim::id) - sorted.begin();
    comm.sum(below);
    for (std::size_t i = 0; i < firsts.size(); ++i) {
      if (below[i] <= cuts.owned(static_cast<std::int64_t>(i) + 1).start) firsts[i] = raised(firsts[i]);
    }
  }
  return firsts;
}

// A map without ghosts, in which the ranks own even shares of the ids, in ascending order.
IndexMapState sorted_map(const IndexMapState& map, Agreement& agreement) {
  std::vector<Claim> claims;
  agreement.attempt([&] {
    claims = Directory(0, 1).claims(map.ids, map.owned, {}, {});
    std::ranges::sort(claims, {}, &Claim::id);
  });
  agreement.settle();
  const std::vector<std::int64_t> firsts =
      first_ids(claims, AxisCuts(map.global_count, map.comm.size()), map.comm);
  for (Claim& claim : claims)
    claim.rank = static_cast<int>(std::ranges::upper_bound(firsts, claim.id) - firsts.begin());
  claims = deliver(agreement, std::move(claims));
  IndexMapState sorted{
      .size = std::ssize(claims), .owned = {{0, std::ssize(claims)}}, .owned_count = std::ssize(claims)};
  agreement.attempt([&] {
    sorted.ids.resize(claims.size());
    std::ranges::transform(claims, sorted.ids.begin(), &Claim::id);
    std::ranges::sort(sorted.ids);
  });
  return sorted;
}

IdOrder order_of(const IndexMapState& map, Agreement& agreement) {
  const IndexMapState sorted = sorted_map(map, agreement);
  IdOrder order{{}, lists_between(&map, &sorted, agreement), lists_between(&sorted, &map, agreement)};
  const std::int64_t first = map.comm.exclusive_scan(sorted.size);
  order.line = Grid::from_owned(map.comm, {{first}, {first + sorted.size}});
  return order;
}

}  // namespace

const Grid& line_of_ids(const FieldShape& field, Agreement& agreement) {
  const IndexMapState& map = Access::state(field.map);
  agreement.attempt([&] {
    check_has_ids(field, agreement.call());
    if (map.global_count == 0)
      fail(agreement.call(), ": the field's index map has no id on any rank; give one that has some");
  });
  agreement.settle();
  if (agreement.first_rank_with(!map.id_order) < map.comm.size())
    map.id_order = std::make_shared<IdOrder>(order_of(map, agreement));
  return map.id_order->line;
}

void move_by_id(const ArrayRef& array, const FieldShape& field, const AnyField& sorted, bool loading,
                const std::string& call) {
  const Comm& comm = field.comm();
  const IdOrder& order = *Access::state(field.map).id_order;
  const FieldShape* const line = &Access::state(sorted);
  PlanMemory memory =
      agree_on_memory(group_of(comm), std::array{array.residence, Residence{Memory::host}}, call);
  const bool together = comm.all(has_components_together(field));
  ExchangePlan plan;
  Agreement agreement(group_of(comm), call);
  agreement.attempt([&] {
    TransfersByRank transfers;
    loading ? add_by_lists(transfers, order.to_line, &field, line, {0, 1}, together)
            : add_by_lists(transfers, order.from_line, line, &field, {1, 0}, together);
    plan = streamed_plan(std::move(transfers), comm.rank(), memory);
    plan.most_peers = comm.size();
  });
  const std::array arrays{static_cast<std::byte*>(const_cast<void*>(array.data)),
                          static_cast<std::byte*>(sorted.data())};
  OneOffCalls::of(comm).run(plan, agreement, arrays, std::move(memory));
}

}  // namespace haloport::detail
