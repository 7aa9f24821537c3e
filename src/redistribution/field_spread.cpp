// A field as a spread.
#include "comm/comm_state.hpp"
#include "halo/field_shape.hpp"
#include "redistribution/meeting.hpp"

namespace haloport::detail {

namespace {

Described describe_field(const void* pointer) {
  const auto& shape = *static_cast<const FieldShape*>(pointer);
  const Layout& layout = shape.layout;
  const auto size = static_cast<std::int64_t>(shape.element.size);
  Described field{shape.grid.comm(), {.element = shape.element, .origin = layout.origin * size}};
  Spread& spread = field.spread;
  for (int axis = 0; axis <= layout.axes(); ++axis) {
    spread.axes.push_back({.dealing = axis < layout.axes() ? Dealing(shape.points->along(axis).list())
                                                           : Dealing(layout.spec.components),
                           .first = axis < layout.axes() ? shape.first_point[axis] : 0,
                           .stride = layout.stride(axis) * size});
    spread.nesting.push_back(static_cast<std::size_t>(layout.nesting[static_cast<std::size_t>(axis)]));
  }
  seat(spread, *shape.points->map, field.comm.rank());
  return field;
}

}  // namespace

ArrayRef array_ref(const FieldBase& field, const void* data) {
  const FieldShape* const shape = Access::pointer(field).get();
  return shape != nullptr ? ArrayRef{shape, describe_field, shape->fingerprint, data} : ArrayRef{};
}

}  // namespace haloport::detail
