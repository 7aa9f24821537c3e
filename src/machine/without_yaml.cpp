#include "core/text.hpp"
#include "machine/topology_yaml.hpp"

namespace haloport::topology {

void for_each_yaml_entry(const std::string& path, const std::string& /*name*/,
                         detail::FunctionRef<void(const std::vector<Word>&, int)> /*visit*/) {
  detail::fail(file_position(path),
               ": this Haloport was built without yaml-cpp; install that and build again, or give a file "
               "with the output of scontrol show topology");
}

}  // namespace haloport::topology
