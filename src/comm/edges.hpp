// Opening edges as part of a collective call.
#pragma once

#include "transport/group.hpp"

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace haloport::detail {

/// The edges, in the order of the requests, of which one may be to this rank itself. Throws on all ranks or
/// on none, and says once if an edge on a node had to use MPI. Collective.
std::vector<std::unique_ptr<transport::Edge>> open_edges(transport::Group& group,
                                                         std::span<const transport::EdgeRequest> requests,
                                                         const std::string& call);

}  // namespace haloport::detail
