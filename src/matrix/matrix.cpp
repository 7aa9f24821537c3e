#include "core/access.hpp"
#include "core/checks.hpp"
#include "grid/grid_state.hpp"
#include "matrix/matrix_shape.hpp"
#include "redistribution/agree_on_distribution.hpp"

#include <utility>

namespace haloport {

using namespace detail;

namespace {

constexpr int dense_descriptor = 1;

void check_within(const Index& at, const Index& extents, std::string_view call, std::string_view kind) {
  if (at.size() != 2 || !Box{{0, 0}, extents}.contains(at)) {
    fail(call, ": the index ", at, " is outside ", Box{{0, 0}, extents}, "; give a ", kind,
         " row and column");
  }
}

LocalDescription describe_matrix(const void* pointer) {
  const auto& shape = *static_cast<const MatrixShape*>(pointer);
  LocalDescription matrix{shape.processes.comm(), shape.distribution()};
  matrix.distribution.axes.push_back({.indices = AxisDistribution(1)});
  matrix.distribution.nesting.push_back(2);
  return matrix;
}

}  // namespace

ArrayRef detail::array_ref(const MatrixBase& matrix, const void* data) {
  const MatrixShape* const shape = Access::pointer(matrix).get();
  return shape != nullptr ? ArrayRef{shape,
                                     describe_matrix,
                                     shape->fingerprint,
                                     data,
                                     {matrix.size() > 0 ? Memory::host : Memory::automatic}}
                          : ArrayRef{};
}

Index local_extents(const ProcessGrid& processes, const MatrixSpec& spec) {
  const MatrixShape shape(processes, spec, element_type<float>, "local_extents");
  return {shape.local(0), shape.local(1)};
}

std::int64_t storage_size(const ProcessGrid& processes, const MatrixSpec& spec) {
  return MatrixShape(processes, spec, element_type<float>, "storage_size").size;
}

MatrixSpec spec_from_descriptor(const ProcessGrid& processes, std::span<const int> descriptor) {
  constexpr std::string_view call = "MatrixView::from_descriptor";
  if (Access::state(processes).may_reorder) {
    fail(call,
         ": the process grid was allowed to renumber its ranks, so on another machine they would not stand "
         "where BLACS has them; make it without reorder, and with the numbering of the BLACS context");
  }
  if (descriptor.size() != std::tuple_size_v<Descriptor>)
    fail(call, ": the descriptor has ", descriptor.size(), " entries; give ScaLAPACK's 9");
  if (descriptor[0] != dense_descriptor)
    fail(call, ": the descriptor's type is ", descriptor[0], "; give that of a dense matrix, which is 1");
  if (descriptor[8] < 1)
    fail(call, ": the descriptor's leading dimension is ", descriptor[8], "; give at least 1");
  return {.rows = descriptor[2],
          .cols = descriptor[3],
          .block_rows = descriptor[4],
          .block_cols = descriptor[5],
          .first_process_row = descriptor[6],
          .first_process_col = descriptor[7],
          .leading_dimension = descriptor[8]};
}

MatrixBase::MatrixBase(const ProcessGrid& processes, const MatrixSpec& spec, const ElementType& element)
    : state_(std::make_shared<MatrixShape>(processes, spec, element, "Matrix")),
      leading_(state_->along(1).stride / state_->along(0).stride) {
  if (spec.layout != MatrixLayout::tiles) return;
  tile_cols_ = state_->along(1).indices.block();
  tiles_down_ = state_->along(1).tile_stride / state_->along(0).tile_stride;
}

const ProcessGrid& MatrixBase::processes() const { return Access::state(*this).processes; }

const MatrixSpec& MatrixBase::spec() const { return Access::state(*this).spec; }

ElementType MatrixBase::element() const { return Access::state(*this).element; }

LocalBox MatrixBase::local() const {
  const MatrixShape& shape = Access::state(*this);
  return {{0, 0}, {shape.local(0), shape.local(1)}};
}

std::int64_t MatrixBase::size() const noexcept { return state_ ? state_->size : 0; }

int MatrixBase::owner(const Index& element) const {
  check_within(element, {rows(), cols()}, "Matrix::owner", "global");
  return processes().rank_at(
      {state_->along(0).indices.owner(element[0]), state_->along(1).indices.owner(element[1])});
}

LocalIndex MatrixBase::to_local(const Index& element) const {
  check_within(element, {rows(), cols()}, "Matrix::to_local", "global");
  LocalIndex at;
  for (const int axis : {0, 1}) {
    const AxisDistribution& indices = state_->along(axis).indices;
    at.push_back(indices.before(indices.owner(element[axis]), element[axis]));
  }
  return at;
}

Index MatrixBase::to_global(const LocalIndex& element) const {
  check_within(Index(element), local().extents(), "Matrix::to_global", "local");
  Index at;
  for (const int axis : {0, 1})
    at.push_back(state_->along(axis).indices.global(state_->along(axis).coord, element[axis]));
  return at;
}

Descriptor MatrixBase::descriptor(int context) const {
  constexpr std::string_view call = "Matrix::descriptor";
  const MatrixSpec& own = spec();
  if (own.layout == MatrixLayout::tiles)
    fail(call, ": ScaLAPACK cannot read tiles; redistribute to a column-major matrix first");
  const auto narrow = [&](std::int64_t value, std::string_view name) {
    if (!std::in_range<int>(value))
      fail(call, ": ", name, " is ", value,
           ", but a descriptor holds at most 2^31 - 1; use a smaller matrix");
    return static_cast<int>(value);
  };
  return {dense_descriptor,
          context,
          narrow(own.rows, "rows"),
          narrow(own.cols, "cols"),
          narrow(own.block_rows, "block_rows"),
          narrow(own.block_cols, "block_cols"),
          static_cast<int>(own.first_process_row),
          static_cast<int>(own.first_process_col),
          narrow(leading_, "the leading dimension")};
}

void MatrixBase::check_storage(const void* data, std::size_t elements) const {
  const auto needed = static_cast<std::size_t>(size());
  const bool padded = spec().leading_dimension != 0;
  if (needed > 0) check_on_host(data, "MatrixView");
  if (padded ? elements < needed : elements != needed) {
    fail("MatrixView: the storage has ", counted(static_cast<std::int64_t>(elements), "element"),
         ", but rank ", processes().comm().rank(), " needs ", padded ? "at least " : "", needed, " for its ",
         shape_text(local().extents()), "; allocate storage_size(processes, spec) elements",
         padded ? "" : ", or describe padding with leading_dimension");
  }
  if (needed > 0 && (data == nullptr || reinterpret_cast<std::uintptr_t>(data) % element().alignment != 0)) {
    fail("MatrixView: the storage is null, or not aligned to ", element().alignment,
         " bytes; give an array of ", element());
  }
}

std::int64_t MatrixBase::checked_offset(std::int64_t row, std::int64_t col) const {
  check_within({row, col}, local().extents(), "Matrix::at", "local");
  return offset(row, col);
}

}  // namespace haloport
