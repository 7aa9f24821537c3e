// Edges whose buffers a GPU can reach. Each stands on an edge of host memory.
#pragma once

#include "exchange/plan_memory.hpp"
#include "transport/edge.hpp"

#include <memory>
#include <span>
#include <string>

namespace haloport::detail {

/// Changes a request so that its edge will suit `adapt_to_device`. Both ends come to the same lanes.
void prepare_for_device(transport::EdgeRequest& request, const PlanMemory& memory, int rank);

/// Replaces the edges that were opened for the prepared requests. The sender must wait for its GPU before it
/// sends. Waits for the peers, whose calls return even if this one throws.
void adapt_to_device(std::span<std::unique_ptr<transport::Edge>> edges,
                     std::span<const transport::EdgeRequest> requests, const PlanMemory& memory,
                     const transport::Group& group, const std::string& call);

}  // namespace haloport::detail
