#include "redistribution/repartition.hpp"

#include "core/hash.hpp"

#include <array>

namespace haloport::detail {

namespace {

const IndexMapState* map_of(const FieldShape* field) {
  return field != nullptr ? &Access::state(field->map) : nullptr;
}

const FieldShape* field_on_map(const std::optional<LocalDescription>& array) {
  return array && array->field != nullptr && array->field->map ? array->field : nullptr;
}

std::string content_text(const FieldShape& field) {
  return concat(counted(field.layout.spec.components, "component"), " of ", field.element);
}

}  // namespace

void check_has_ids(const FieldShape& field, std::string_view call) {
  if (Access::state(field.map).kind != IndexMapState::Kind::lists) return;
  fail(
      call,
      ": a field lives on a map from IndexMap::from_lists, which has no ids to go by; make the map from ids");
}

void add_by_lists(TransfersByRank& transfers, const ListsByRank& lists, const FieldShape* from,
                  const FieldShape* to, ArrayPair arrays, bool together) {
  const auto add = [&](std::vector<Transfer>& list, const FieldShape* field, std::size_t array,
                       const EntryList& entries) {
    if (field == nullptr) return;
    const ListedStorage storage = storage_of(*field, array);
    add_listed(list, {*field, {}, together}, storage, entries, storage, entries);
  };
  for (const auto& [rank, both] : lists) {
    transfers[rank].rank = rank;
    add(transfers[rank].sends, from, arrays.from, both.send.entries);
    add(transfers[rank].receives, to, arrays.to, both.receive.entries);
  }
}

// Ranks may lack either field, so all compare theirs with the first that there is.
void Repartition::check_alike(const FieldShape* from, const FieldShape* to) {
  const FieldShape* const own = from != nullptr ? from : to;
  const int first = agreement_.first_rank_with(own != nullptr);
  const std::string wanted = agreement_.broadcast(own != nullptr ? content_text(*own) : "", first);
  agreement_.attempt([&] {
    for (const FieldShape* field : {from, to}) {
      if (field == nullptr) continue;
      check_has_ids(*field, agreement_.call());
      if (content_text(*field) == wanted) continue;
      fail(agreement_.call(), ": a field has ", content_text(*field),
           " in each entry, but its partner on rank ", first, " has ", wanted,
           "; give a source and a target with the same elements and components");
    }
  });
  agreement_.settle();
}

// A shared map gives each id from one entry, and takes it into all. So its way back has lists of its own.
auto Repartition::find_lists(const FieldShape* from, const FieldShape* to, bool any_shared) -> BothWays {
  BothWays lists{lists_between(map_of(from), map_of(to), agreement_), {}};
  if (with_reverse_ && any_shared) lists.back = lists_between(map_of(to), map_of(from), agreement_);
  if (!any_shared) {
    for (const auto& [rank, both] : lists.there) lists.back[rank] = {both.receive, both.send};
  }
  return lists;
}

bool Repartition::add(const std::optional<LocalDescription>& from, const std::optional<LocalDescription>& to,
                      ArrayPair arrays) {
  const FieldShape* const source = field_on_map(from);
  const FieldShape* const target = field_on_map(to);
  // Sums over the ranks, the first four of them counts.
  enum { on_map, on_grid, apart, shared, source_maps, target_maps };
  std::array<std::uint64_t, 6> sums{};
  sums[on_grid] = (from && source == nullptr) || (to && target == nullptr) ? 1 : 0;
  for (const auto& [field, maps] : {std::pair(source, source_maps), std::pair(target, target_maps)}) {
    if (field == nullptr) continue;
    sums[on_map] = 1;
    sums[apart] += has_components_together(*field) ? 0U : 1U;
    sums[shared] += map_of(field)->kind == IndexMapState::Kind::shared ? 1U : 0U;
    sums[maps] = mixed(field->domain_fingerprint() + static_cast<std::uint64_t>(agreement_.group().rank()));
  }
  agreement_.group().all_reduce_words(sums, Reduction::sum, [&] { return agreement_.waiting(); });
  if (sums[on_map] == 0) return false;
  if (sums[on_grid] > 0)
    fail(agreement_.call(),
         ": a field on an index map is paired with an array that is not; give two fields on index maps");
  check_alike(source, target);

  const auto [entry, is_new] = known_.try_emplace({sums[source_maps], sums[target_maps]});
  BothWays& lists = entry->second;
  if (is_new) lists = find_lists(source, target, sums[shared] > 0);
  add_by_lists(forwards.transfers, lists.there, source, target, arrays, sums[apart] == 0);
  if (with_reverse_)
    add_by_lists(backwards.transfers, lists.back, target, source, {arrays.to, arrays.from}, sums[apart] == 0);
  return true;
}

}  // namespace haloport::detail
