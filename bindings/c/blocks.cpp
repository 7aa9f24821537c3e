#include "generated/specs.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

haloport_block c_block(const Block& block) { return {block.tile, c_box(block.box)}; }

Block cxx_block(const haloport_block& block) { return {block.tile, cxx_box<Index>(block.box)}; }

BlockGridSpec block_grid_spec_of(const haloport_block_grid_spec* spec, const Domain& domain) {
  const haloport_block_grid_spec given = c_spec(spec);
  BlockGridSpec result{.block = per_axis(given.block, domain.axes())};
  while (!result.block.empty() && result.block[result.block.size() - 1] == 0)
    result.block = std::span(given.block, static_cast<std::size_t>(result.block.size() - 1));
  if (given.sea != nullptr || given.sea_count != 0)
    result.needed = near_sea(domain, elements<const unsigned char>(given.sea, given.sea_count, "sea"),
                             given.rim, CHOICE(given.sea_order, Order::column_major));
  if (given.needed != nullptr) {
    result.needed = [given, wet = result.needed](const Block& block) {
      const haloport_block asked = c_block(block);
      return (!wet || wet(block)) && given.needed(given.context, &asked) != 0;
    };
  }
  if (given.weight != nullptr) {
    result.weight = [given](const Block& block) {
      const haloport_block asked = c_block(block);
      return given.weight(given.context, &asked);
    };
  }
  return result;
}

}  // namespace

const AnyField& bindings::block_of(const AnyField& field, int block) {
  if (!field.block_grid()) throw BadArgument("the field does not live on blocks; give no number of a block");
  if (block < 0 || block >= std::ssize(field.blocks()))
    throw BadArgument("there is no block " + std::to_string(block) + "; this rank has " +
                      std::to_string(field.blocks().size()) + ", counted from 0");
  return field.blocks()[static_cast<std::size_t>(block)];
}

haloport_status haloport_domain_create(int axes, int tile_count, const int64_t* cells, int contact_count,
                                       const haloport_contact* contacts, haloport_domain** domain) {
  return created(__func__, domain, [&] {
    std::vector<Index> tiles(checked_count(tile_count, cells, 1, "cells"));
    for (Index& tile : tiles) tile = take_elements(cells, checked_axes(axes), "cells");
    std::vector<Contact> joined;
    for (const haloport_contact& each : elements<const haloport_contact>(contacts, contact_count, "contacts"))
      joined.push_back({each.tile, cxx_box<Index>(each.face), each.other_tile, per_axis(each.axes, axes),
                        per_axis(each.signs, axes), per_axis(each.shift, axes)});
    return new haloport_domain{Domain(tiles, joined)};
  });
}

haloport_status haloport_domain_box(int axes, const int64_t* cells, const int* periodic,
                                    haloport_domain** domain) {
  return created(__func__, domain, [&] {
    return new haloport_domain{
        Domain::box(per_axis(cells, axes, "cells"),
                    periodic != nullptr ? PerAxis<bool>(per_axis(periodic, axes)) : PerAxis<bool>())};
  });
}

haloport_status haloport_domain_tripolar(int axes, const int64_t* cells, haloport_pivot pivot,
                                         haloport_domain** domain) {
  return created(__func__, domain, [&] {
    return new haloport_domain{Domain::tripolar(per_axis(cells, axes, "cells"), CHOICE(pivot, Pivot::u))};
  });
}

haloport_status haloport_domain_cubed_sphere(int axes, const int64_t* cells, haloport_domain** domain) {
  return created(__func__, domain,
                 [&] { return new haloport_domain{Domain::cubed_sphere(per_axis(cells, axes, "cells"))}; });
}

haloport_status haloport_block_grid_create(const haloport_comm* comm, const haloport_domain* domain,
                                           const haloport_block_grid_spec* spec, haloport_block_grid** grid) {
  return created(__func__, grid, [&] {
    return new haloport_block_grid{
        BlockGrid(GIVEN(comm), GIVEN(domain), block_grid_spec_of(spec, GIVEN(domain)))};
  });
}

haloport_status haloport_block_grid_from_owned(const haloport_comm* comm, const haloport_domain* domain,
                                               int count, const haloport_block* blocks,
                                               haloport_block_grid** grid) {
  return created(__func__, grid, [&] {
    std::vector<Block> owned;
    std::ranges::transform(elements<const haloport_block>(blocks, count, "blocks"), std::back_inserter(owned),
                           cxx_block);
    return new haloport_block_grid{BlockGrid::from_owned(GIVEN(comm), GIVEN(domain), owned)};
  });
}

haloport_status haloport_block_grid_blocks(const haloport_block_grid* grid, int rank, int capacity,
                                           haloport_block* blocks, int* count) {
  return guarded(__func__, [&] {
    const std::span room = elements<haloport_block>(blocks, capacity, "blocks");
    const std::span all = GIVEN(grid).blocks(rank);
    GIVEN(count) = static_cast<int>(all.size());
    std::ranges::transform(all.first(std::min(all.size(), room.size())), room.begin(), c_block);
  });
}

haloport_status haloport_block_storage_size(const haloport_block* block, const haloport_field_spec* spec,
                                            int64_t* count) {
  return guarded(__func__, [&] {
    const Block given = cxx_block(GIVEN(block));
    GIVEN(count) = storage_size(given, field_spec_of(spec, element_type<std::uint8_t>, given.box.axes()));
  });
}

haloport_status haloport_field_create_on_blocks(const haloport_block_grid* grid, haloport_type type,
                                                int count, const int64_t* counts, void* const* arrays,
                                                const haloport_field_spec* spec, haloport_field** field) {
  return created(__func__, field, [&] {
    const ElementType element = element_of(type);
    const std::span sizes = elements<const std::int64_t>(counts, count, "counts");
    std::vector<detail::BlockStorage> blocks;
    for (void* const data : elements<void* const>(arrays, count, "arrays"))
      blocks.push_back({data, checked_count(sizes[blocks.size()], data, element.size, "an array")});
    return new haloport_field{
        {}, AnyField(GIVEN(grid), element, blocks, field_spec_of(spec, element, GIVEN(grid).axes()))};
  });
}

haloport_status haloport_field_block(const haloport_field* field, int block, haloport_field** view) {
  return created(__func__, view, [&] { return new haloport_field{{}, block_of(GIVEN(field), block)}; });
}

haloport_status haloport_field_fill_corners(haloport_field* field, int axis) {
  return guarded(__func__, [&] { fill_corners(GIVEN(field), axis); });
}
