#include "transport/hang/wait_query.hpp"

#include "core/parse.hpp"
#include "core/text.hpp"
#include "diagnosis/profile.hpp"
#include "transport/hang/watchdog.hpp"
#include "transport/mpi/calls.hpp"
#include "transport/mpi/lifetime.hpp"

#include <algorithm>
#include <array>
#include <list>
#include <numeric>
#include <set>
#include <thread>

namespace haloport::transport {

namespace {

// A program that adopts ever new sets of ranks must not use up MPI's communicators.
constexpr std::size_t most_query_comms = 16;

struct QueryComm {
  MPI_Comm comm = MPI_COMM_NULL;
  std::vector<int> members;  // sorted world ranks; empty for the whole job
};

struct OutgoingText {
  std::string text;
  MPI_Request request = MPI_REQUEST_NULL;
};

// Needs `control_lock()`.
struct QueryState {
  std::vector<QueryComm> comms;
  std::list<OutgoingText> outgoing;
  int snapshot = 0;  // the number of the latest snapshot
  std::vector<diagnosis::WaitInfo> answers;
  bool closing = false;
};

QueryState& query_state() {
  static auto* const once = new QueryState;  // MPI may end during exit
  return *once;
}

// MPI_Issend completes only once the text is received, so `close_query_comms` can tell that none is left.
void send_query_text(MPI_Comm comm, int peer, std::string text) {
  OutgoingText& sent = query_state().outgoing.emplace_back(OutgoingText{std::move(text)});
  check(MPI_Issend(sent.text.data(), static_cast<int>(sent.text.size()), MPI_BYTE, peer, 0, comm,
                   &sent.request));
}

bool comes_first(const WaitQuery& a, const WaitQuery& b) {
  return std::pair(!a.ends_job, a.rank) < std::pair(!b.ends_job, b.rank);
}

// A text's lines are its kind, the snapshot's number, the sender, and in an answer the rest of a WaitInfo.
std::optional<WaitQuery> handle_query_text(const std::string& text, MPI_Comm comm, int sender,
                                           OwnWaitInfo info) {
  const std::vector<std::string_view> lines = detail::split(text, '\n');
  const auto number = [&](std::size_t line) { return detail::parse_number<int>(lines.at(line)).value_or(0); };
  if (lines[0] == "answer") {
    if (number(1) == query_state().snapshot) {
      query_state().answers.push_back({number(2), number(3), std::string(lines.at(4)),
                                       std::string(lines.at(5)), std::string(lines.at(6))});
    }
    return std::nullopt;
  }
  const diagnosis::WaitInfo own = info();
  send_query_text(comm, sender,
                  detail::concat("answer\n", lines.at(1), "\n", own.rank, "\n", own.peer, "\n", own.call,
                                 "\n", own.text, "\n", own.host));
  return WaitQuery{number(2), lines[0] == "end"};
}

std::vector<int> sorted_world_ranks(MPI_Comm comm) {
  std::vector<int> ranks(static_cast<std::size_t>(size_of(comm)));
  std::iota(ranks.begin(), ranks.end(), 0);
  ranks = in_world(comm, ranks);
  std::ranges::sort(ranks);
  return ranks;
}

void print_profile(MPI_Comm comm, const std::string& own, Describe what) {
  const bool root = rank_in(comm) == 0;
  const auto length = static_cast<int>(own.size());
  std::vector<int> lengths(root ? static_cast<std::size_t>(size_of(comm)) : 0);
  complete(
      [&](MPI_Request* request) {
        return MPI_Igather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, comm, request);
      },
      what, Patience::endless);
  std::vector<int> starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string all(root ? static_cast<std::size_t>(starts.back() + lengths.back()) : 0, ' ');
  const auto gather = [&](MPI_Request* request) {
    return MPI_Igatherv(own.data(), length, MPI_BYTE, all.data(), lengths.data(), starts.data(), MPI_BYTE, 0,
                        comm, request);
  };
  complete(gather, what, Patience::endless);
  if (root) detail::say(diagnosis::profile_table(all));
}

}  // namespace

void open_query_comm(MPI_Comm comm, Describe what) {
  QueryComm entry;
  std::array<int, 2> votes{};  // whether a new communicator is needed, and whether it is ruled out
  {
    const auto lock = control_lock();
    const std::vector<QueryComm>& comms = query_state().comms;
    if (std::ranges::none_of(comms, [](const QueryComm& old) { return old.members.empty(); })) {
      int likeness = MPI_UNEQUAL;
      check(MPI_Comm_compare(comm, MPI_COMM_WORLD, &likeness));
      if (likeness == MPI_UNEQUAL) entry.members = sorted_world_ranks(comm);
      const auto covers = [&](const QueryComm& old) {
        return likeness == MPI_UNEQUAL && std::ranges::includes(old.members, entry.members);
      };
      votes[0] = std::ranges::none_of(comms, covers) ? 1 : 0;
      votes[1] =
          comms.size() >= most_query_comms || std::ranges::count(entry.members, MPI_UNDEFINED) > 0 ? 1 : 0;
    } else {
      votes[1] = 1;  // there is one for the whole job already
    }
  }
  complete(
      [&](MPI_Request* request) {
        return MPI_Iallreduce(MPI_IN_PLACE, votes.data(), 2, MPI_INT, MPI_MAX, comm, request);
      },
      what);
  if (votes[0] == 0 || votes[1] != 0) return;
  {
    const BlockingCall watched(what);
    check(MPI_Comm_split(comm, 0, rank_in(MPI_COMM_WORLD), &entry.comm));
  }
  const auto lock = control_lock();
  query_state().comms.push_back(std::move(entry));
}

