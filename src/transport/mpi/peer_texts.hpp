// Short texts between ranks. Nothing blocks, and a text is copied before MPI sees it.
#pragma once

#include "transport/group.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace haloport::transport {

/// Texts arrive in order within a topic, and are never received under another.
struct Topic {
  std::uint64_t subgroup = 0;  ///< the `Subgroup::id` of the ranks that talk, or 0 for the whole group
  int number = 0;              ///< from 0
};

/// Sends `text`, cut to 95 bytes.
void post_text(Group& group, int peer, Topic topic, std::string_view text);
/// The oldest text that has come from `peer`.
std::optional<std::string> take_text(Group& group, int peer, Topic topic);

}  // namespace haloport::transport
