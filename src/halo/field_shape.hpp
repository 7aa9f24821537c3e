// What every kind of field stands for, apart from its elements.
#pragma once

#include "halo/layout.hpp"

#include <haloport/element_type.hpp>
#include <haloport/grid.hpp>

#include <cstdint>

namespace haloport::detail {

struct FieldShape {
  Grid grid;
  ElementType element;
  Layout layout;
  std::uint64_t fingerprint = 0;  ///< equal for fields that one plan can serve
};

}  // namespace haloport::detail
