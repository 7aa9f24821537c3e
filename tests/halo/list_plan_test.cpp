// The set-up and the plans of index maps, for thousands of ranks in one process.
#include "halo/indexed/list_plan.hpp"
#include "exchange/played_ranks.hpp"
#include "support/random.hpp"

#include <set>

namespace haloport::test {
namespace {

using namespace detail;

// What `deliver` does. It notes the most records that any rank sends or gets, and the most ranks that it
// sends to.
struct PlayedPost {
  template <class Record>
  std::vector<std::vector<Record>> deliver(const std::vector<std::vector<Record>>& sent) {
    std::vector<std::vector<Record>> received(sent.size());
    for (std::size_t rank = 0; rank < sent.size(); ++rank) {
      std::set<int> receivers;
      for (Record record : sent[rank]) {
        receivers.insert(record.rank);
        received[static_cast<std::size_t>(std::exchange(record.rank, static_cast<int>(rank)))].push_back(
            record);
      }
      most_messages = std::max(most_messages, receivers.size());
    }
    for (std::size_t rank = 0; rank < sent.size(); ++rank)
      most_records = std::max({most_records, sent[rank].size(), received[rank].size()});
    return received;
  }

  std::size_t most_records = 0;
  std::size_t most_messages = 0;
};

constexpr std::int64_t owned_a_rank = 256;
constexpr std::int64_t entries_a_rank = 288;
using Numbering = std::int64_t (*)(std::int64_t rank, std::int64_t entry);

// Ghosts come from the ranks nearby.
std::vector<std::int64_t> ids_near(std::int64_t rank, std::int64_t ranks, Numbering id) {
  Random random(static_cast<std::uint64_t>(rank));
  std::vector<std::int64_t> ids;
  for (std::int64_t entry = 0; entry < entries_a_rank; ++entry)
    ids.push_back(entry < owned_a_rank ? id(rank, entry)
                                       : id((rank + ranks + random.between(-3, 3)) % ranks,
                                            random.between(0, owned_a_rank - 1)));
  return ids;
}

PlayedPost play_set_up_and_exchange(int ranks, Numbering id) {
  const auto count = static_cast<std::size_t>(ranks);
  const Directory directory(owned_a_rank * ranks, ranks);
  const Interval owned{0, owned_a_rank};
  const Interval ghosts{owned_a_rank, entries_a_rank};
  std::vector<std::vector<std::int64_t>> ids;
  std::vector<std::vector<Claim>> claims;
  for (int rank = 0; rank < ranks; ++rank) {
    ids.push_back(ids_near(rank, ranks, id));
    claims.push_back(directory.claims(ids.back(), {&owned, 1}, ids.back(), {&ghosts, 1}));
  }
  PlayedPost post;
  std::vector<std::vector<Match>> matches;
  for (auto& came : post.deliver(claims))
    matches.push_back(match_with_sources(std::move(came), TargetKind::ghosts, "IndexMap"));
  std::vector<ListsByRank> lists(count);
  std::vector<std::vector<EntryRequest>> requests;
  for (auto& came : post.deliver(matches))
    requests.push_back(list_receives(std::move(came), {}, lists[requests.size()]));
  requests = post.deliver(requests);

  std::vector<std::vector<std::int64_t>> values = ids;
  const FieldShape field{{}, {}, element_type<std::int64_t>, Layout({entries_a_rank}, {}, "Field"), {}, {}};
  const ListedField listed{storage_of(field, 0), {field, {}, true}};
  PlayedRanks played(Link::network);
  for (std::size_t rank = 0; rank < count; ++rank) {
    list_sends(requests[rank], lists[rank]);
    EXPECT_LE(lists[rank].size(), 7U);
    std::fill(values[rank].begin() + owned_a_rank, values[rank].end(), 0);
    played.add(plan_ghosts(lists[rank], static_cast<int>(rank), {&listed, 1}, 1),
               {reinterpret_cast<std::byte*>(values[rank].data())});
  }
  played.start();
  played.finish();
  EXPECT_TRUE(values == ids);
  return post;
}

TEST(ListPlan, ARanksShareOfTheSetUpDoesNotGrowWithTheTotalOfIds) {
  const std::array<Numbering, 4> numberings{
      [](std::int64_t rank, std::int64_t entry) { return rank * owned_a_rank + entry; },
      [](std::int64_t rank, std::int64_t entry) { return (rank * owned_a_rank + entry) << 14; },
      [](std::int64_t rank, std::int64_t entry) { return -(rank << 32) + entry; },
      [](std::int64_t rank, std::int64_t entry) {
        return static_cast<std::int64_t>(mix(static_cast<std::uint64_t>(rank * owned_a_rank + entry)));
      }};
  for (const Numbering& id : numberings) {
    for (const int ranks : {64, 4096}) {
      const PlayedPost post = play_set_up_and_exchange(ranks, id);
      EXPECT_LE(post.most_records, entries_a_rank * 5 / 3)
          << ranks << " ranks, numbering " << &id - numberings.data();
      EXPECT_LE(post.most_messages, &id == numberings.data() ? 96 : entries_a_rank);
    }
  }
}

}  // namespace
}  // namespace haloport::test
