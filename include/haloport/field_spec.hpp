/// \file
#pragma once

#include <haloport/grid.hpp>
#include <haloport/index_map.hpp>
#include <haloport/memory.hpp>
#include <haloport/per_axis.hpp>
#include <haloport/walls.hpp>

#include <complex>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

namespace haloport {

/// Ghost widths for each axis and side.
struct Ghosts {
  /// No ghosts.
  Ghosts() = default;
  /// One width everywhere: `.ghosts = 2`.
  template <std::integral U>
  Ghosts(U width) : low(width), high(width) {}
  /// A width per axis, from braces: `.ghosts = {2, 2, 0}`.
  Ghosts(std::initializer_list<detail::Integer> widths) : low(widths), high(widths) {}
  /// A width per axis, from an `Index` or a range of any integer type.
  template <detail::IntegerRange R>
  Ghosts(const R& widths) : low(widths), high(low) {}

  /// Different widths on the two sides.
  [[nodiscard]] static Ghosts low_high(const Index& low, const Index& high) {
    Ghosts ghosts;
    ghosts.low = low;
    ghosts.high = high;
    return ghosts;
  }

  friend bool operator==(const Ghosts&, const Ghosts&) = default;

  Index low;
  Index high;
};

/// A factor for each axis.
struct Factors : std::vector<std::complex<double>> {
  /// All 1.
  Factors() = default;
  /// One for every axis: `.factors = -1`.
  template <std::convertible_to<std::complex<double>> T>
  Factors(T factor) : vector(1, factor), bare(true) {}
  /// One for each axis: `.factors = {1, 1, -1}`.
  Factors(std::initializer_list<std::complex<double>> list) : vector(list) {}
  Factors(std::vector<std::complex<double>> list) : vector(std::move(list)) {}

  bool bare = false;
};

/// Where the components of a cell lie in memory.
enum class ComponentOrder {
  innermost,  ///< side by side
  outermost,  ///< in one whole array each
  middle,     ///< just inside the slowest axis: the levels k of an array (i, k, j)
};

/// What a field's values are. That decides what becomes of them across a contact that turns the axes.
struct Quantity {
  enum class Kind { scalar, vector, length, whole_vector };

  /// They stay as they are.
  [[nodiscard]] static constexpr Quantity scalar() { return {}; }
  /// One component of a vector. It changes its sign where the axis is reversed, and places with the component
  /// along another axis where the two are swapped.
  [[nodiscard]] static constexpr Quantity vector(int axis) { return {Kind::vector, axis}; }
  /// A length along an axis, such as dx. It changes places likewise, but keeps its sign.
  [[nodiscard]] static constexpr Quantity length(int axis) { return {Kind::length, axis}; }
  /// A vector whose component c lies along axis c.
  [[nodiscard]] static constexpr Quantity whole_vector() { return {Kind::whole_vector}; }

  friend bool operator==(const Quantity&, const Quantity&) = default;

  Kind kind = Kind::scalar;
  int axis = 0;
};

/// How a field is stored, and what lies beyond the ends of its axes.
struct FieldSpec {
  Ghosts ghosts{};
  /// Elements in each cell.
  std::int64_t components = 1;
  Order order = Order::row_major;
  ComponentOrder component_order = ComponentOrder::innermost;
  /// Elements from one cell to the next along each axis, for padded storage. They replace `order`, and may
  /// differ between ranks.
  Index strides{};
  /// Elements from one component to the next. 0 derives it from `component_order`.
  std::int64_t component_stride = 0;
  /// The axes along which values lie between cells: one for faces, all for nodes. Index i then stands for the
  /// low face of cell i, and a rank stores both faces of each of its cells.
  PerAxis<bool> staggered{};
  /// Which face of a cell belongs to the cell's owner. So does a face on a wall.
  Side owned_face = Side::low;
  /// What an exchange writes beyond each wall. By default nothing.
  Walls walls{};
  /// For each axis, f in u(i + cells) = f u(i): -1 is antiperiodic, and a phase is a twist. By default all 1.
  Factors factors{};
  /// Where a `Field` allocates. A view finds out by itself, and with this also checks it.
  Memory memory = Memory::automatic;
  /// What the values are. It matters only on a `BlockGrid`.
  Quantity quantity{};
  /// What the field gets from where there is no block, in an exchange or a redistribution. By default
  /// nothing.
  std::optional<double> missing{};
};

/// The elements that a field needs on this rank: the product over the axes of low ghosts + owned cells +
/// high ghosts (+ 1 if staggered), times the components. With strides, the fewest that reach the last
/// element.
[[nodiscard]] HALOPORT_API std::int64_t storage_size(const Grid& grid, const FieldSpec& spec);
/// The same for a field on an index map: its entries times the components.
[[nodiscard]] HALOPORT_API std::int64_t storage_size(const IndexMap& map, const FieldSpec& spec);

}  // namespace haloport
