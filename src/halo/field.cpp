#include "core/checks.hpp"
#include "core/hash.hpp"
#include "core/memory.hpp"
#include "grid/grid_state.hpp"
#include "halo/field_shape.hpp"

#include <haloport/field.hpp>

namespace haloport {

using namespace detail;

namespace {

std::uint64_t fingerprint_of(const Grid& grid, const ElementType& element, const Layout& layout) {
  std::vector<std::int64_t> values{static_cast<std::int64_t>(Access::state(grid).fingerprint),
                                   static_cast<std::int64_t>(element.kind),
                                   static_cast<std::int64_t>(element.size), layout.spec.components};
  for (int axis = 0; axis <= layout.axes(); ++axis) {
    // The stride of a single layer means nothing.
    values.insert(values.end(), {layout.extent(axis), layout.extent(axis) > 1 ? layout.stride(axis) : 0});
  }
  values.insert(values.end(), layout.spec.ghosts.low.begin(), layout.spec.ghosts.low.end());
  return hash_of_values(values);
}

std::string storage_text(const Layout& layout) {
  std::string text;
  for (int axis = 0; axis < layout.axes(); ++axis) {
    text += concat(axis > 0 ? " x (" : "(", layout.spec.ghosts.low[axis], " + ", layout.owned[axis], " + ",
                   layout.spec.ghosts.high[axis], ")");
  }
  return concat(text, " cells of ", counted(layout.spec.components, "component"));
}

}  // namespace

std::int64_t storage_size(const Grid& grid, const FieldSpec& spec) {
  return Layout(grid.owned().extents(), spec, "storage_size").size;
}

FieldBase::FieldBase(const Grid& grid, const FieldSpec& spec, const ElementType& element) {
  const Layout layout(grid.owned().extents(), spec, "Field");
  if (element.size == 0 || element.alignment == 0)
    fail("Field: the element's size or alignment is 0; describe it with element_type<T>");
  if (static_cast<std::size_t>(layout.size) > static_cast<std::size_t>(most_cells) / element.size) {
    fail("Field: ", storage_text(layout), " of ", element,
         " take more than 2^60 bytes; use more ranks or less data");
  }
  const std::shared_ptr<const Decomposition> points(Access::pointer(grid),
                                                    &Access::state(grid).decomposition);
  state_ = std::make_shared<FieldShape>(
      FieldShape{grid, points, element, layout, fingerprint_of(grid, element, layout)});
  origin_ = layout.origin;
  strides_ = layout.strides;
}

const Grid& FieldBase::grid() const { return Access::state(*this).grid; }

const FieldSpec& FieldBase::spec() const { return Access::state(*this).layout.spec; }

ElementType FieldBase::element() const { return Access::state(*this).element; }

LocalBox FieldBase::with_ghosts() const {
  LocalBox box = local();
  for (int axis = 0; axis < box.axes(); ++axis) {
    box.start[axis] -= spec().ghosts.low[axis];
    box.stop[axis] += spec().ghosts.high[axis];
  }
  return box;
}

std::int64_t FieldBase::stride(int axis) const {
  check_axis(axis, axes(), "Field::stride");
  return state_->layout.stride(axis);
}

std::int64_t FieldBase::component_stride() const { return Access::state(*this).layout.stride(axes()); }

std::int64_t FieldBase::size() const noexcept { return state_ ? state_->layout.size : 0; }

void FieldBase::check_storage(const void* data, std::size_t elements) const {
  const Layout& layout = state_->layout;
  const auto needed = static_cast<std::size_t>(layout.size);
  if (layout.padded() ? elements < needed : elements != needed) {
    fail("FieldView: the storage has ", counted(static_cast<std::int64_t>(elements), "element"),
         ", but rank ", grid().comm().rank(), " needs ", layout.padded() ? "at least " : "", needed, " for ",
         storage_text(layout), "; allocate storage_size(grid, spec) elements",
         layout.padded() ? "" : ", or describe padding with strides");
  }
  if (needed > 0 &&
      (data == nullptr || reinterpret_cast<std::uintptr_t>(data) % state_->element.alignment != 0)) {
    fail("FieldView: the storage is null, or not aligned to ", state_->element.alignment,
         " bytes; give an array of ", state_->element);
  }
}

void FieldBase::check_axes(int axes) const {
  if (axes != this->axes()) {
    fail("Field::fixed<", axes, ">: the field has ", counted(this->axes(), "axis", "axes"),
         "; ask for that many");
  }
}

std::int64_t FieldBase::checked_offset(const LocalIndex& cell, std::int64_t component) const {
  const LocalIndex at = one_per_axis(cell, axes(), "Field::at", "the index");
  const Layout& layout = state_->layout;
  for (int axis = 0; axis < at.size(); ++axis) {
    if (at[axis] < -layout.spec.ghosts.low[axis] ||
        at[axis] >= layout.owned[axis] + layout.spec.ghosts.high[axis]) {
      fail("Field::at: the index ", at, " is outside ", with_ghosts(),
           "; give local indices, which count from the first owned cell");
    }
  }
  if (component < 0 || component >= components()) {
    fail("Field::at: there is no component ", component, "; give 0 to ", components() - 1);
  }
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

void FreeElements::operator()(void* elements) const noexcept {
  FreeBytes{}(static_cast<std::byte*>(elements));
}

}  // namespace haloport
