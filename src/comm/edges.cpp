#include "comm/edges.hpp"

#include "comm/agreement.hpp"
#include "transport/fallback.hpp"

namespace haloport::detail {

std::vector<std::unique_ptr<transport::Edge>> open_edges(transport::Group& group,
                                                         std::span<const transport::EdgeRequest> requests,
                                                         const std::string& call) {
  transport::Connections connections;
  bool connected = false;
  Agreement agreement(group, call);
  agreement.attempt([&] {
    try {
      connections = group.connect(requests, transport::Meeting::whole_group, [&] {
        return transport::Wait{call, &group, no_rank, "to connect"};
      });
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
