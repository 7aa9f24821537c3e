// `haloport check`: what the links' results and the ranks' cores say about a job's machine.
#include "commands.hpp"
#include "cores.hpp"
#include "json.hpp"
#include "links.hpp"
#include "output.hpp"

#include <haloport/session.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

namespace haloport::cli {

namespace {

constexpr std::size_t most_findings_of_a_kind = 10;

using HostName = std::array<char, 256>;

struct SharedCores {
  std::string host;
  std::vector<int> ranks;
  std::set<int> cores;
};

struct Findings {
  std::vector<HostName> hosts;  // by rank
  std::vector<LinkResult> links;
  std::vector<SharedCores> crowds;
};

// Ranks share if more of them are confined to some cores than there are: to one set, or to all that a host's
// use.
std::vector<SharedCores> find_crowds(const std::vector<HostName>& hosts, const Gathered<int>& cores) {
  std::map<std::string, std::map<std::set<int>, std::vector<int>>> by_host;
  for (std::size_t rank = 0; rank < hosts.size(); ++rank) {
    const std::set<int> own(cores.values.begin() + cores.offsets[rank],
                            cores.values.begin() + cores.offsets[rank + 1]);
    if (!own.empty()) by_host[hosts[rank].data()][own].push_back(static_cast<int>(rank));
  }
  std::vector<SharedCores> crowds;
  for (const auto& [host, by_cores] : by_host) {
    const std::size_t before = crowds.size();
    SharedCores all{host, {}, {}};
    for (const auto& [set, ranks] : by_cores) {
      if (ranks.size() > set.size()) crowds.push_back({host, ranks, set});
      all.ranks.insert(all.ranks.end(), ranks.begin(), ranks.end());
      all.cores.insert(set.begin(), set.end());
    }
    if (crowds.size() == before && all.ranks.size() > all.cores.size()) crowds.push_back(all);
  }
  return crowds;
}

std::string kind_of(const LinkResult& link) {
  return fmt::format("{}{}", to_string(link.route),
                     link.route != Route::mpi ? ""
                     : link.on_node           ? " on a node"
                                              : " between nodes");
}

// The links of one kind, which should be alike.
struct Kind {
  std::vector<double> latencies;
  std::vector<double> bandwidths;

  [[nodiscard]] double latency() const { return latencies[(latencies.size() - 1) / 2]; }
  [[nodiscard]] double bandwidth() const { return bandwidths[bandwidths.size() / 2]; }
  // Latencies between the cores of a node differ severalfold by design, but by less than a microsecond.
  [[nodiscard]] bool is_slow(const LinkResult& link) const {
    return link.latency > 3 * latency() + 1e-6 || link.bandwidth < bandwidth() / 4;
  }
};

std::map<std::string, Kind> kinds_of(const std::vector<LinkResult>& links) {
  std::map<std::string, Kind> kinds;
  for (const LinkResult& link : links) {
    kinds[kind_of(link)].latencies.push_back(link.latency);
    kinds[kind_of(link)].bandwidths.push_back(link.bandwidth);
  }
  for (auto& entry : kinds) {
    std::ranges::sort(entry.second.latencies);
    std::ranges::sort(entry.second.bandwidths);
  }
  return kinds;
}

std::string section(std::string_view title, const std::vector<std::string>& lines) {
  std::string text = fmt::format("{}: {}\n", title, lines.empty() ? "none" : std::to_string(lines.size()));
  for (std::size_t i = 0; i < std::min(lines.size(), most_findings_of_a_kind); ++i)
    text += "  " + lines[i] + "\n";
  return lines.size() > most_findings_of_a_kind ? text + "  and more; --json lists all\n" : text;
}

std::string findings_as_text(const Findings& found) {
  const std::map<std::string, Kind> kinds = kinds_of(found.links);
  std::string text = fmt::format("{:<20}{:>7}  {:>28}  {:>28}\n", "route", "links",
                                 "latency, us: median (worst)", "GB/s: median (worst)");
  for (const auto& [name, kind] : kinds) {
    text +=
        fmt::format("{:<20}{:>7}  {:>28}  {:>28}\n", name, kind.latencies.size(),
                    fmt::format("{:.2f} ({:.2f})", kind.latency() * 1e6, kind.latencies.back() * 1e6),
                    fmt::format("{:.3f} ({:.3f})", kind.bandwidth() / 1e9, kind.bandwidths.front() / 1e9));
  }
  std::vector<std::string> wrong;
  std::vector<std::string> slow;
  std::vector<std::string> fallen;
  for (const LinkResult& link : found.links) {
    const auto host = [&](int rank) { return found.hosts[static_cast<std::size_t>(rank)].data(); };
    const std::string ends =
        fmt::format("rank {} on {} to rank {} on {}", link.from, host(link.from), link.to, host(link.to));
    if (!link.right) wrong.push_back(fmt::format("{} ({})", ends, kind_of(link)));
    if (kinds.at(kind_of(link)).is_slow(link))
      slow.push_back(
          fmt::format("{}: {:.2f} us, {:.3f} GB/s", ends, link.latency * 1e6, link.bandwidth / 1e9));
    if (link.fallback[0] != 0) fallen.push_back(fmt::format("{}: {}", ends, link.fallback.data()));
  }
  std::vector<std::string> crowded;
  crowded.reserve(found.crowds.size());
  for (const SharedCores& crowd : found.crowds) {
    crowded.push_back(fmt::format("on {}, ranks {} run on core{} {}", crowd.host, fmt::join(crowd.ranks, " "),
                                  crowd.cores.size() > 1 ? "s" : "", fmt::join(crowd.cores, " ")));
  }
  return text + "\n" + section("Links with wrong data", wrong) + section("Slow links", slow) +
         section("Links on a node that fell back to MPI", fallen) +
         section("Sets of ranks that share cores", crowded);
}

Json findings_as_json(const Findings& found) {
  const std::map<std::string, Kind> kinds = kinds_of(found.links);
  Json json{{"ranks", found.hosts.size()},
            {"hosts", Json::array()},
            {"links", Json::array()},
            {"shared_cores", Json::array()}};
  for (const HostName& host : found.hosts) json["hosts"].push_back(host.data());
  for (const LinkResult& link : found.links) {
    json["links"].push_back({{"from", link.from},
                             {"to", link.to},
                             {"route", to_string(link.route)},
                             {"on_node", link.on_node},
                             {"right", link.right},
                             {"latency_seconds", link.latency},
                             {"bytes_per_second", link.bandwidth},
                             {"slow", kinds.at(kind_of(link)).is_slow(link)},
                             {"fallback", link.fallback.data()}});
  }
  for (const SharedCores& crowd : found.crowds)
    json["shared_cores"].push_back({{"host", crowd.host}, {"ranks", crowd.ranks}, {"cores", crowd.cores}});
  return json;
}

}  // namespace

int run_check(const CheckOptions& options) {
  const Session session;
  const Comm world = session.world();
  HostName host{};
  gethostname(host.data(), host.size() - 1);
  Findings found{.hosts = world.gather(std::span(&host, 1)).values, .links = try_links(world), .crowds = {}};
  found.crowds = find_crowds(found.hosts, world.gather(own_cores()));
  if (world.rank() > 0) return 0;
  print(options.json ? json_text(findings_as_json(found)) : findings_as_text(found));
  return std::ranges::all_of(found.links, &LinkResult::right) ? 0 : 1;
}

}  // namespace haloport::cli
