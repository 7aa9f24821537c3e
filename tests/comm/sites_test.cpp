#include "support/expect_error.hpp"
#include "support/ranks.hpp"

#include <algorithm>
#include <map>

namespace haloport::test {
namespace {

using Sets = std::map<int, std::vector<int>>;

// The ranks of each node or pset, found by walking through the machine's slots.
Sets sets_of(const Sites& sites, bool psets) {
  const Machine& machine = sites.machine();
  Sets sets;
  for (int node = 0; node < machine.nodes(); ++node) {
    for (int slot = 0; slot < machine.slots(node); ++slot) {
      if (const int rank = sites.rank_at({node, slot}); rank != no_rank)
        sets[psets ? machine.pset(node) : node].push_back(rank);
    }
  }
  return sets;
}

void expect_sets(const Sets& sets, int rank, const Comm& within, const Comm& across) {
  std::vector<int> own;
  std::vector<int> peers;
  for (const auto& [set, ranks] : sets) {
    if (std::ranges::count(ranks, rank) > 0) own = ranks;
    if (within.rank() < std::ssize(ranks)) peers.push_back(ranks.begin()[within.rank()]);
  }
  EXPECT_EQ(within.all_gather(rank), own);
  EXPECT_EQ(across.all_gather(rank), peers);
}

TEST(Sites, LeadFromRanksToPlacesAndBackOnAnyCommunicator) {
  on_ranks({1, 5, 6, 8}, [](const Comm& job) {
    for (const Comm& comm : {job, job.split(job.rank() % 2, -job.rank())}) {
      const Sites sites(comm);
      const std::vector<int> in_job = comm.all_gather(job.rank());
      for (int rank = 0; rank < comm.size(); ++rank) {
        EXPECT_EQ(sites.place(rank).node, expected_node(in_job.begin()[rank]));
        EXPECT_EQ(sites.rank_at(sites.place(rank)), rank);
      }
      std::int64_t found = 0;
      for (const auto& [node, ranks] : sets_of(sites, false)) found += std::ssize(ranks);
      EXPECT_EQ(found, comm.size());
      EXPECT_EQ(sites.rank_at({sites.machine().nodes(), 0}), no_rank);
      EXPECT_EQ(sites.rank_at({0, -1}), no_rank);
      EXPECT_REFUSED(sites.place(comm.size()), "Sites::place");
    }
    EXPECT_REFUSED(Sites().machine(), "Sites is empty");
  });
}

TEST(Sites, JoinRanksWithinAndAcrossNodesAndPsets) {
  on_ranks({1, 5, 6, 8}, [](const Comm& job) {
    const Sites sites(job.split(0, -job.rank()));
    const Comm node = sites.node();
    expect_sets(sets_of(sites, false), sites.comm().rank(), node, sites.across_nodes());
    const Comm pset = sites.pset();
    expect_sets(sets_of(sites, true), sites.comm().rank(), pset, sites.across_psets());
  });
}

TEST(Sites, TheGridOfTheMachineHasPlacesForCoordinates) {
  on_ranks({1, 5, 6, 8}, [](const Comm& comm) {
    const Sites sites(comm);
    const Machine& machine = sites.machine();
    const Comm node = sites.node();
    if (comm.any(node.size() * machine.nodes() != comm.size())) {
      EXPECT_REFUSED(ProcessGrid::of_machine(comm), "do not fill");
      return;
    }
    const bool cluster = machine.shape().empty();
    Index place = cluster ? Index{sites.place().node} : machine.coords(sites.place().node);
    PerAxis<bool> wraps = cluster ? PerAxis<bool>{false} : machine.wraps();
    place.push_back(node.rank());
    wraps.push_back(false);
    const ProcessGrid processes = ProcessGrid::of_machine(comm);
    EXPECT_EQ(processes.coords(), place);
    EXPECT_EQ(processes.periodic(), wraps);
    EXPECT_EQ(processes.comm().rank(), sites.place().node * node.size() + node.rank());
  });
}

}  // namespace
}  // namespace haloport::test
