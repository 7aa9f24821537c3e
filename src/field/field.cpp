#include "core/checks.hpp"
#include "core/hash.hpp"
#include "core/memory.hpp"
#include "device/context.hpp"
#include "device/memory.hpp"
#include "field/block_points.hpp"
#include "field/field_shape.hpp"
#include "field/rules.hpp"
#include "field/staggering.hpp"
#include "grid/blocks/block_grid_state.hpp"
#include "grid/grid_state.hpp"
#include "grid/indexed/index_map_state.hpp"

#include <haloport/field.hpp>

namespace haloport {

using namespace detail;

namespace {

bool is_single_block(const FieldShape& shape) { return !shape.grid && !shape.map && !shape.blocks.grid; }

std::uint64_t fingerprint_of(const FieldShape& shape) {
  const ElementType& element = shape.element;
  const Layout& layout = shape.layout;
  std::vector<std::int64_t> values{
      static_cast<std::int64_t>(is_single_block(shape) ? 0 : shape.domain_fingerprint()),
      static_cast<std::int64_t>(element.kind), static_cast<std::int64_t>(element.size),
      layout.spec.components};
  for (int axis = 0; axis <= layout.axes(); ++axis) {
    // An axis of extent 1 may have any stride.
    values.insert(values.end(), {layout.extent(axis), layout.extent(axis) > 1 ? layout.stride(axis) : 0});
  }
  values.insert(values.end(), layout.spec.ghosts.low.begin(), layout.spec.ghosts.low.end());
  values.insert(values.end(), layout.spec.staggered.begin(), layout.spec.staggered.end());
  values.push_back(is_staggered(layout.spec) && layout.spec.owned_face == Side::high ? 1 : 0);
  values.push_back(static_cast<std::int64_t>(hash_of_rules(layout.spec)));
  if (shape.blocks.grid) values.push_back(static_cast<std::int64_t>(hash_of(quantity_text(layout.spec))));
  for (const auto& block : shape.blocks.shapes)
    values.push_back(static_cast<std::int64_t>(block->fingerprint));
  return hash_of_values(values);
}

std::string storage_text(const FieldShape& shape) {
  const Layout& layout = shape.layout;
  if (shape.map)
    return concat(counted(layout.cells[0], "entry", "entries"), " of ",
                  counted(layout.spec.components, "component"));
  std::string text;
  for (int axis = 0; axis < layout.axes(); ++axis) {
    text += concat(axis > 0 ? " x (" : "(", layout.spec.ghosts.low[axis], " + ", layout.cells[axis],
                   layout.spec.staggered[axis] ? " + 1 + " : " + ", layout.spec.ghosts.high[axis], ")");
  }
  return concat(text, " cells of ", counted(layout.spec.components, "component"));
}

void check_component(std::int64_t component, std::int64_t components, std::string_view call) {
  if (component < 0 || component >= components)
    fail(call, ": there is no component ", component, "; give 0 to ", components - 1);
}

Layout layout_on(const IndexMap& map, const FieldSpec& spec, std::string_view call) {
  Layout layout(Index{map.size()}, spec, call);
  const auto refuse_if = [&](bool given, std::string_view option) {
    if (given)
      fail(call, ": ", option,
           " is for fields on a Grid; leave it out, since an index map says itself which entries are ghosts");
  };
  const auto has_rule = [](const Walls::OneSide& side) {
    return std::ranges::any_of(side.rules, [](const Wall& wall) { return wall.kind != Wall::Kind::none; });
  };
  refuse_if(layout.spec.ghosts != Ghosts{0}, "ghosts");
  refuse_if(is_staggered(layout.spec), "staggered");
  refuse_if(spec.owned_face != Side::low, "owned_face");
  refuse_if(has_rule(spec.walls.low) || has_rule(spec.walls.high), "walls");
  refuse_if(std::ranges::any_of(spec.factors, [](std::complex<double> factor) { return factor != 1.0; }),
            "factors");
  layout.spec.walls = {};
  layout.spec.factors = {};
  return layout;
}

const FieldShape& shape_of_one_array(const FieldBase& field, std::string_view call) {
  const FieldShape& shape = Access::state(field);
  if (shape.blocks.grid) fail(call, ": the field has an array for each block; ask one of its blocks");
  return shape;
}

const FieldShape& shape_with_boxes(const FieldBase& field, std::string_view call, std::string_view remedy) {
  const FieldShape& shape = Access::state(field);
  if (shape.map)
    fail(call, ": the field lives on an index map, which has no grid and no boxes; use ", remedy);
  return shape;
}

const FieldShape& shape_on_grid(const FieldBase& field, std::string_view call, std::string_view remedy) {
  const FieldShape& shape = shape_with_boxes(field, call, remedy);
  if (!shape.grid)
    fail(call, ": the field lives on blocks, and has no Grid; use the blocks of its BlockGrid");
  return shape;
}

}  // namespace

std::shared_ptr<const FieldShape> detail::finished_shape(FieldShape shape) {
  const ElementType& element = shape.element;
  if (element.size == 0 || element.alignment == 0)
    fail("Field: the element's size or alignment is 0; describe it with element_type<T>");
  if (static_cast<std::size_t>(shape.layout.size) > static_cast<std::size_t>(most_cells) / element.size) {
    fail("Field: ", storage_text(shape), " of ", element,
         " take more than 2^60 bytes; use more ranks or less data");
  }
  shape.fingerprint = fingerprint_of(shape);
  return std::make_shared<FieldShape>(std::move(shape));
}

const Comm& FieldShape::comm() const {
  if (is_single_block(*this)) fail("Field: this is a single block of a field; give the whole field");
  return map ? map.comm() : blocks.grid ? blocks.grid.comm() : grid.comm();
}

std::uint64_t FieldShape::domain_fingerprint() const {
  static_cast<void>(comm());
  return map           ? Access::state(map).fingerprint
         : blocks.grid ? Access::state(blocks.grid).fingerprint
                       : Access::state(grid).fingerprint;
}

std::string FieldShape::domain_text() const {
  return map           ? map_text(map)
         : blocks.grid ? block_grid_text(blocks.grid)
         : grid        ? grid_text(grid)
                       : "a single block";
}

std::byte* detail::array_address(const FieldShape& shape, const void* data, std::size_t array) noexcept {
  return static_cast<std::byte*>(shape.blocks.grid ? static_cast<const AnyField*>(data)[array].data()
                                                   : const_cast<void*>(data));
}

std::int64_t storage_size(const Grid& grid, const FieldSpec& spec) {
  return Layout(grid.owned().extents(), spec, "storage_size").size;
}

std::int64_t storage_size(const IndexMap& map, const FieldSpec& spec) {
  return layout_on(map, spec, "storage_size").size;
}

FieldBase::FieldBase(const Grid& grid, const FieldSpec& spec, const ElementType& element) {
  Layout layout(grid.owned().extents(), spec, "Field");
  spell_out_rules(layout.spec, grid.periodic());
  std::shared_ptr<const Decomposition> points(Access::pointer(grid), &Access::state(grid).decomposition);
  LocalBox local = grid.local();
  Index first = Index::filled(grid.axes(), 0);
  if (is_staggered(layout.spec)) {
    first = first_points(*points, layout.spec);
    local = grid.to_local(owned_points(*points, layout.spec, grid.owned()));
    layout.own(local);
    points = std::make_shared<Decomposition>(decomposition_of_points(*points, layout.spec));
  }
  state_ = finished_shape({grid, points, element, layout, local, first});
  origin_ = layout.zero;
  strides_ = layout.strides;
}

FieldBase::FieldBase(const IndexMap& map, const FieldSpec& spec, const ElementType& element)
    : FieldBase(finished_shape({{}, {}, element, layout_on(map, spec, "Field"), {}, {}, 0, map})) {}

FieldBase::FieldBase(std::shared_ptr<const FieldShape> shape)
    : state_(std::move(shape)), origin_(state_->layout.zero), strides_(state_->layout.strides) {}

const Grid& FieldBase::grid() const { return shape_on_grid(*this, "Field::grid", "Field::index_map").grid; }

const BlockGrid& FieldBase::block_grid() const { return Access::state(*this).blocks.grid; }

const IndexMap& FieldBase::index_map() const { return Access::state(*this).map; }

const Comm& FieldBase::comm() const { return Access::state(*this).comm(); }

int FieldBase::axes() const { return Access::state(*this).layout.axes(); }

bool FieldBase::is_ghost(std::int64_t entry) const {
  return Access::state(index_map()).kind != IndexMapState::Kind::shared && !index_map().owns(entry);
}

const FieldSpec& FieldBase::spec() const { return Access::state(*this).layout.spec; }

ElementType FieldBase::element() const { return Access::state(*this).element; }

LocalBox FieldBase::local() const {
  static_cast<void>(shape_of_one_array(*this, "Field::local"));
  return shape_with_boxes(*this, "Field::local", "IndexMap::owned_count or IndexMap::owns").local;
}

Box FieldBase::owned() const {
  return shape_on_grid(*this, "Field::owned", "the map's ids").grid.to_global(local());
}

LocalBox FieldBase::local(const LocalBox& cells) const {
  LocalBox points = local();
  if (cells.axes() != axes())
    detail::fail("Field::local: the box has ", cells.axes(), " axes, but the field has ", axes());
  if (cells.empty()) return cells;
  for (int axis = 0; axis < axes(); ++axis) {
    const std::int64_t step = spec().staggered[axis] && spec().owned_face == Side::high ? 1 : 0;
    if (cells.start[axis] > 0) points.start[axis] = cells.start[axis] + step;
    if (cells.stop[axis] < state_->layout.cells[axis]) points.stop[axis] = cells.stop[axis] + step;
  }
  return points;
}

Box detail::whole_box(const FieldShape& field) {
  if (field.map) return {{0}, {field.map.global_count()}};
  if (field.blocks.grid) return whole_array(Access::state(field.blocks.grid.domain()), field.layout.spec);
  Box box{field.first_point, field.points->cells()};
  for (int axis = 0; axis < box.axes(); ++axis) box.stop[axis] += box.start[axis];
  return box;
}

Box FieldBase::domain() const {
  return whole_box(block_grid() ? *state_ : shape_on_grid(*this, "Field::domain", "IndexMap::global_count"));
}

LocalBox FieldBase::with_ghosts() const {
  const Layout& layout = shape_of_one_array(*this, "Field::with_ghosts").layout;
  LocalBox box;
  for (int axis = 0; axis < layout.axes(); ++axis) {
    box.start.push_back(-layout.spec.ghosts.low[axis]);
    box.stop.push_back(box.start[axis] + layout.extent(axis));
  }
  return box;
}

FieldBase FieldBase::component_layout(std::int64_t component) const {
  check_component(component, components(), "Field::component");
  FieldSpec one = rules_of_component(spec(), component);
  one.components = 1;
  one.strides = std::span(strides_).first(static_cast<std::size_t>(axes()));
  one.component_stride = 0;
  FieldBase layout = index_map() ? FieldBase(index_map(), one, element())
                     : state_->grid
                         ? FieldBase(grid(), one, element())
                         : FieldBase(finished_shape(
                               {{}, {}, element(), Layout(state_->layout.cells, one, "Field"), local(), {}}));
  layout.residence_ = residence_;
  return layout;
}

void FieldBase::check_element(const ElementType& element) const {
  static_cast<void>(shape_of_one_array(*this, "AnyField::as"));
  if (element.kind != this->element().kind || element.size != this->element().size)
    fail("AnyField::as: the field holds ", this->element(), ", not ", element, "; ask for that type");
}

std::int64_t FieldBase::stride(int axis) const {
  check_axis(axis, axes(), "Field::stride");
  return shape_of_one_array(*this, "Field::stride").layout.stride(axis);
}

std::int64_t FieldBase::component_stride() const {
  return shape_of_one_array(*this, "Field::component_stride").layout.stride(axes());
}

std::int64_t FieldBase::size() const noexcept { return state_ ? state_->layout.size : 0; }

void FieldBase::check_storage(const void* data, std::size_t elements) {
  const Layout& layout = shape_of_one_array(*this, "AnyField::rebind").layout;
  const auto needed = static_cast<std::size_t>(layout.size);
  if (layout.padded() ? elements < needed : elements != needed) {
    const bool of_block = is_single_block(*state_);
    fail("FieldView: the storage has ", counted(static_cast<std::int64_t>(elements), "element"), ", but ",
         of_block ? "the block" : concat("rank ", comm().rank()), " needs ",
         layout.padded() ? "at least " : "", needed, " for ", storage_text(*state_),
         "; allocate storage_size(",
         of_block      ? "block"
         : index_map() ? "map"
                       : "grid",
         ", spec) elements", layout.padded() ? "" : ", or describe padding with strides");
  }
  if (needed > 0 &&
      (data == nullptr || reinterpret_cast<std::uintptr_t>(data) % state_->element.alignment != 0)) {
    fail("FieldView: the storage is null, or not aligned to ", state_->element.alignment,
         " bytes; give an array of ", state_->element);
  }
  residence_ = device::locate(data, needed * state_->element.size, layout.spec.memory, "FieldView");
}

Elements FieldBase::allocate() {
  if (size() == 0 || memory() == Memory::host) {
    residence_ = {size() == 0 ? Memory::automatic : Memory::host};
    return Elements(state_ ? allocate_elements(element(), size()) : nullptr);
  }
  Elements elements;
  naming_errors("Field", [&] {
    if (residence_.context == nullptr) residence_ = {Memory::device, device::current_context()};
    elements = device::allocate(residence_.context, static_cast<std::size_t>(size()) * element().size);
  });
  return elements;
}

HostStorage::HostStorage(const FieldBase& field, const void* data)
    : field_(&field), data_(const_cast<void*>(data)) {
  if (field.residence().memory != Memory::device) return;
  copy_.reset(allocate_elements(field.element(), field.size()));
  copy_with_device(copy_.get(), data, static_cast<std::size_t>(field.size()) * field.element().size,
                   field.residence());
}

void HostStorage::commit() const {
  if (copy_)
    copy_with_device(data_, copy_.get(), static_cast<std::size_t>(field_->size()) * field_->element().size,
                     field_->residence());
}

void FieldBase::check_axes(int axes) const {
  if (axes != this->axes()) {
    fail("Field::fixed<", axes, ">: the field has ", counted(this->axes(), "axis", "axes"),
         "; ask for that many");
  }
}

std::int64_t FieldBase::checked_offset(const LocalIndex& cell, std::int64_t component) const {
  if (residence_.memory == Memory::device)
    fail("Field::at: the field lies on a GPU; redistribute it to a field in host memory, or gather it");
  const LocalIndex at = one_per_axis(cell, axes(), "Field::at", "the index");
  const Layout& layout = state_->layout;
  for (int axis = 0; axis < at.size(); ++axis) {
    if (at[axis] < -layout.spec.ghosts.low[axis] ||
        at[axis] >= layout.extent(axis) - layout.spec.ghosts.low[axis]) {
      fail("Field::at: the index ", at, " is outside ", with_ghosts(),
           "; give local indices, which count from the first owned cell");
    }
  }
  check_component(component, components(), "Field::at");
  return offset(at, component);
}

std::int64_t FieldBase::checked_offset_of(std::span<const std::int64_t> indices) const {
  const auto count = static_cast<std::size_t>(axes());
  if (indices.size() != count && indices.size() != count + 1) {
    fail("Field::at: ", counted(std::ssize(indices), "index", "indices"), " for ",
         counted(axes(), "axis", "axes"), "; give one per axis, and optionally a component");
  }
  return checked_offset(LocalIndex(indices.first(count)), indices.size() > count ? indices.back() : 0);
}

void* detail::allocate_elements(const ElementType& element, std::int64_t count) {
  return allocate_bytes(static_cast<std::size_t>(count) * element.size, element.alignment, "a Field")
      .release();
}

}  // namespace haloport
