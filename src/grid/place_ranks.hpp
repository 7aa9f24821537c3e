// From a communicator to a process grid whose ranks are placed on the machine.
#pragma once

#include "comm/agreement.hpp"

#include <haloport/process_grid.hpp>

#include <string_view>

namespace haloport::detail {

/// What `GridSpec` and `ProcessGridSpec` ask of placement, with one entry per axis.
struct PlacementRequest {
  PlacementSpec spec;
  bool reorder = false;

  /// From the members that the two specs share.
  template <class Spec>
  static PlacementRequest of(const Spec& given, const Index& ranks, const PerAxis<bool>& periodic) {
    return {{.ranks = ranks,
             .periodic = periodic,
             .traffic = given.traffic,
             .bytes = Index::filled(ranks.size(), 1),
             .numbering = given.numbering,
             .leave_out = given.leave_out},
            given.reorder};
  }
};

/// Settles `agreement`, which already holds the rest of the spec, and places the ranks. A rank that is left
/// out gets an empty process grid. Collective.
ProcessGrid place_ranks(const Comm& comm, const PlacementRequest& request, Agreement& agreement,
                        std::string_view call, std::string_view remedy);

}  // namespace haloport::detail
