// A machine as a spec such as "cluster:10x48+6x64" or "torus:8x8x16/4" describes it.
#pragma once

#include <haloport/per_axis.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace haloport::placement {

class Machine {
 public:
  /// Throws unless `spec` is understood. `source` says in the message where the spec came from.
  static Machine parse(std::string_view spec, std::string_view source);

  /// The most ranks that it holds.
  [[nodiscard]] std::int64_t slots() const;

  /// The node of a rank, when ranks fill the nodes in order.
  [[nodiscard]] int node_of(int rank) const;

 private:
  struct EqualNodes {
    std::int64_t nodes = 0;
    std::int64_t slots = 0;
  };
  std::vector<EqualNodes> runs_;
};

}  // namespace haloport::placement
