#include "field/block_points.hpp"

#include "core/text.hpp"
#include "field/rules.hpp"
#include "grid/blocks/images.hpp"

namespace haloport::detail {

LocalBox frame_of(const Block& block, const PerAxis<bool>& staggered) {
  LocalBox frame{LocalIndex::filled(block.box.axes(), 0), LocalIndex(block.box.extents())};
  for (int axis = 0; axis < frame.axes(); ++axis) frame.stop[axis] += staggered[axis] ? 1 : 0;
  return frame;
}

std::vector<BlockPart> block_points(const BlockGridState& grid, const FieldSpec& spec, SeamPoints seams) {
  PointFinder finder(Access::state(grid.domain), spec.owned_face);
  std::vector<BlockPart> parts;
  const std::size_t first = grid.first_of(grid.comm.rank());
  for (std::size_t number = first; number < grid.first_of(grid.comm.rank() + 1); ++number) {
    const Block& block = grid.index.blocks()[number];
    const Image own = image_in(block.tile, block.box.start, spec.staggered);
    finder.split(frame_of(block, spec.staggered), [&] {
      const std::optional<StoredPoint> holder = finder.holder(grid.index, own);
      if (!holder || holder->block != number || holder->image != own) return;
      if (seams == SeamPoints::on_each_side || finder.holders(grid.index, own).front().is_given)
        parts.push_back({number - first, finder.part()});
    });
  }
  return parts;
}

Box whole_array(const DomainState& domain, const FieldSpec& spec) {
  Box box = domain.tiles.size() > 1 ? Box{{0}, {domain.tiles.size()}} : Box{};
  for (int axis = 0; axis < domain.axes(); ++axis) {
    const bool skips_a_face = spec.staggered[axis] && domain.all_periodic[axis];
    const bool skips_the_first = skips_a_face && spec.owned_face == Side::high;
    box.start.push_back(skips_the_first ? 1 : 0);
    box.stop.push_back(domain.most_cells[axis] +
                       (spec.staggered[axis] && skips_a_face == skips_the_first ? 1 : 0));
  }
  return box;
}

std::string quantity_text(const FieldSpec& spec) {
  using Kind = Quantity::Kind;
  const auto [kind, axis] = spec.quantity;
  return concat(kind == Kind::scalar ? "a scalar"
                : kind == Kind::whole_vector
                    ? "a whole vector"
                    : concat(kind == Kind::vector ? "a vector" : "a length", " along axis ", axis),
                spec.missing ? concat(" that is ", number_text(*spec.missing), " where missing") : "");
}

std::vector<std::byte> missing_cell(const FieldShape& field, std::string_view call) {
  const double value = field.layout.spec.missing.value_or(0);
  return constant_cell(Wall::constant(value), field.element, field.layout.spec.components,
                       concat(call, ": missing is ", number_text(value)));
}

}  // namespace haloport::detail
