// Gives every rank of a communicator the distribution of an array that only some of them may hold.
#pragma once

#include "redistribution/distribution.hpp"

#include <haloport/redistribution.hpp>

#include <optional>
#include <string>

namespace haloport::detail {

struct FieldShape;

/// An array as one rank knows it. The distribution's ranks are those of `comm`.
struct LocalDescription {
  Comm comm;
  Distribution distribution;  ///< its last axis is the components
  /// Null for a matrix. For a field that is not on a `Grid`, the distribution has only this rank's entries or
  /// its first block, as if they were all.
  const FieldShape* field = nullptr;
};

/// The array's distribution, with the ranks of `comm` and the same nesting everywhere. `mine` is empty on a
/// rank without the array. `role` is "source" or "target". Throws on all ranks or on none. Collective.
Distribution agree_on_distribution(const Comm& comm, const std::optional<LocalDescription>& mine,
                                   const std::string& call, std::string_view role);

}  // namespace haloport::detail
