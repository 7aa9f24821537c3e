#include "comm/edges.hpp"

#include "comm/agreement.hpp"
#include "transport/fallback.hpp"
#include "transport/memory_edge.hpp"

#include <algorithm>

namespace haloport::detail {

std::vector<std::unique_ptr<transport::Edge>> open_edges(transport::Group& group,
                                                         std::span<const transport::EdgeRequest> requests,
                                                         const std::string& call) {
  transport::Connections connections;
  bool connected = false;
  Agreement agreement(group, call);
  agreement.attempt([&] {
    try {
      std::vector<transport::EdgeRequest> to_others(requests.begin(), requests.end());
      const auto own = std::ranges::find(requests, group.rank(), &transport::EdgeRequest::peer);
      if (own != requests.end()) to_others.erase(to_others.begin() + (own - requests.begin()));
      connections = group.connect(to_others, transport::Meeting::whole_group, [&] {
        return transport::Wait{call, &group, no_rank, "to connect"};
      });
      if (own != requests.end()) {
        connections.edges.insert(connections.edges.begin() + (own - requests.begin()),
                                 transport::loop_edge(own->shared));
      }
    } catch (const Error& error) {
      fail(call, ": ", error.cause());
    }
    connected = true;
  });

  // Usually nobody has anything to report, and one reduction shows it.
  const bool news = !connections.fallback.empty() && !transport::fallback_is_known();
  const int first = agreement.first_rank_with(news || !connected);
  if (first < group.size()) {
    agreement.settle();
    transport::report_fallback(first == group.rank(), concat(call, ": rank ", first), connections.fallback);
  }
  return std::move(connections.edges);
}

}  // namespace haloport::detail
