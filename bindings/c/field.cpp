#include "generated/specs.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

Wall wall_of(const haloport_wall& wall, const ElementType& element) {
  switch (wall.kind) {
    case HALOPORT_WALL_NONE: return Wall::none();
    case HALOPORT_WALL_EDGE: return Wall::edge();
    case HALOPORT_WALL_EVEN: return Wall::even();
    case HALOPORT_WALL_ODD: return Wall::odd();
    case HALOPORT_WALL_CARRIED: return Wall::carried();
    case HALOPORT_WALL_EVEN_ABOUT_CENTRE: return Wall::even(Wall::About::centre);
    case HALOPORT_WALL_ODD_ABOUT_CENTRE: return Wall::odd(Wall::About::centre);
    case HALOPORT_WALL_MIRROR:
    case HALOPORT_WALL_MIRROR_ABOUT_CENTRE: {
      const std::span signs = elements<const int>(wall.values, wall.count, "a wall's values");
      return Wall::mirror({signs.begin(), signs.end()},
                          wall.kind == HALOPORT_WALL_MIRROR ? Wall::About::face : Wall::About::centre);
    }
    case HALOPORT_WALL_CONSTANT: {
      if (wall.values == nullptr && wall.count > 0)
        throw BadArgument("a constant wall has null values; point them at the constant");
      const auto* const bytes = static_cast<const std::byte*>(wall.values);
      const std::size_t count = checked_count(wall.count, bytes, element.size, "a wall's values");
      return {
          .kind = Wall::Kind::constant, .element = element, .values = {bytes, bytes + count * element.size}};
    }
    case HALOPORT_WALL_CALLBACK: {
      if (wall.call == nullptr) refuse_null("a wall's call");
      const auto call = [wall](const AnyField& field, const LocalBox& box, int axis, Side side) {
        const haloport_box cells = c_box(box);
        wall.call(wall.context, field.data(), &cells, axis, static_cast<haloport_side>(side));
      };
      return {.kind = Wall::Kind::callback, .element = element, .call = call};
    }
    default: refuse_choice(wall.kind, "a wall's kind");
  }
}

}  // namespace

FieldSpec bindings::field_spec_of(const haloport_field_spec* spec, const ElementType& element, int axes) {
  const haloport_field_spec given = c_spec(spec);
  FieldSpec result = cxx_spec(spec, axes);
  result.ghosts = Ghosts::low_high(per_axis(given.ghosts_low, axes), per_axis(given.ghosts_high, axes));
  result.strides = unless_zero(result.strides);
  result.quantity = {CHOICE(given.quantity, Quantity::Kind::whole_vector)};
  if (given.quantity == HALOPORT_QUANTITY_VECTOR || given.quantity == HALOPORT_QUANTITY_LENGTH) {
    if (given.quantity_axis == -1)
      throw BadArgument("the field is a vector or a length; set quantity_axis to its axis");
    result.quantity.axis = given.quantity_axis;
  }
  if (given.has_missing != 0) result.missing = given.missing;
  for (int axis = 0; axis < axes; ++axis) {
    result.walls.low.rules.push_back(wall_of(given.walls[axis][HALOPORT_LOW], element));
    result.walls.high.rules.push_back(wall_of(given.walls[axis][HALOPORT_HIGH], element));
    result.factors.emplace_back(given.factors[axis][0], given.factors[axis][1]);
  }
  return result;
}

haloport_status haloport_field_storage_size(const haloport_grid* grid, const haloport_field_spec* spec,
                                            int64_t* count) {
  return guarded(__func__, [&] {
    const FieldSpec options = field_spec_of(spec, element_type<std::uint8_t>, GIVEN(grid).axes());
    GIVEN(count) = storage_size(*grid, options);
  });
}

haloport_status haloport_field_create(const haloport_grid* grid, haloport_type type, int64_t count,
                                      void* data, const haloport_field_spec* spec, haloport_field** field) {
  return created(__func__, field, [&] {
    const ElementType element = element_of(type);
    const FieldSpec options = field_spec_of(spec, element, GIVEN(grid).axes());
    return new haloport_field{
        {}, AnyField(*grid, element, data, checked_count(count, data, element.size, "data"), options)};
  });
}

haloport_status haloport_field_create_on_map(const haloport_index_map* map, haloport_type type, int64_t count,
                                             void* data, const haloport_field_spec* spec,
                                             haloport_field** field) {
  return created(__func__, field, [&] {
    const ElementType element = element_of(type);
    return new haloport_field{
        {},
        AnyField(GIVEN(map), element, data, checked_count(count, data, element.size, "data"),
                 field_spec_of(spec, element, 1))};
  });
}

haloport_status haloport_field_rebind(haloport_field* field, void* data) {
  return guarded(__func__, [&] {
    const std::optional<std::size_t> step = GIVEN(field).block_step;
    if (!step) return field->rebind(data);
    if (field->moved_blocks.empty())
      field->moved_blocks.assign(field->blocks().begin(), field->blocks().end());
    for (auto* next = static_cast<std::byte*>(data); AnyField & block : field->moved_blocks)
      block.rebind(std::exchange(next, next + *step));
    field->rebind_blocks(field->moved_blocks);
  });
}

haloport_status haloport_field_data(const haloport_field* field, void** data) {
  return guarded(__func__, [&] {
    if (GIVEN(field).block_grid())
      throw BadArgument("the field has an array for each block; ask haloport_field_block");
    GIVEN(data) = field->data();
  });
}

haloport_status haloport_field_origin(const haloport_field* field, void** origin) {
  return guarded(__func__, [&] {
    with_type(GIVEN(field).element(), [&]<class T>(T /*zero*/) { GIVEN(origin) = field->as<T>().origin(); });
  });
}

haloport_status haloport_field_strides(const haloport_field* field, int64_t* strides) {
  return guarded(__func__, [&] {
    for (int axis = 0; axis < GIVEN(field).axes(); ++axis) (&GIVEN(strides))[axis] = field->stride(axis);
  });
}

haloport_status haloport_field_local_in(const haloport_field* field, const haloport_box* cells,
                                        haloport_box* box) {
  return guarded(__func__,
                 [&] { GIVEN(box) = c_box(GIVEN(field).local(cxx_box<LocalIndex>(GIVEN(cells)))); });
}

haloport_status haloport_field_exact_sum_along(const haloport_field* field, int axis_count, const int* axes,
                                               int64_t count, void* sums, haloport_order order) {
  return guarded(__func__, [&] {
    const Index summed = elements<const int>(axes, axis_count, "axes");
    const bool column_major = CHOICE(order, Order::column_major) == Order::column_major;
    with_summable_type(GIVEN(field).element(), [&]<class T>(T /*zero*/) {
      const std::span room = elements<T>(sums, count, "sums");
      const std::vector<T> found = exact_sum(typed<T>(*field), summed);
      if (found.size() != room.size())
        throw BadArgument("there are " + std::to_string(found.size()) +
                          " sums, one for each cell of the other axes, but room for " +
                          std::to_string(count));
      Box kept{Index::filled(field->axes(), 0), field->domain().extents()};
      for (const int axis : std::span(axes, static_cast<std::size_t>(axis_count))) kept.stop[axis] = 1;
      for (std::size_t next = 0; const Index& cell : kept) {
        std::int64_t place = 0;
        for (int axis = cell.size(); axis-- > 0;) place = place * kept.stop[axis] + cell[axis];
        room[column_major ? static_cast<std::size_t>(place) : next] = found[next];
        ++next;
      }
    });
  });
}
