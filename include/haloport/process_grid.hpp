#pragma once

#include <haloport/comm.hpp>
#include <haloport/per_axis.hpp>
#include <haloport/ports.hpp>
#include <haloport/route.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace haloport {

namespace detail {
struct ProcessGridState;
}

/// Options of a `ProcessGrid`.
struct ProcessGridSpec {
  /// Ranks along each axis. Entries of 0 are chosen, as equal as can be.
  Index ranks{};
  /// Which axes wrap round. By default none does.
  PerAxis<bool> periodic{};
  /// Whether the ranks may be renumbered. Rank 0 stays rank 0, and `comm()` has the new order.
  bool reorder = true;
};

/// Ranks arranged on 1 to 8 axes, numbered with the last axis fastest. Copies are cheap.
class HALOPORT_API ProcessGrid {
 public:
  /// No grid, until one is assigned.
  ProcessGrid() = default;
  /// Collective.
  ProcessGrid(const Comm& comm, const ProcessGridSpec& spec);

  /// The communicator to which every rank number here refers.
  [[nodiscard]] const Comm& comm() const;
  /// The number of axes.
  [[nodiscard]] int axes() const;
  /// Ranks along each axis.
  [[nodiscard]] Index ranks() const;
  /// Which axes wrap round.
  [[nodiscard]] PerAxis<bool> periodic() const;

  /// This rank's coordinates.
  [[nodiscard]] Index coords() const;
  /// A rank's coordinates: an empty list for one that gave `Grid::from_owned` an empty box.
  [[nodiscard]] Index coords(int rank) const;
  /// The rank at `coords`, wrapped on periodic axes; `no_rank` beyond a wall.
  [[nodiscard]] int rank_at(const Index& coords) const;
  /// The rank `step` places from this one along an axis; `no_rank` beyond a wall.
  [[nodiscard]] int neighbour(int axis, std::int64_t step) const;

  /// Whether this stands for a grid.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  friend struct detail::Access;
  static constexpr const char* type_name = "ProcessGrid";
  std::shared_ptr<const detail::ProcessGridState> state_;
};

namespace detail {
HALOPORT_API std::vector<Wire> torus_wires(const ProcessGrid& processes);
}

/// Port `2 * axis` leads to the low neighbour and `2 * axis + 1` to the high one. Every axis wraps round,
/// periodic or not. Collective.
template <Element T>
[[nodiscard]] Ports<T> torus(const ProcessGrid& processes, std::int64_t capacity) {
  return {processes.comm(), capacity, detail::torus_wires(processes)};
}

}  // namespace haloport
