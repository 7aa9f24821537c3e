#include "diagnosis/report.hpp"

#include "core/text.hpp"

#include <algorithm>
#include <map>
#include <sstream>
#include <vector>

namespace haloport::diagnosis {

using detail::concat;
using detail::counted;

namespace {

constexpr std::size_t lines_at_each_end = 5;
constexpr std::size_t most_other_calls = 5;
constexpr int most_ranges = 8;

using WaitInfos = std::vector<const WaitInfo*>;

// A long chain loses its middle: the start is the reporting rank, and the end is the cause.
std::string chain_text(const WaitInfos& chain) {
  std::string text;
  for (std::size_t i = 0; i < chain.size(); ++i) {
    if (i == lines_at_each_end && chain.size() > 2 * lines_at_each_end + 1) {
      text +=
          concat("\n  ... ", chain.size() - 2 * lines_at_each_end, " ranks, each waiting for the next ...");
      i = chain.size() - lines_at_each_end;
    }
    text += concat("\n", chain[i]->line());
  }
  return text;
}

// Calls with few ranks in them come first, since those ranks are the likeliest cause.
std::string others_text(const std::map<int, const WaitInfo*>& rest) {
  std::map<std::pair<std::string_view, bool>, WaitInfos> by_call;
  for (const auto& [rank, info] : rest) by_call[{info->call, info->peer == no_rank}].push_back(info);
  std::vector<WaitInfos> kinds;
  kinds.reserve(by_call.size());
  for (auto& entry : by_call) kinds.push_back(std::move(entry.second));
  std::ranges::stable_sort(kinds, {}, &WaitInfos::size);

  std::string text = kinds.empty() ? "" : "\n  Also waiting:";
  std::int64_t left = std::ssize(rest);
  for (const WaitInfos& kind : std::span(kinds).first(std::min(kinds.size(), most_other_calls))) {
    text += concat("\n", kind.front()->line());
    if (kind.size() > 1)
      text += concat(", and ", counted(std::ssize(kind) - 1, "more rank"), " in this call");
    left -= std::ssize(kind);
  }
  return left > 0 ? concat(text, "\n  and ", counted(left, "rank"), " in other calls") : text;
}

std::string ranges_text(std::span<const int> ranks) {
  std::string text = ranks.size() > 1 ? "ranks " : "rank ";
  for (int ranges = 0; !ranks.empty(); ++ranges) {
    if (ranges == most_ranges) return concat(text, " and ", ranks.size(), " more");
    std::size_t length = 1;
    while (length < ranks.size() && ranks[length] == ranks[length - 1] + 1) ++length;
    text += concat(ranges > 0 ? ", " : "", ranks[0], length > 1 ? concat("-", ranks[length - 1]) : "");
    ranks = ranks.subspan(length);
  }
  return text;
}

}  // namespace

std::string WaitInfo::line() const { return concat("  rank ", rank, " on ", host, ": ", text); }

std::string headline(double seconds, bool ends_job) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << "a wait has lasted " << seconds
       << (ends_job ? " s (HALOPORT_TIMEOUT), so the job ends" : " s (HALOPORT_WARN_AFTER), and goes on")
       << ". Ranks are those of the whole job.";
  return text.str();
}

std::string report(const WaitInfo& own, std::span<const WaitInfo> others, std::span<const int> silent) {
  std::map<int, const WaitInfo*> rest;
  for (const WaitInfo& info : others) rest.emplace(info.rank, &info);
  WaitInfos chain{&own};
  while (rest.contains(chain.back()->peer)) chain.push_back(rest.extract(chain.back()->peer).mapped());

  std::string text = chain_text(chain);
  const auto again = std::ranges::find(chain, chain.back()->peer, &WaitInfo::rank);
  if (again != chain.end()) {
    text += concat("\n  That is a cycle of ", counted(chain.end() - again, "rank"), ", from rank ",
                   (*again)->rank, " on: make their calls in one order.");
  }
  text += others_text(rest);
  if (!silent.empty()) {
    text +=
        concat("\n  No answer from ", ranges_text(silent), ": computing, inside an MPI call, or stopped.");
  }
  return text;
}

}  // namespace haloport::diagnosis
