// Slurm's topology.yaml. The build picks the reader, or a refusal if yaml-cpp is missing.
#pragma once

#include "machine/lines.hpp"

namespace haloport::topology {

/// Visits each switch or block of one topology as the words of a line of topology.conf, with its line in the
/// file. A flat topology is one switch with the key `flat`. Without a name it takes the cluster's default, or
/// the only one.
void for_each_yaml_entry(const std::string& path, const std::string& name,
                         detail::FunctionRef<void(const std::vector<Word>&, int)> visit);

}  // namespace haloport::topology
