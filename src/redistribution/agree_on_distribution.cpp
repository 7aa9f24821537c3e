#include "redistribution/agree_on_distribution.hpp"

#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"

#include <algorithm>
#include <utility>

namespace haloport::detail {

namespace {

struct HeldPart {
  std::int64_t slot = -1;
  std::int64_t words = 0;  // the length of its `outline_words`; 0 if it has no array
};

std::vector<std::int64_t> outline_words(const Distribution& distribution) {
  std::vector<std::int64_t> words{static_cast<std::int64_t>(distribution.element.kind),
                                  static_cast<std::int64_t>(distribution.element.size),
                                  std::ssize(distribution.ranks)};
  auto nested = distribution.nesting.begin();
  for (const DistributedAxis& axis : distribution.axes) {
    words.insert(words.end(),
                 {static_cast<std::int64_t>(*nested++), axis.slot_step, axis.first, axis.tile_stride});
    axis.indices.write(words);
  }
  return words;
}

Distribution from_outline(std::span<const std::int64_t> words) {
  const auto next = [&] { return std::exchange(words, words.subspan(1))[0]; };
  Distribution distribution;
  distribution.element.kind = static_cast<ElementType::Kind>(next());
  distribution.element.size = static_cast<std::size_t>(next());
  distribution.ranks.resize(static_cast<std::size_t>(next()));
  while (!words.empty()) {
    distribution.nesting.push_back(static_cast<std::size_t>(next()));
    const std::int64_t slot_step = next();
    const std::int64_t first = next();
    const std::int64_t tile_stride = next();
    distribution.axes.push_back({.indices = AxisDistribution::read(words),
                                 .slot_step = slot_step,
                                 .first = first,
                                 .tile_stride = tile_stride});
  }
  return distribution;
}

std::int64_t own_slot(const Distribution& distribution) {
  std::int64_t slot = 0;
  for (const DistributedAxis& axis : distribution.axes) slot += axis.coord * axis.slot_step;
  return distribution.present ? slot : -1;
}

}  // namespace

Distribution agree_on_distribution(const Comm& comm, const std::optional<LocalDescription>& mine,
                                   const std::string& call, std::string_view role) {
  transport::Group& group = group_of(comm);
  Agreement agreement(group, call);
  const auto waiting = [&] { return agreement.waiting(); };

  std::vector<std::int64_t> words;
  std::vector<HeldPart> all(static_cast<std::size_t>(group.size()));
  if (mine) {
    words = outline_words(mine->distribution);
    all[static_cast<std::size_t>(group.rank())] = {own_slot(mine->distribution), std::ssize(words)};
  }
  group.all_gather(std::as_writable_bytes(std::span(all)), waiting);
  // Strides may order the axes differently on each rank, so messages use the first cell's owner's order.
  const auto first_owner = std::ranges::find(all, 0, &HeldPart::slot);
  if (first_owner == all.end()) {
    fail(call, ": none of the ", counted(group.size(), "rank"), " holds the start of the ", role,
         "; give it on all of its ranks, and set comm to a communicator that has the ranks of both arrays");
  }
  words.resize(static_cast<std::size_t>(first_owner->words));
  group.broadcast(std::as_writable_bytes(std::span(words)), static_cast<int>(first_owner - all.begin()),
                  waiting);

  Distribution common = from_outline(words);
  Distribution distribution = mine ? mine->distribution : common;
  agreement.same(concat("the ", role, " is"), outline_text(distribution), "give every rank the same");
  agreement.settle();

  distribution.nesting = std::move(common.nesting);
  std::ranges::fill(distribution.ranks, no_rank);
  std::int64_t holders = 0;
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    if (all[rank].slot < 0) continue;
    distribution.ranks[static_cast<std::size_t>(all[rank].slot)] = static_cast<int>(rank);
    ++holders;
  }
  const auto distinct = std::ssize(distribution.ranks) - std::ranges::count(distribution.ranks, no_rank);
  if (holders != std::ssize(distribution.ranks) || distinct != holders) {
    fail(call, ": the ", role, " lives on ", counted(std::ssize(distribution.ranks), "rank"), ", but ",
         holders, " gave it, with ", counted(distinct, "different part"),
         "; give the same one on all of its ranks, and set comm to a communicator that has the ranks of both "
         "arrays");
  }
  return distribution;
}

}  // namespace haloport::detail
