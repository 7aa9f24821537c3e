/// \file
#pragma once

#include <haloport/comm.hpp>
#include <haloport/per_axis.hpp>
#include <haloport/placement.hpp>
#include <haloport/ports.hpp>
#include <haloport/route.hpp>
#include <haloport/sites.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace haloport {

namespace detail {
struct ProcessGridState;
}

/// Options of a `ProcessGrid`.
struct ProcessGridSpec {
  /// Ranks along each axis. Entries of 0 are chosen, for a cube of cells.
  Index ranks{};
  /// Which axes wrap round. By default none does.
  PerAxis<bool> periodic{};
  /// Whether the ranks are placed on the machine. Then rank numbers and the chosen entries of `ranks` depend
  /// on it. Rank 0 stays rank 0, and `comm()` has the new order.
  bool reorder = false;
  /// Which axis runs fastest in the rank numbers.
  Order numbering = Order::row_major;
  /// The traffic that placing the ranks makes cheap.
  Traffic traffic = Traffic::halo;
  /// Whether the grid may have fewer ranks than the communicator. The others get an empty `ProcessGrid`.
  bool leave_out = false;
};

/// Ranks arranged on 1 to 8 axes. Copies are cheap.
class HALOPORT_API ProcessGrid {
 public:
  /// No grid, until one is assigned.
  ProcessGrid() = default;
  /// Collective.
  ProcessGrid(const Comm& comm, const ProcessGridSpec& spec);

  /// The grid in the machine's own shape, in which a rank's coordinates are its place: those of its node on a
  /// torus or mesh, or else the node's number, and then its position in the node. Ranks are renumbered to
  /// match. Every node must have equally many. Collective.
  [[nodiscard]] static ProcessGrid of_machine(const Comm& comm);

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

  /// The ranks whose coordinates differ from this rank's only on `axes`, in the order of the grid's
  /// numbering: `along({0, 1, 2}).sum(x)` is a sum for each slice of axis 3. Involves no other rank: such a
  /// line opens within its first collective call, which waits for its own members.
  [[nodiscard]] const Comm& along(const Index& axes) const;
  /// On two axes, the ranks of this rank's row, numbered by column. Involves no other rank.
  [[nodiscard]] const Comm& row() const;
  /// On two axes, the ranks of this rank's column, numbered by row. Involves no other rank.
  [[nodiscard]] const Comm& column() const;

  /// Moves a value or a range `distance` places up an axis: `out` at coordinate c becomes `in` of
  /// c - distance, and must be as long as that. Where that lies beyond a wall, `out` stays as it is and the
  /// result is false. Every rank calls it, and waits only for its two partners.
  template <Data In, WritableLike<In> Out>
  bool shift(int axis, std::int64_t distance, const In& in, Out&& out) const {
    return shift_items(axis, distance, detail::items(in), detail::items(out));
  }
  /// The same, in place.
  template <WritableData D>
  bool shift(int axis, std::int64_t distance, D&& data) const {
    return shift(axis, distance, data, data);
  }
  /// The same where the length that comes is not known: returns it all, and nothing from beyond a wall.
  template <Contiguous In>
  [[nodiscard]] std::vector<detail::ValueOf<const In>> shifted(int axis, std::int64_t distance,
                                                               const In& in) const {
    std::uint64_t count = 0;
    shift(axis, distance, static_cast<std::uint64_t>(std::ranges::size(in)), count);
    std::vector<detail::ValueOf<const In>> out(count);
    shift(axis, distance, in, out);
    return out;
  }

  /// The grid's shape, this rank's place, the route to each of its neighbours, and what `reorder` would save.
  /// Involves no other rank.
  [[nodiscard]] std::string describe() const;

  /// Whether this stands for a grid.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  bool shift_items(int axis, std::int64_t distance, const detail::ConstItems& in,
                   const detail::Items& out) const;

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
