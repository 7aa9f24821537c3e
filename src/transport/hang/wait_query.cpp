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

struct Letter {
  std::string text;
  MPI_Request request = MPI_REQUEST_NULL;
};

// Needs `control_lock()`.
struct Exchange {
  std::vector<QueryComm> lines;
  std::list<Letter> letters;
  int snapshot = 0;  // the number of the latest snapshot
  std::vector<diagnosis::Account> answers;
  bool closing = false;
};

Exchange& exchange() {
  static auto* const once = new Exchange;  // MPI may end during exit
  return *once;
}

// MPI_Issend completes only once the text is received, so `close_query_comms` can tell that none is left.
void mail(MPI_Comm comm, int peer, std::string text) {
  Letter& letter = exchange().letters.emplace_back(Letter{std::move(text)});
  check(MPI_Issend(letter.text.data(), static_cast<int>(letter.text.size()), MPI_BYTE, peer, 0, comm,
                   &letter.request));
}

bool comes_first(const Question& a, const Question& b) {
  return std::pair(!a.ends_job, a.rank) < std::pair(!b.ends_job, b.rank);
}

// A text's lines are its kind, the snapshot's number, the sender, and in an answer the rest of a WaitInfo.
std::optional<Question> read_letter(const std::string& text, MPI_Comm comm, int sender, OwnAccount account) {
  const std::vector<std::string_view> lines = detail::split(text, '\n');
  const auto number = [&](std::size_t line) { return detail::parse_number<int>(lines.at(line)).value_or(0); };
  if (lines[0] == "answer") {
    if (number(1) == exchange().snapshot) {
      exchange().answers.push_back({number(2), number(3), std::string(lines.at(4)), std::string(lines.at(5)),
                                    std::string(lines.at(6))});
    }
    return std::nullopt;
  }
  const diagnosis::Account own = account();
  mail(comm, sender,
       detail::concat("answer\n", lines.at(1), "\n", own.rank, "\n", own.peer, "\n", own.call, "\n", own.text,
                      "\n", own.host));
  return Question{number(2), lines[0] == "end"};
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
  QueryComm line;
  std::array<int, 2> votes{};  // whether a new communicator is needed, and whether it is ruled out
  {
    const auto lock = control_lock();
    const std::vector<QueryComm>& lines = exchange().lines;
    if (std::ranges::none_of(lines, [](const QueryComm& old) { return old.members.empty(); })) {
      int likeness = MPI_UNEQUAL;
      check(MPI_Comm_compare(comm, MPI_COMM_WORLD, &likeness));
      if (likeness == MPI_UNEQUAL) line.members = sorted_world_ranks(comm);
      const auto covers = [&](const QueryComm& old) {
        return likeness == MPI_UNEQUAL && std::ranges::includes(old.members, line.members);
      };
      votes[0] = std::ranges::none_of(lines, covers) ? 1 : 0;
      votes[1] =
          lines.size() >= most_query_comms || std::ranges::count(line.members, MPI_UNDEFINED) > 0 ? 1 : 0;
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
    const BlockingCall watched(what, Arrival::certain);
    check(MPI_Comm_split(comm, 0, rank_in(MPI_COMM_WORLD), &line.comm));
  }
  const auto lock = control_lock();
  exchange().lines.push_back(std::move(line));
}

bool has_query_comm() {
  const auto lock = control_lock();
  return !exchange().lines.empty();
}

std::optional<Question> answer_questions(OwnAccount account) {
  const auto lock = control_lock();
  std::optional<Question> first;
  for (const QueryComm& line : exchange().lines) {
    for (;;) {
      int found = 0;
      MPI_Status status;
      check(MPI_Iprobe(MPI_ANY_SOURCE, 0, line.comm, &found, &status));
      if (found == 0) break;
      int length = 0;
      check(MPI_Get_count(&status, MPI_BYTE, &length));
      std::string text(static_cast<std::size_t>(length), ' ');
      check(MPI_Recv(text.data(), length, MPI_BYTE, status.MPI_SOURCE, 0, line.comm, MPI_STATUS_IGNORE));
      if (exchange().closing) continue;
      const std::optional<Question> question = read_letter(text, line.comm, status.MPI_SOURCE, account);
      if (question && (!first || comes_first(*question, *first))) first = question;
    }
  }
  exchange().letters.remove_if([](Letter& letter) { return test_all({&letter.request, 1}); });
  return first;
}

std::optional<WaitSnapshot> take_snapshot(OwnAccount account, bool ends_job, double seconds) {
  const auto lock = control_lock();
  Exchange& all = exchange();
  if (all.lines.empty() || all.closing) return WaitSnapshot{};
  const Question own{rank_in(MPI_COMM_WORLD), ends_job};
  all.answers.clear();
  ++all.snapshot;
  std::set<int> silent;
  for (const QueryComm& line : all.lines) {
    for (int peer = 0; peer < size_of(line.comm); ++peer) {
      const int in_job = line.members.empty() ? peer : line.members[static_cast<std::size_t>(peer)];
      if (in_job != own.rank && silent.insert(in_job).second)
        mail(line.comm, peer, detail::concat(ends_job ? "end\n" : "warn\n", all.snapshot, "\n", own.rank));
    }
  }
  const auto until = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (all.answers.size() < silent.size() && std::chrono::steady_clock::now() < until) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const std::optional<Question> rival = answer_questions(account);
    if (rival && comes_first(*rival, own)) return std::nullopt;
  }
  for (const diagnosis::Account& answer : all.answers) silent.erase(answer.rank);
  return WaitSnapshot{std::move(all.answers), {silent.begin(), silent.end()}};
}

// Threads may have made the communicators in a different order on each rank, so start on all at once.
void meet_for_the_end(Describe what) {
  const std::vector<QueryComm>& lines = exchange().lines;
  const std::string records = diagnosis::own_profile_records(rank_in(MPI_COMM_WORLD));
  const auto largest =
      std::ranges::max_element(lines, {}, [](const QueryComm& line) { return size_of(line.comm); });
  const auto own = static_cast<std::size_t>(largest - lines.begin());
  std::vector<int> profiles(lines.size());
  std::vector<MPI_Request> requests(lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    profiles[i] = i == own && !records.empty() ? 1 : 0;
    check(MPI_Iallreduce(MPI_IN_PLACE, &profiles[i], 1, MPI_INT, MPI_MAX, lines[i].comm, &requests[i]));
  }
  wait_until([&] { return test_all(requests); }, what, Patience::endless);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (profiles[i] != 0) print_profile(lines[i].comm, i == own ? records : "", what);
  }
}

void close_query_comms(Describe what) {
  Exchange& all = exchange();
  all.closing = true;
  const auto all_read = [&] {
    answer_questions([] { return diagnosis::Account(); });
    return all.letters.empty();
  };
  wait_until(all_read, what, Patience::endless);
  std::vector<MPI_Request> requests(all.lines.size());
  for (std::size_t i = 0; i < requests.size(); ++i) check(MPI_Ibarrier(all.lines[i].comm, &requests[i]));
  wait_until([&] { return all_read() && test_all(requests); }, what, Patience::endless);
  std::ranges::sort(all.lines, {},
                    &QueryComm::members);  // freeing may synchronise, so all ranks use one order
  for (QueryComm& line : std::exchange(all.lines, {})) check(MPI_Comm_free(&line.comm));
}

}  // namespace haloport::transport
