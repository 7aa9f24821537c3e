#include "comm/comm_state.hpp"
#include "field/field_shape.hpp"
#include "redistribution/agree_on_distribution.hpp"

namespace haloport::detail {

namespace {

LocalDescription describe_field(const void* pointer) {
  const auto& shape = *static_cast<const FieldShape*>(pointer);
  const Layout& layout = (shape.blocks.shapes.empty() ? shape : *shape.blocks.shapes.front()).layout;
  const auto size = static_cast<std::int64_t>(shape.element.size);
  LocalDescription field{
      shape.comm(), {.element = shape.element, .origin = shape.grid ? layout.origin * size : 0}, &shape};
  Distribution& distribution = field.distribution;
  for (int axis = 0; axis <= layout.axes(); ++axis) {
    const bool is_cut = axis < layout.axes() && shape.grid;
    distribution.axes.push_back(
        {.indices = is_cut ? AxisDistribution(shape.points->along(axis).list())
                    : axis < layout.axes()
                        ? AxisDistribution(std::vector<std::int64_t>{0, layout.extent(axis)})
                        : AxisDistribution(layout.spec.components),
         .first = is_cut ? shape.first_point[axis] : 0,
         .stride = layout.stride(axis) * size});
    distribution.nesting.push_back(static_cast<std::size_t>(layout.nesting[static_cast<std::size_t>(axis)]));
  }
  distribution.present = array_count(shape) > 0;
  if (shape.grid) assign_slots(distribution, *shape.points->map, field.comm.rank());
  return field;
}

}  // namespace

ArrayRef array_ref(const FieldBase& field, const void* data) {
  const FieldShape* const shape = Access::pointer(field).get();
  if (shape == nullptr) return {};
  ArrayRef array{shape, describe_field, shape->fingerprint, data, field.residence()};
  if (!shape->blocks.grid) return array;
  array.blocks = static_cast<const AnyField*>(data);
  array.block_count = array_count(*shape);
  array.data = data != nullptr && array.block_count > 0 ? array.blocks->data() : nullptr;
  return array;
}

}  // namespace haloport::detail
