// What an IndexMap tells of itself.
#include "grid/indexed/index_map_state.hpp"

#include <algorithm>

namespace haloport {

using namespace detail;

std::string detail::map_text(const IndexMap& map) {
  const IndexMapState& state = Access::state(map);
  return concat(state.kind == IndexMapState::Kind::shared ? "a shared" : "an", " index map of ",
                state.kind == IndexMapState::Kind::lists ? counted(state.global_count, "entry", "entries")
                                                         : counted(state.global_count, "id"),
                " on ", counted(state.comm.size(), "rank"), ", checksum ", state.fingerprint % 1000000007);
}

const Comm& IndexMap::comm() const { return Access::state(*this).comm; }

std::int64_t IndexMap::size() const { return Access::state(*this).size; }

std::int64_t IndexMap::owned_count() const { return Access::state(*this).owned_count; }

std::int64_t IndexMap::global_count() const { return Access::state(*this).global_count; }

bool IndexMap::owns(std::int64_t entry) const {
  if (entry < 0 || entry >= size())
    fail("IndexMap::owns: there is no entry ", entry, "; this rank has ", size(), ", counted from 0");
  const auto run = std::ranges::upper_bound(state_->owned, entry, {}, &Interval::stop);
  return run != state_->owned.end() && run->start <= entry;
}

std::span<const std::int64_t> IndexMap::ids() const { return Access::state(*this).ids; }

std::string IndexMap::describe() const {
  const bool is_shared = Access::state(*this).kind == IndexMapState::Kind::shared;
  std::string text =
      concat("rank ", comm().rank(), " of ", map_text(*this), ": ", counted(size(), "entry", "entries"),
             is_shared ? "" : concat(", of which it owns ", owned_count()), "\n");
  for (const auto& [rank, lists] : state_->lists) {
    text += concat("  rank ", rank, " (", comm().route(rank), "): ",
                   is_shared ? concat("shares ", counted(lists.send.entries.size(), "id"))
                             : concat("sends ", counted(lists.send.entries.size(), "entry", "entries"),
                                      ", receives ", lists.receive.entries.size()),
                   "\n");
  }
  return text;
}

}  // namespace haloport
