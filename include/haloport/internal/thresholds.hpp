/// \file
/// For the command, which tunes them: the sizes of messages.
#pragma once

#include <haloport/config.hpp>

#include <array>
#include <cstdint>

namespace haloport::detail {

// The sizes in bytes by which plans cut their messages. All ranks have the same.
struct Thresholds {
  std::int64_t node_eager = HALOPORT_OPEN_MPI != 0 ? 4000 : 8192;
  std::int64_t network_eager = HALOPORT_OPEN_MPI != 0 ? 65000 : 32000;
  std::int64_t network_piece = std::int64_t{1} << 20;
  std::int64_t network_window = std::int64_t{2} << 20;
  std::int64_t buffers = std::int64_t{64} << 20;
};

struct ThresholdVariable {
  const char* name;
  std::int64_t Thresholds::*member;
};

inline constexpr std::array threshold_variables{
    ThresholdVariable{"HALOPORT_NODE_EAGER", &Thresholds::node_eager},
    ThresholdVariable{"HALOPORT_NETWORK_EAGER", &Thresholds::network_eager},
    ThresholdVariable{"HALOPORT_NETWORK_PIECE", &Thresholds::network_piece},
    ThresholdVariable{"HALOPORT_NETWORK_WINDOW", &Thresholds::network_window},
    ThresholdVariable{"HALOPORT_BUFFERS", &Thresholds::buffers}};

// Those of this process. Only `haloport bench` changes them, on all ranks and while it has no plan.
HALOPORT_API Thresholds& thresholds();

}  // namespace haloport::detail
