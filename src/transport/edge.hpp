// One end of a connection between two ranks, whatever its route.
#pragma once

#include <haloport/route.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace haloport::transport {

/// The buffers of an edge, the same at both ends. A lane is a port of its own: a large transfer uses
/// several, so that one end unpacks a piece while the other packs the next.
struct Lanes {
  std::vector<std::size_t> capacities;  ///< in bytes
  std::size_t alignment = 1;
  /// For an MPI that can reach other memory than the host's: where the buffers come from.
  std::function<std::shared_ptr<std::byte>(std::size_t)> allocate{};
};

/// The most that `Lanes::alignment` can be: a mapping is aligned no better.
inline constexpr std::size_t max_alignment = 4096;

/// On each lane, `send` and `take` alternate. Both ends send on the lanes in the same order. Nothing here
/// waits, and nothing is checked.
class Edge {
 public:
  /// Never waits, even with messages in flight.
  virtual ~Edge() = default;

  [[nodiscard]] virtual Route route() const noexcept = 0;
  /// How its buffers reach a GPU, for descriptions. Empty if they are the host's.
  [[nodiscard]] virtual std::string medium() const { return {}; }

  /// The buffer to fill. It is this end's until `send`.
  [[nodiscard]] virtual std::byte* buffer(std::size_t lane) const noexcept = 0;
  /// A hint that this many lanes, from the first on, are about to be sent in order.
  virtual void expect(std::size_t /*lanes*/) {}
  /// Gives the buffer away.
  virtual void send(std::size_t lane, std::size_t bytes) = 0;
  /// Only an edge through MPI has this. It is `send` from any bytes, and the peer's piece goes to `in` unless
  /// that is empty. Both are lent until the lane has `arrived`, and `expect` must not have covered the lane.
  virtual void send_in_place(std::size_t /*lane*/, std::span<const std::byte> /*out*/,
                             std::span<std::byte> /*in*/) {}
  /// After `send`: whether the peer's buffer can be taken.
  [[nodiscard]] virtual bool arrived(std::size_t lane) = 0;
  /// After `arrived`: what the peer sent. It lies in the buffer to fill next, unless it came in place.
  virtual std::span<std::byte> take(std::size_t lane) noexcept = 0;
};

}  // namespace haloport::transport
