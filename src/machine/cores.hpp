// What is inside a node. The build takes these from hwloc, or from a file that knows nothing.
#pragma once

#include "machine/model.hpp"

#include <optional>
#include <string>

namespace haloport::topology {

/// The domain of each core that this process may use, in hwloc's logical order.
std::vector<Domain> cores_of_this_host();

/// The same for the node that an XML file of hwloc describes.
std::vector<Domain> cores_in_xml(const std::string& path);

/// The most hardware threads in a core of that node, or of this host if `path` is empty; 1 if it is not
/// known.
int most_threads_in_a_core(const std::string& path);

/// The domain that this process is bound within; nothing if it is unbound, or spans several.
std::optional<Domain> domain_of_this_process();

}  // namespace haloport::topology
