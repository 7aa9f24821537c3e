// What a Comm stands for.
#pragma once

#include "core/access.hpp"
#include "transport/group.hpp"

#include <haloport/comm.hpp>

#include <memory>

namespace haloport::detail {

struct CommState {
  std::unique_ptr<transport::Group> group;
};

/// Reads the settings and finds the ranks' nodes. Collective.
Comm make_comm(std::unique_ptr<transport::Group> group);

inline transport::Group& group_of(const Comm& comm) { return *Access::state(comm).group; }

}  // namespace haloport::detail