bool has_query_comm() {
  const auto lock = control_lock();
  return !query_state().comms.empty();
}

std::optional<WaitQuery> answer_queries(OwnWaitInfo info) {
  const auto lock = control_lock();
  std::optional<WaitQuery> first;
  for (const QueryComm& entry : query_state().comms) {
    for (;;) {
      int found = 0;
      MPI_Status status;
      check(MPI_Iprobe(MPI_ANY_SOURCE, 0, entry.comm, &found, &status));
      if (found == 0) break;
      int length = 0;
      check(MPI_Get_count(&status, MPI_BYTE, &length));
      std::string text(static_cast<std::size_t>(length), ' ');
      check(MPI_Recv(text.data(), length, MPI_BYTE, status.MPI_SOURCE, 0, entry.comm, MPI_STATUS_IGNORE));
      if (query_state().closing) continue;
      const std::optional<WaitQuery> query = handle_query_text(text, entry.comm, status.MPI_SOURCE, info);
      if (query && (!first || comes_first(*query, *first))) first = query;
    }
  }
  query_state().outgoing.remove_if([](OutgoingText& sent) { return test_all({&sent.request, 1}); });
  return first;
}

std::optional<WaitSnapshot> take_snapshot(OwnWaitInfo info, bool ends_job, double seconds) {
  const auto lock = control_lock();
  QueryState& all = query_state();
  if (all.comms.empty() || all.closing) return WaitSnapshot{};
  const WaitQuery own{rank_in(MPI_COMM_WORLD), ends_job};
  all.answers.clear();
  ++all.snapshot;
  std::set<int> silent;
  for (const QueryComm& entry : all.comms) {
    for (int peer = 0; peer < size_of(entry.comm); ++peer) {
      const int in_job = entry.members.empty() ? peer : entry.members[static_cast<std::size_t>(peer)];
      if (in_job != own.rank && silent.insert(in_job).second)
        send_query_text(entry.comm, peer,
                        detail::concat(ends_job ? "end\n" : "warn\n", all.snapshot, "\n", own.rank));
    }
  }
  const auto until = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (all.answers.size() < silent.size() && std::chrono::steady_clock::now() < until) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const std::optional<WaitQuery> rival = answer_queries(info);
    if (rival && comes_first(*rival, own)) return std::nullopt;
  }
  for (const diagnosis::WaitInfo& answer : all.answers) silent.erase(answer.rank);
  return WaitSnapshot{std::move(all.answers), {silent.begin(), silent.end()}};
}

// Threads may have made the communicators in a different order on each rank, so start on all at once.
void barrier_at_finalize(Describe what) {
  const std::vector<QueryComm>& comms = query_state().comms;
  const std::string records = diagnosis::own_profile_records(rank_in(MPI_COMM_WORLD));
  const auto largest =
      std::ranges::max_element(comms, {}, [](const QueryComm& entry) { return size_of(entry.comm); });
  const auto own = static_cast<std::size_t>(largest - comms.begin());
  std::vector<int> profiles(comms.size());
  std::vector<MPI_Request> requests(comms.size());
  for (std::size_t i = 0; i < comms.size(); ++i) {
    profiles[i] = i == own && !records.empty() ? 1 : 0;
    check(MPI_Iallreduce(MPI_IN_PLACE, &profiles[i], 1, MPI_INT, MPI_MAX, comms[i].comm, &requests[i]));
  }
  wait_until([&] { return test_all(requests); }, what, Patience::endless);
  for (std::size_t i = 0; i < comms.size(); ++i) {
    if (profiles[i] != 0) print_profile(comms[i].comm, i == own ? records : "", what);
  }
}

void close_query_comms(Describe what) {
  QueryState& all = query_state();
  all.closing = true;
  const auto all_read = [&] {
    answer_queries([] { return diagnosis::WaitInfo(); });
    return all.outgoing.empty();
  };
  wait_until(all_read, what, Patience::endless);
  std::vector<MPI_Request> requests(all.comms.size());
  for (std::size_t i = 0; i < requests.size(); ++i) check(MPI_Ibarrier(all.comms[i].comm, &requests[i]));
  wait_until([&] { return all_read() && test_all(requests); }, what, Patience::endless);
  std::ranges::sort(all.comms, {},
                    &QueryComm::members);  // freeing may synchronise, so all ranks use one order
  for (QueryComm& entry : std::exchange(all.comms, {})) check(MPI_Comm_free(&entry.comm));
}

}  // namespace haloport::transport
