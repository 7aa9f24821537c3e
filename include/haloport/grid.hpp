/// \file
#pragma once

#include <haloport/box.hpp>
#include <haloport/comm.hpp>
#include <haloport/per_axis.hpp>
#include <haloport/process_grid.hpp>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <ranges>
#include <string>
#include <vector>

namespace haloport {

namespace detail {
struct GridState;
}

/// Where each axis is cut: a list per axis of every rank's first cell and then the cell count, so
/// `{{0, 10, 64}, {}}` cuts axis 0 in two at cell 10. An axis with an empty list is cut evenly.
class Cuts {
 public:
  /// Every axis is cut evenly.
  Cuts() = default;

  /// From braces.
  Cuts(std::initializer_list<std::initializer_list<detail::Integer>> lists) { add(lists); }

  /// From a range of ranges of any integer type.
  template <std::ranges::input_range R>
  requires detail::IntegerRange<std::ranges::range_value_t<R>> Cuts(const R& lists) { add(lists); }

  /// The lists, one per axis.
  [[nodiscard]] const std::vector<std::vector<std::int64_t>>& lists() const noexcept { return lists_; }

 private:
  template <class R>
  void add(const R& lists) {
    for (const auto& list : lists) {
      lists_.emplace_back();
      for (const detail::Integer cut : list) lists_.back().push_back(cut.value);
    }
  }

  std::vector<std::vector<std::int64_t>> lists_;
};

/// Options of a `Grid`.
struct GridSpec {
  /// Cells along each axis.
  Index cells{};
  /// Ranks along each axis. Entries of 0 (the default) are chosen for the cells.
  Index ranks{};
  /// Which axes wrap round. By default none does.
  PerAxis<bool> periodic{};
  /// The caller's own cuts. By default, of N cells on P ranks the first N mod P ranks get one more.
  Cuts cuts{};
  /// Whether the ranks are placed on the machine. Then rank numbers and the chosen entries of `ranks` depend
  /// on it. Rank 0 stays rank 0, and `comm()` has the new order.
  bool reorder = false;
  /// Which axis runs fastest in the rank numbers.
  Order numbering = Order::row_major;
  /// The traffic that placing the ranks makes cheap.
  Traffic traffic = Traffic::halo;
  /// Whether chosen entries of `ranks` must divide `cells`.
  bool divide = false;
  /// Whether the grid may have fewer ranks than the communicator. The others get an empty `Grid`.
  bool leave_out = false;
};

/// A box of cells on 1 to 8 axes, divided among the ranks of a process grid. Copies are cheap.
class HALOPORT_API Grid {
 public:
  /// No grid, until one is assigned.
  Grid() = default;
  /// Collective.
  Grid(const Comm& comm, const GridSpec& spec);
  /// Keeps the ranks, their order and the periodicity of `processes`. Collective.
  Grid(const ProcessGrid& processes, const GridSpec& spec);

  /// The grid of a code that has its own decomposition, from each rank's box, in any rank order. Ranks keep
  /// their numbers. Refuses gaps, overlaps and cuts that do not run through the whole grid. Collective.
  [[nodiscard]] static Grid from_owned(const Comm& comm, const Box& owned,
                                       const PerAxis<bool>& periodic = {});

  /// The ranks and their arrangement.
  [[nodiscard]] const ProcessGrid& processes() const;
  /// The communicator to which every rank number here refers.
  [[nodiscard]] const Comm& comm() const { return processes().comm(); }
  /// The number of axes.
  [[nodiscard]] int axes() const { return processes().axes(); }
  /// Ranks along each axis.
  [[nodiscard]] Index ranks() const { return processes().ranks(); }
  /// Which axes wrap round.
  [[nodiscard]] PerAxis<bool> periodic() const { return processes().periodic(); }
  /// This rank's coordinates in the process grid.
  [[nodiscard]] Index coords() const { return processes().coords(); }
  /// The rank `step` places from this one along an axis; `no_rank` beyond a wall.
  [[nodiscard]] int neighbour(int axis, std::int64_t step) const { return processes().neighbour(axis, step); }

  /// Cells along each axis.
  [[nodiscard]] Index cells() const;
  /// The number of cells in the whole grid.
  [[nodiscard]] std::int64_t volume() const;
  /// Every rank's first cell along an axis, and then the cell count.
  [[nodiscard]] std::vector<std::int64_t> cuts(int axis) const;
  /// This rank's cells.
  [[nodiscard]] Box owned() const;
  /// A rank's cells.
  [[nodiscard]] Box owned(int rank) const;
  /// The rank that owns a cell, wrapped on periodic axes; `no_rank` beyond a wall.
  [[nodiscard]] int owner(const Index& cell) const;

  /// This rank's cells in local indices.
  [[nodiscard]] LocalBox local() const { return to_local(owned()); }
  /// From global indices to this rank's local ones. Nothing is wrapped.
  [[nodiscard]] LocalIndex to_local(const Index& cell) const;
  [[nodiscard]] LocalBox to_local(const Box& box) const;
  /// From this rank's local indices to global ones. Nothing is wrapped.
  [[nodiscard]] Index to_global(const LocalIndex& cell) const;
  [[nodiscard]] Box to_global(const LocalBox& box) const;

  /// Who owns what, the route to each of this rank's neighbours, and what `reorder` would save. Involves no
  /// other rank.
  [[nodiscard]] std::string describe() const;

  /// Whether this stands for a grid.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  friend struct detail::Access;
  static constexpr const char* type_name = "Grid";
  std::shared_ptr<const detail::GridState> state_;
};

}  // namespace haloport
