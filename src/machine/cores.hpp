// The packages and NUMA domains of a node. Implemented with hwloc, or by a stub without it.
#pragma once

#include "machine/model.hpp"

#include <optional>
#include <string>

namespace haloport::topology {

/// The domain of each core that this process may use, in hwloc's logical order.
std::vector<NumaDomain> cores_of_this_host();

/// The same for the node that an XML file of hwloc describes.
std::vector<NumaDomain> cores_in_xml(const std::string& path);

/// The most hardware threads per core in that file, or on this host if `path` is empty; 1 if unknown.
int most_threads_in_a_core(const std::string& path);

/// The domain that this process is bound within; nothing if it is unbound, or spans several.
std::optional<NumaDomain> domain_of_this_process();

}  // namespace haloport::topology
