// One field in a plan: its map along each axis, and the transfers that their runs make.
#pragma once

#include "field/layout.hpp"
#include "halo/cartesian/axis_map.hpp"
#include "pack/transfer.hpp"

#include <array>
#include <vector>

namespace haloport::detail {

struct PlannedField {
  Layout layout;
  ElementType element;
  Nesting wire{};  ///< the order of its cells in a buffer: the same on every rank
};

/// A value for each axis, of any type.
template <class T>
struct ByAxis : std::array<T, max_axes> {
  T& operator()(int axis) { return (*this)[static_cast<std::size_t>(axis)]; }
  const T& operator()(int axis) const { return (*this)[static_cast<std::size_t>(axis)]; }
};

/// The points that lie in given runs along every axis.
using RunBox = ByAxis<AxisRuns>;

/// All boxes that take one entry of each axis's list, and in which some point moves.
std::vector<RunBox> boxes_from(const ByAxis<std::vector<AxisRuns>>& run_lists, int axes, Stencil stencil);

class FieldMap {
 public:
  FieldMap(const Decomposition& grid, const PlannedField& field, std::size_t number, const HaloSpec& halo,
           bool carry);

  [[nodiscard]] const AxisMap& along(int axis) const { return axes_[static_cast<std::size_t>(axis)]; }
  [[nodiscard]] const PlannedField& field() const { return *field_; }
  [[nodiscard]] std::size_t number() const { return number_; }
  /// The components that travel.
  [[nodiscard]] const std::vector<Interval>& components() const { return components_; }

  /// Adds the box's chosen components and parity, with its loops nested in this order.
  void add_transfers(const RunBox& box, const Nesting& nesting, std::vector<Transfer>& transfers) const;

  /// Some components of a box, of both parities and without factors.
  [[nodiscard]] Transfer transfer(const RunBox& box, const Interval& components,
                                  const Nesting& nesting) const;

 private:
  void add_parity(RunBox box, int axis, std::int64_t sum, const Nesting& nesting,
                  std::vector<Transfer>& transfers) const;
  void add_components(const RunBox& box, const Nesting& nesting, std::vector<Transfer>& transfers) const;

  const PlannedField* field_;
  std::size_t number_;
  Parity parity_;
  std::vector<Interval> components_;
  std::vector<AxisMap> axes_;
};

/// Whether multiplying by the factors one axis after another gives the bits of their product.
bool factors_commute(const FieldSpec& spec);

}  // namespace haloport::detail
