#include "diagnosis/profile.hpp"

#include "core/settings.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <iomanip>
#include <set>
#include <span>
#include <sstream>
#include <vector>

namespace haloport::diagnosis {

namespace {

constexpr std::size_t most_plans_shown = 20;
// Marks a one-line record as a remark. No plan's name starts like this.
constexpr std::string_view remark_prefix = "remark ";

struct AllCounters {
  std::mutex mutex;
  std::map<std::string, ProfileCounters> by_plan;
  std::set<std::string> remarks;
};

// Never destroyed, since MPI may end during exit.
AllCounters& all_counters() {
  static auto* const once = new AllCounters;
  return *once;
}

std::stringstream plain_stream(const std::string& text = {}) {
  std::stringstream stream(text);
  stream.imbue(std::locale::classic());
  return stream;
}

struct Seconds {
  double sum = 0;
  double most = 0;

  void add(double seconds) {
    sum += seconds;
    most = std::max(most, seconds);
  }
};

// One plan over all ranks.
struct PlanProfile {
  std::string name;
  int ranks = 0;
  std::int64_t calls = 0;
  std::array<std::int64_t, 3> bytes{};
  Seconds packing;
  Seconds waiting;
  // The time that others waited for a rank, minus its own waits. A rank that only passes a delay on scores 0.
  std::map<int, double> blame;

  void add(int rank, const Totals& totals) {
    ++ranks;
    calls = std::max(calls, totals.calls);
    std::ranges::transform(bytes, totals.bytes, bytes.begin(), std::plus());
    double waited = 0;
    for (const auto& [peer, seconds] : totals.waited_for) {
      waited += seconds;
      blame[peer] += seconds;
      blame[rank] -= seconds;
    }
    waiting.add(waited);
    packing.add(std::max(totals.seconds - waited, 0.0));
  }
};

std::vector<PlanProfile> read_records(const std::string& records, std::set<std::string>& remarks) {
  std::map<std::string, PlanProfile> by_name;
  std::stringstream in = plain_stream(records);
  for (std::string name; std::getline(in >> std::ws, name);) {
    if (name.starts_with(remark_prefix)) {
      if (remarks.size() < most_plans_shown) remarks.insert(name.substr(remark_prefix.size()));
      continue;
    }
    int rank = 0;
    int peers = 0;
    Totals totals;
    in >> rank >> totals.calls >> totals.bytes[0] >> totals.bytes[1] >> totals.bytes[2] >> totals.seconds >>
        peers;
    for (int peer = 0; peers > 0 && in >> peer; --peers) in >> totals.waited_for[peer];
    by_name[name].name = name;
    by_name[name].add(rank, totals);
  }
  std::vector<PlanProfile> plans;
  plans.reserve(by_name.size());
  for (auto& entry : by_name) plans.push_back(std::move(entry.second));
  std::ranges::stable_sort(plans, std::greater(),
                           [](const PlanProfile& plan) { return plan.packing.sum + plan.waiting.sum; });
  return plans;
}

void write_plan(std::ostream& out, const PlanProfile& plan) {
  out << "\n  " << plan.name << ": " << detail::counted(plan.calls, "call") << " on "
      << detail::counted(plan.ranks, "rank");
  for (const Route route : {Route::shared_memory, Route::mpi}) {
    if (const std::int64_t bytes = plan.bytes[static_cast<std::size_t>(route)]; bytes > 0)
      out << ", " << bytes << " bytes through " << to_string(route);
  }
  out << "\n    packing " << plan.packing.sum / plan.ranks << " s (" << plan.packing.most << "), waiting "
      << plan.waiting.sum / plan.ranks << " s (" << plan.waiting.most << ")";
  const auto slowest =
      std::ranges::max_element(plan.blame, {}, [](const auto& entry) { return entry.second; });
  if (slowest != plan.blame.end()) out << ", most for rank " << slowest->first;
}

}  // namespace

ProfileCounters* ProfileCounters::of(const std::string& plan) {
  if (!detail::settings().profile) return nullptr;
  const std::lock_guard lock(all_counters().mutex);
  return &all_counters().by_plan[plan];
}

void ProfileCounters::add_call() {
  const std::lock_guard lock(mutex_);
  ++totals_.calls;
}

void ProfileCounters::add_bytes(Route route, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  totals_.bytes[static_cast<std::size_t>(route)] += static_cast<std::int64_t>(bytes);
}

void ProfileCounters::add_time(double seconds, int awaited) {
  const std::lock_guard lock(mutex_);
  (awaited == no_rank ? totals_.seconds : totals_.waited_for[awaited]) += seconds;
}

Totals ProfileCounters::totals() {
  const std::lock_guard lock(mutex_);
  return totals_;
}

void add_remark(const std::string& line) {
  const std::lock_guard lock(all_counters().mutex);
  all_counters().remarks.insert(line);
}

// Users' text is quoted, so no name holds a line break.
std::string profile_record(int rank, const std::string& plan, const Totals& totals) {
  std::stringstream out = plain_stream();
  out << std::setprecision(12) << plan << '\n' << rank << ' ' << totals.calls;
  for (const std::int64_t bytes : totals.bytes) out << ' ' << bytes;
  out << ' ' << totals.seconds << ' ' << totals.waited_for.size();
  for (const auto& [peer, seconds] : totals.waited_for) out << ' ' << peer << ' ' << seconds;
  return out.str() + '\n';
}

std::string own_profile_records(int rank) {
  const std::lock_guard lock(all_counters().mutex);
  std::string records;
  for (auto& [plan, counters] : all_counters().by_plan)
    records += profile_record(rank, plan, counters.totals());
  for (const std::string& line : all_counters().remarks) records += detail::concat(remark_prefix, line, "\n");
  return records;
}

std::string profile_table(const std::string& records) {
  std::set<std::string> remarks;
  const std::vector<PlanProfile> plans = read_records(records, remarks);
  std::stringstream out = plain_stream();
  out << std::fixed << "profile: bytes are those of all ranks; seconds are a rank's mean (and the most)";
  for (const PlanProfile& plan : std::span(plans).first(std::min(plans.size(), most_plans_shown)))
    write_plan(out, plan);
  if (plans.size() > most_plans_shown)
    out << "\n  and " << plans.size() - most_plans_shown << " that took less time";
  for (const std::string& line : remarks) out << "\n  " << line;
  return out.str();
}

}  // namespace haloport::diagnosis
