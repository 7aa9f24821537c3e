// Making fields on blocks.
#include "core/checks.hpp"
#include "core/memory.hpp"
#include "device/context.hpp"
#include "device/memory.hpp"
#include "field/block_points.hpp"
#include "field/rules.hpp"
#include "field/staggering.hpp"

#include <haloport/block_field.hpp>

#include <cstring>
#include <map>

namespace haloport {

using namespace detail;

namespace {

constexpr std::string_view of_blocks = "BlockField";

// The layout of one cell, which has the spec with its lists spelled out.
Layout common_layout(const DomainState& domain, const FieldSpec& spec) {
  FieldSpec dense = spec;
  dense.strides = {};
  dense.component_stride = 0;
  Layout layout(Index::filled(domain.axes(), 1), dense, of_blocks);
  layout.spec.strides = spec.strides;
  layout.spec.component_stride = spec.component_stride;
  spell_out_rules(layout.spec, domain.without_walls);
  if (std::ranges::any_of(spec.factors, [](std::complex<double> factor) { return factor != 1.0; }))
    fail(of_blocks, ": factors is for fields on a Grid; leave it out");
  for (const Walls::OneSide* side : {&spec.walls.low, &spec.walls.high}) {
    for (const Wall& wall : side->rules) {
      if (wall.kind != Wall::Kind::callback && wall.kind != Wall::Kind::carried) continue;
      fail(of_blocks,
           ": a wall with a callback or carried values is for fields on a Grid; give it Wall::none(), and "
           "fill those ghosts after the exchange");
    }
  }
  check_axis(spec.quantity.axis, domain.axes(), concat(of_blocks, ": quantity"));
  if (std::max(std::ranges::max(layout.spec.ghosts.low), std::ranges::max(layout.spec.ghosts.high)) >=
      1 << 28)
    fail(of_blocks, ": the ghosts are 2^28 or more wide; give fewer");
  return layout;
}

// For each block: its cells, or the faces that they own, grown to hold all that it has in its tile.
std::vector<LocalBox> local_boxes(const BlockGrid& grid, const FieldSpec& spec) {
  std::vector<LocalBox> boxes;
  for (const Block& block : grid.blocks()) {
    LocalBox& box = boxes.emplace_back(frame_of(block, spec.staggered));
    for (int axis = 0; axis < box.axes(); ++axis) {
      if (spec.staggered[axis]) spec.owned_face == Side::low ? --box.stop[axis] : ++box.start[axis];
    }
  }
  if (!is_staggered(spec)) return boxes;
  for (const auto& [block, points] : block_points(Access::state(grid), spec, SeamPoints::on_each_side)) {
    for (int axis = 0; axis < points.axes(); ++axis) {
      boxes[block].start[axis] = std::min(boxes[block].start[axis], points.start[axis]);
      boxes[block].stop[axis] = std::max(boxes[block].stop[axis], points.stop[axis]);
    }
  }
  return boxes;
}

// A field's views of its blocks live as long as any copy of it.
struct ShapeWithViews {
  std::shared_ptr<const FieldShape> shape;
  std::vector<AnyField> views;
};

}  // namespace

std::int64_t storage_size(const Block& block, const FieldSpec& spec) {
  return Layout(block.box.extents(), spec, "storage_size").size;
}

AnyField::AnyField(const BlockGrid& grid, const ElementType& element, std::span<const BlockStorage> blocks,
                   const FieldSpec& spec) {
  if (blocks.size() != grid.blocks().size()) {
    fail(of_blocks, ": given ", counted(std::ssize(blocks), "array"), ", but rank ", grid.comm().rank(),
         " has ", counted(std::ssize(grid.blocks()), "block"), "; give one for each");
  }
  FieldShape shape{{}, {}, element, common_layout(Access::state(grid.domain()), spec), {}, {}, 0, {}, {grid}};
  if (spec.missing) missing_cell(shape, of_blocks);
  FieldSpec of_one = shape.layout.spec;
  const std::vector<LocalBox> locals = local_boxes(grid, of_one);
  const auto kept = std::make_shared<ShapeWithViews>();
  kept->views.reserve(blocks.size());
  std::map<std::vector<std::int64_t>, std::shared_ptr<const FieldShape>> known;
  shape.layout.size = 0;
  for (std::size_t number = 0; number < blocks.size(); ++number) {
    const BlockStorage& array = blocks[number];
    const Index cells = grid.blocks()[number].box.extents();
    std::vector<std::int64_t> key{array.component_stride};
    for (const Index& list : {cells, Index(locals[number].start), Index(locals[number].stop), array.strides})
      key.insert(key.end(), list.begin(), list.end());
    const auto take_block = [&] {
      std::shared_ptr<const FieldShape>& one = known[key];
      of_one.strides = array.strides.empty() ? spec.strides : array.strides;
      of_one.component_stride = array.strides.empty() ? spec.component_stride : array.component_stride;
      if (!one)
        one = finished_shape({{}, {}, element, Layout(cells, of_one, "FieldView"), locals[number], {}});
      shape.blocks.shapes.push_back(one);
      shape.layout.size += one->layout.size;
      kept->views.push_back(AnyField(one, array.data));
      kept->views.back().check_storage(array.data, array.elements);
      if (kept->views.back().residence_ != kept->views.front().residence_)
        fail("it lies in another kind of memory than block 0; keep all blocks together");
    };
    naming_errors(concat(of_blocks, ": block ", number), take_block);
  }
  shape.blocks.owned = block_points(Access::state(grid), shape.layout.spec, SeamPoints::once);
  kept->shape = finished_shape(std::move(shape));
  state_ = {kept, kept->shape.get()};
  if (!blocks.empty()) residence_ = kept->views.front().residence_;
  data_ = kept->views.data();
}

AnyField detail::allocate_blocks(const BlockGrid& grid, const ElementType& element, const FieldSpec& spec,
                                 Elements& elements, const AnyField* original) {
  const std::size_t alignment = std::max(cache_line, element.alignment);
  std::vector<BlockStorage> arrays;
  std::size_t bytes = 0;
  for (const Block& block : grid.blocks()) {
    const auto count = static_cast<std::size_t>(Layout(block.box.extents(), spec, of_blocks).size);
    if (count > (static_cast<std::size_t>(most_cells) - bytes) / element.size / 2)
      fail(of_blocks, ": the blocks take more than 2^59 bytes; use more ranks or less data");
    bytes += round_up(arrays.emplace_back(BlockStorage{nullptr, count}).elements * element.size, alignment);
  }
  Residence where = original != nullptr ? original->residence() : Residence{spec.memory};
  naming_errors(of_blocks, [&] {
    if (where.memory != Memory::device || bytes == 0)
      return elements.reset(allocate_bytes(bytes, alignment, "a BlockField").release());
    if (where.context == nullptr) where.context = device::current_context();
    elements = device::allocate(where.context, bytes);
  });
  for (auto* next = static_cast<std::byte*>(elements.get()); BlockStorage & array : arrays)
    array.data = std::exchange(next, next + round_up(array.elements * element.size, alignment));
  if (original != nullptr && bytes > 0) {
    const void* const from = original->blocks().front().data();
    where.memory == Memory::device ? copy_with_device(elements.get(), from, bytes, where)
                                   : static_cast<void>(std::memcpy(elements.get(), from, bytes));
  }
  return {grid, element, arrays, spec};
}

}  // namespace haloport
