// The ghosts beyond a corner at which three tiles meet.
#include "core/text.hpp"
#include "field/block_points.hpp"
#include "field/staggering.hpp"
#include "grid/blocks/images.hpp"

#include <haloport/block_field.hpp>

#include <cstring>

namespace haloport::detail {

namespace {

// A quarter turn about the corner. `outward` is -1 or 1 along both axes, and `corner` a node.
void fill_corner(const AnyField& block, const LocalBox& ghosts, const std::array<std::int64_t, 2>& corner,
                 const std::array<int, 2>& outward, int sweep) {
  const Layout& layout = Access::state(block).layout;
  const std::size_t size = block.element().size;
  const HostStorage on_host(block, block.data());
  const auto address = [&](const LocalIndex& cell, std::int64_t component) {
    return on_host.as<std::byte>() + (layout.offset_of(cell) + component * layout.stride(layout.axes())) *
                                         static_cast<std::int64_t>(size);
  };
  const LocalBox stored = block.with_ghosts();
  for (const LocalIndex& ghost : ghosts) {
    LocalIndex source = ghost;
    for (const int axis : {0, 1}) {
      const auto [along, across] =
          std::pair(static_cast<std::size_t>(axis), static_cast<std::size_t>(1 - axis));
      const std::int64_t depth =
          outward[across] * (2 * (ghost[1 - axis] - corner[across]) + 1);  // in half cells
      source[axis] = corner[along] + ((axis == sweep ? 1 : -1) * outward[along] * depth - 1) / 2;
    }
    if (!stored.contains(source))
      fail(
          "fill_corners: a block at a corner lacks the ghosts to copy; make them equally wide along both "
          "axes, and no wider than the blocks");
    for (std::int64_t component = 0; component < layout.spec.components; ++component)
      std::memcpy(address(ghost, component), address(source, component), size);
  }
  on_host.commit();
}

}  // namespace

void fill_cube_corners(const FieldBase& field, void* data, int axis) {
  const FieldSpec& spec = field.spec();
  if (!field.block_grid() || field.axes() < 2 || is_staggered(spec) || spec.quantity != Quantity::scalar())
    fail("fill_corners: give a scalar at the cells' centres, on a BlockGrid of two axes or more");
  if (axis != 0 && axis != 1)
    fail("fill_corners: the sweep is along axis ", axis, "; give one of the first two");
  const DomainState& domain = Access::state(field.block_grid().domain());
  for (const AnyField* view = static_cast<const AnyField*>(data);
       const Block& block : field.block_grid().blocks()) {
    for (const std::array<int, 2> outward : {std::array{-1, -1}, {-1, 1}, {1, -1}, {1, 1}}) {
      LocalBox ghosts = view->with_ghosts();
      std::array<std::int64_t, 2> corner{};
      Index diagonal = block.box.start;
      for (const int each : {0, 1}) {
        const bool low = outward[static_cast<std::size_t>(each)] < 0;
        diagonal[each] = low ? -1 : domain.tile(block.tile).cells[each];
        (low ? ghosts.stop : ghosts.start)[each] = corner[static_cast<std::size_t>(each)] =
            diagonal[each] + (low ? 1 : 0) - block.box.start[each];
      }
      if (ghosts.empty()) continue;
      PointFinder finder(domain, Side::low);
      finder.split({LocalIndex::filled(field.axes(), 0), LocalIndex::filled(field.axes(), 1)}, [&] {
        Image cell = image_in(block.tile, diagonal, false);
        if (finder.enter(cell) == PointFinder::Arrival::nowhere)
          fill_corner(*view, ghosts, corner, outward, axis);
      });
    }
    ++view;
  }
}

}  // namespace haloport::detail
