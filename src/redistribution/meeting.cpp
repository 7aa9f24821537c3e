#include "redistribution/meeting.hpp"

#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"

#include <algorithm>
#include <utility>

namespace haloport::detail {

namespace {

// What each rank tells the others.
struct Attendance {
  std::int64_t slot = -1;
  std::int64_t words = 0;  // of its outline; 0 if it has no array
};

std::vector<std::int64_t> outline_words(const Spread& spread) {
  std::vector<std::int64_t> words{static_cast<std::int64_t>(spread.element.kind),
                                  static_cast<std::int64_t>(spread.element.size), std::ssize(spread.ranks)};
  auto nested = spread.nesting.begin();
  for (const SpreadAxis& axis : spread.axes) {
    words.insert(words.end(),
                 {static_cast<std::int64_t>(*nested++), axis.slot_step, axis.first, axis.tile_stride});
    axis.dealing.write(words);
  }
  return words;
}

Spread from_outline(std::span<const std::int64_t> words) {
  const auto next = [&] { return std::exchange(words, words.subspan(1))[0]; };
  Spread spread;
  spread.element.kind = static_cast<ElementType::Kind>(next());
  spread.element.size = static_cast<std::size_t>(next());
  spread.ranks.resize(static_cast<std::size_t>(next()));
  while (!words.empty()) {
    spread.nesting.push_back(static_cast<std::size_t>(next()));
    const std::int64_t slot_step = next();
    const std::int64_t first = next();
    const std::int64_t tile_stride = next();
    spread.axes.push_back({.dealing = Dealing::read(words),
                           .slot_step = slot_step,
                           .first = first,
                           .tile_stride = tile_stride});
  }
  return spread;
}

std::int64_t own_slot(const Spread& spread) {
  std::int64_t slot = 0;
  for (const SpreadAxis& axis : spread.axes) slot += axis.coord * axis.slot_step;
  return spread.present ? slot : -1;
}

}  // namespace

Spread meet(const Comm& comm, const std::optional<Described>& mine, const std::string& call,
            std::string_view role) {
  transport::Group& group = group_of(comm);
  Agreement agreement(group, call);
  const auto waiting = [&] { return agreement.waiting(); };

  std::vector<std::int64_t> words;
  std::vector<Attendance> all(static_cast<std::size_t>(group.size()));
  if (mine) {
    words = outline_words(mine->spread);
    all[static_cast<std::size_t>(group.rank())] = {own_slot(mine->spread), std::ssize(words)};
  }
  group.all_gather(std::as_writable_bytes(std::span(all)), waiting);
  // Strides may order the axes differently on each rank; the first cell's owner decides how they travel.
  const auto speaker = std::ranges::find(all, 0, &Attendance::slot);
  if (speaker == all.end()) {
    fail(call, ": none of the ", counted(group.size(), "rank"), " holds the start of the ", role,
         "; give it on all of its ranks, and set comm to a communicator that has the ranks of both arrays");
  }
  words.resize(static_cast<std::size_t>(speaker->words));
  group.broadcast(std::as_writable_bytes(std::span(words)), static_cast<int>(speaker - all.begin()), waiting);

  Spread common = from_outline(words);
  Spread spread = mine ? mine->spread : common;
  agreement.same(concat("the ", role, " is"), outline_text(spread), "give every rank the same");
  agreement.settle();

  spread.nesting = std::move(common.nesting);
  std::ranges::fill(spread.ranks, no_rank);
  std::int64_t holders = 0;
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    if (all[rank].slot < 0) continue;
    spread.ranks[static_cast<std::size_t>(all[rank].slot)] = static_cast<int>(rank);
    ++holders;
  }
  const auto distinct = std::ssize(spread.ranks) - std::ranges::count(spread.ranks, no_rank);
  if (holders != std::ssize(spread.ranks) || distinct != holders) {
    fail(call, ": the ", role, " lives on ", counted(std::ssize(spread.ranks), "rank"), ", but ", holders,
         " gave it, with ", counted(distinct, "different part"),
         "; give the same one on all of its ranks, and set comm to a communicator that has the ranks of both "
         "arrays");
  }
  return spread;
}

}  // namespace haloport::detail
