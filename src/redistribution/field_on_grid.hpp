// How files, `gather` and `scatter` see a field on an index map or on blocks: as a copy on a plain grid.
#pragma once

#include "field/field_shape.hpp"

#include <haloport/redistribution.hpp>

#include <string>

namespace haloport::detail {

/// A field in host memory with the other's `whole_box`. All calls are collective over that field's ranks.
class FieldOnGrid {
 public:
  /// `shape` is that of `array`.
  FieldOnGrid(const ArrayRef& array, const FieldShape& shape, std::string call);

  /// Copies the array here. Points without a block become its `missing` value, or 0.
  void load() const { move(true); }
  /// Copies this to the array, apart from its ghosts.
  void store() const { move(false); }

  [[nodiscard]] ArrayRef cells() const { return array_ref(copy_, copy_.data()); }

 private:
  void move(bool loading) const;

  ArrayRef array_;
  const FieldShape* shape_;
  std::string call_;
  Elements elements_;
  AnyField copy_;
};

}  // namespace haloport::detail
