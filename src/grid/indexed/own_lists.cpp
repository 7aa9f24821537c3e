// Making an index map from a code's own send and receive lists.
#include "comm/comm_state.hpp"
#include "comm/sparse_exchange.hpp"
#include "core/checks.hpp"
#include "grid/indexed/index_map_state.hpp"

#include <map>

namespace haloport {

using namespace detail;

namespace {

constexpr std::string_view from_own_lists = "IndexMap::from_lists";

using Neighbours = std::map<int, const NeighbourLists*>;

Neighbours by_rank(const std::vector<NeighbourLists>& given, int ranks) {
  Neighbours neighbours;
  for (const NeighbourLists& lists : given) {
    if (lists.rank < 0)
      fail(from_own_lists, ": a neighbour has the rank ", lists.rank,
           "; leave out those beyond a wall, such as MPI_PROC_NULL");
    check_rank(lists.rank, ranks, from_own_lists, "a neighbour");
    check_rings(lists.rings, lists.receive.size(), from_own_lists);
    check_entry_count(std::ssize(lists.send), from_own_lists);
    // Two lists for one rank could pair up with that rank's in either order.
    if (!neighbours.emplace(lists.rank, &lists).second) {
      fail(from_own_lists, ": rank ", lists.rank,
           " is a neighbour twice; join its lists, so that each send list has the order of the other end's "
           "receive list");
    }
  }
  return neighbours;
}

std::vector<bool> find_ghosts(const Neighbours& neighbours, std::int64_t size) {
  std::vector<bool> is_ghost(static_cast<std::size_t>(size));
  for (const bool sending : {false, true}) {
    for (const auto& [rank, lists] : neighbours) {
      for (const std::int64_t entry : sending ? lists->send : lists->receive) {
        const bool outside = entry < 0 || entry >= size;
        if (outside || is_ghost[static_cast<std::size_t>(entry)]) {
          fail(from_own_lists, ": the ", sending ? "send" : "receive", " list for rank ", rank, " has entry ",
               entry,
               outside   ? concat(", but the size is ", size, "; give positions in the array, counted from 0")
               : sending ? ", which is a ghost; send only entries that no list receives"
                         : ", which is received twice; give each ghost one source");
        }
        if (!sending) is_ghost[static_cast<std::size_t>(entry)] = true;
      }
    }
  }
  return is_ghost;
}

// They ask for positions in the other rank's send list.
std::vector<EntryRequest> requests_of(const Neighbours& neighbours, IndexMapState& map) {
  std::vector<Match> matches;
  std::vector<Ring> rings(static_cast<std::size_t>(map.size), 1);
  for (const auto& [rank, lists] : neighbours) {
    for (std::size_t place = 0; place < lists->receive.size(); ++place) {
      const std::int64_t entry = lists->receive[place];
      matches.push_back({static_cast<EntryIndex>(entry), rank, static_cast<EntryIndex>(place)});
      if (!lists->rings.empty())
        rings[static_cast<std::size_t>(entry)] = static_cast<Ring>(lists->rings[place]);
    }
  }
  return list_receives(std::move(matches), rings, map.lists);
}

void look_up_sends(std::vector<EntryRequest>& requests, const Neighbours& neighbours, int own_rank) {
  std::map<int, std::pair<std::int64_t, std::int64_t>> counts;
  for (const EntryRequest& request : requests) ++counts[request.rank].first;
  for (const auto& [rank, lists] : neighbours) counts[rank].second = std::ssize(lists->send);
  for (const auto& [rank, both] : counts) {
    const auto [expected, sent] = both;
    if (expected == sent) continue;
    fail(from_own_lists, ": rank ", rank, " expects ", counted(expected, "entry", "entries"), " from rank ",
         own_rank, ", which sends it ", sent,
         "; make each send list as long as the other end's receive list");
  }
  for (EntryRequest& request : requests)
    request.entry =
        static_cast<EntryIndex>(neighbours.at(request.rank)->send[static_cast<std::size_t>(request.entry)]);
}

}  // namespace

IndexMap IndexMap::from_lists(const Comm& comm, std::int64_t size,
                              const std::vector<NeighbourLists>& neighbours) {
  Agreement agreement(group_of(comm), std::string(from_own_lists));
  IndexMapState map{.kind = IndexMapState::Kind::lists, .comm = comm, .size = size};
  Neighbours sorted;
  std::vector<EntryRequest> requests;
  agreement.attempt([&] {
    check_entry_count(size, from_own_lists);
    sorted = by_rank(neighbours, comm.size());
    map.owned = runs_without(find_ghosts(sorted, size));
    requests = requests_of(sorted, map);
  });
  agreement.settle();
  requests = deliver(agreement, std::move(requests));
  agreement.attempt_for_others([&] {
    look_up_sends(requests, sorted, comm.rank());
    list_sends(requests, map.lists);
  });
  return finished_map(std::move(map), agreement);
}

}  // namespace haloport
