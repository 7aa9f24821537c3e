// An executor's edges: one for each peer, large enough for all of its plans.
#pragma once

#include "exchange/pieces.hpp"
#include "exchange/plan_memory.hpp"
#include "transport/group.hpp"

#include <cstddef>
#include <map>
#include <memory>
#include <string>

namespace haloport::detail {

/// A piece is sent a little longer than it is: its length modulo this says which operation it belongs to.
inline constexpr std::size_t mark_unit = 8;

/// The lanes that some plans need to each peer, for either route.
struct EdgeSizes {
  struct ByRoute {
    Capacities shared;
    Capacities mpi;

    [[nodiscard]] const Capacities& on(Route route) const { return route == Route::mpi ? mpi : shared; }
  };

  void add(const ExchangePlan& plan);
  /// For a plan with the same peers that may never run. Where it would need much more memory, it is left to
  /// stream over one lane.
  void add_if_cheap(const ExchangePlan& plan);

  /// For plans that are not known yet, and send that peer at most `bytes`.
  void add_up_to(int peer, std::int64_t bytes);

  const transport::Group* group = nullptr;  ///< without one, all peers are on this node
  std::map<int, ByRoute> peers{};
};

class EdgeCache {
 public:
  struct Entry {
    std::unique_ptr<transport::Edge> edge;
    Capacities lanes;
    Link link;
  };

  /// Opens the edges that are missing or too small. Collective, right after an agreement.
  void open(transport::Group& group, const EdgeSizes& sizes, const PlanMemory& memory,
            const std::string& call);

  [[nodiscard]] const Entry& to(int rank) const { return edges_.at(rank); }
  /// Changes whenever an edge is opened. Plans that were compiled before that must not run again.
  [[nodiscard]] std::size_t version() const noexcept { return version_; }

 private:
  std::map<int, Entry> edges_;
  std::size_t version_ = 0;
};

}  // namespace haloport::detail
