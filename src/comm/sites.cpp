#include "comm/comm_state.hpp"
#include "comm/rank_locations.hpp"
#include "core/checks.hpp"

#include <haloport/sites.hpp>

#include <algorithm>
#include <numeric>

namespace haloport {

using namespace detail;

struct detail::SitesState {
  Comm comm;
  const RankLocations& where;  // lives with `comm`
  std::vector<int> by_place;   // the ranks, in order of their nodes and then slots
};

namespace {

std::pair<int, int> place_key(const RankLocations& where, int rank) {
  const Place place = where.machine.place(where.launch_ranks[static_cast<std::size_t>(rank)]);
  return {place.node, place.slot};
}

// A node or a pset, and a rank's number within it.
struct Membership {
  int set = 0;
  int position = 0;
};

Membership membership_in(const SitesState& sites, bool psets) {
  const auto set_of = [&](int rank) {
    const int node = place_key(sites.where, rank).first;
    return psets ? sites.where.machine.pset(node) : node;
  };
  const int set = set_of(sites.comm.rank());
  const auto self = std::ranges::find(sites.by_place, sites.comm.rank());
  return {set, static_cast<int>(std::count_if(sites.by_place.begin(), self,
                                              [&](int rank) { return set_of(rank) == set; }))};
}

Comm within_sets(const SitesState& sites, bool psets) {
  const Membership mine = membership_in(sites, psets);
  return sites.comm.split(mine.set, mine.position);
}

Comm across_sets(const SitesState& sites, bool psets) {
  const Membership mine = membership_in(sites, psets);
  return sites.comm.split(mine.position, mine.set);
}

}  // namespace

Sites::Sites(const Comm& comm) {
  const RankLocations& where = locations_of(comm, "Sites");
  std::vector<int> by_place(where.launch_ranks.size());
  std::iota(by_place.begin(), by_place.end(), 0);
  std::ranges::sort(by_place, {}, [&](int rank) { return place_key(where, rank); });
  state_ = std::make_shared<SitesState>(SitesState{comm, where, std::move(by_place)});
}

const Comm& Sites::comm() const { return Access::state(*this).comm; }

const Machine& Sites::machine() const { return Access::state(*this).where.machine; }

Place Sites::place(int rank) const {
  check_rank(rank, comm().size(), "Sites::place");
  const auto [node, slot] = place_key(state_->where, rank);
  return {node, slot};
}

int Sites::rank_at(const Place& place) const {
  const SitesState& sites = Access::state(*this);
  const auto found = std::ranges::lower_bound(sites.by_place, std::pair(place.node, place.slot), {},
                                              [&](int rank) { return place_key(sites.where, rank); });
  return found != sites.by_place.end() && this->place(*found) == place ? *found : no_rank;
}

Comm Sites::node() const { return within_sets(Access::state(*this), false); }

Comm Sites::across_nodes() const { return across_sets(Access::state(*this), false); }

Comm Sites::pset() const { return within_sets(Access::state(*this), true); }

Comm Sites::across_psets() const { return across_sets(Access::state(*this), true); }

}  // namespace haloport
