#include "comm/edges.hpp"

#include "comm/agreement.hpp"

#include <atomic>

namespace haloport::detail {

std::vector<std::unique_ptr<transport::Edge>> open_edges(transport::Group& group,
                                                         std::span<const transport::EdgeRequest> requests,
                                                         const std::string& call) {
  static std::atomic<bool> fallback_said = false;

  transport::Connections connections;
  bool connected = false;
  Agreement agreement(group, call);
  agreement.attempt([&] {
    try {
      connections = group.connect(requests, [&] { return concat(call, " waits for its peers to connect"); });
    } catch (const Error& error) {
      fail(call, ": ", error.cause());
    }
    connected = true;
  });

  // Usually nobody has anything to report, and one reduction shows it.
  const bool news = !connections.fallback.empty() && !fallback_said;
  const int first = agreement.first_rank_with(news || !connected);
  if (first < group.size()) {
    agreement.settle();
    fallback_said = true;
    if (first == group.rank()) {
      say(concat(
          call, ": rank ", first, " cannot share memory with a rank on its node (", connections.fallback,
          "), so such edges use MPI, which is slower; HALOPORT_TRANSPORT=mpi chooses that without a word"));
    }
  }
  return std::move(connections.edges);
}

}  // namespace haloport::detail
