// A field on an index map in the order of its ids, which is how files, `gather` and `scatter` see it.
#pragma once

#include "field/field_shape.hpp"

#include <haloport/redistribution.hpp>

#include <string>

namespace haloport::detail {

/// A field in host memory on a grid of one axis, whose cell k stands for the k-th least id of a map. All
/// calls are collective over that map's ranks.
class FieldInIdOrder {
 public:
  /// `array` is a field on an index map, and `shape` is its shape.
  FieldInIdOrder(const ArrayRef& array, const FieldShape& shape, std::string call);

  /// Copies the array's owned entries here.
  void load() const { move(true); }
  /// Copies this to the array's entries, apart from the ghosts.
  void store() const { move(false); }

  [[nodiscard]] ArrayRef cells() const { return array_ref(sorted_, sorted_.data()); }

 private:
  void move(bool loading) const;

  ArrayRef array_;
  const FieldShape* shape_;
  std::string call_;
  Elements elements_;
  AnyField sorted_;
};

}  // namespace haloport::detail
