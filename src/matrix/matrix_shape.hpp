// What every kind of matrix stands for, apart from its elements.
#pragma once

#include "comm/agreement.hpp"
#include "redistribution/distribution.hpp"

#include <haloport/matrix.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <string>

namespace haloport::detail {

struct CachedShift;

struct MatrixShape {
  /// Throws, naming `call`, on a spec that makes no sense.
  MatrixShape(const ProcessGrid& grid, const MatrixSpec& given, const ElementType& type,
              std::string_view call);

  [[nodiscard]] std::int64_t local(int axis) const { return present ? along(axis).count() : 0; }
  [[nodiscard]] const DistributedAxis& along(int axis) const { return axes[static_cast<std::size_t>(axis)]; }
  /// Rows and columns, with the ranks of `processes.comm()`.
  [[nodiscard]] Distribution distribution() const;
  /// Adds all that the ranks must agree on. `name` is the matrix's in messages.
  void agree(Agreement& agreement, const std::string& name) const;

  ProcessGrid processes;
  MatrixSpec spec;
  ElementType element;
  std::vector<DistributedAxis> axes;
  bool present = false;  ///< whether this rank stands in the process grid
  std::int64_t size = 0;
  std::uint64_t fingerprint = 0;  ///< equal for matrices that one plan can serve
  /// The last one-off shift along each axis, since a product rolls its operands by one distance many times.
  mutable std::array<std::shared_ptr<const CachedShift>, 2> shifts{};
};

}  // namespace haloport::detail
