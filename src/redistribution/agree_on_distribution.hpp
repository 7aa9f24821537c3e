// How the ranks of two arrays, perhaps on different communicators, come to one view of both.
#pragma once

#include "redistribution/distribution.hpp"

#include <haloport/redistribution.hpp>

#include <optional>
#include <string>

namespace haloport::detail {

/// An array as one rank knows it. The spread's ranks are those of `comm`.
struct LocalDescription {
  Comm comm;
  Distribution distribution;  ///< its last axis is the components
};

/// Every rank's view of `mine`, which a rank that is left out lacks: with the ranks of `comm`, and with one
/// nesting for all. `role` is "source" or "target". Throws on all ranks or on none. Collective.
Distribution agree_on_distribution(const Comm& comm, const std::optional<LocalDescription>& mine,
                                   const std::string& call, std::string_view role);

}  // namespace haloport::detail
