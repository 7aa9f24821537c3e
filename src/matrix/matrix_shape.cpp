#include "matrix/matrix_shape.hpp"

#include "core/checks.hpp"
#include "core/hash.hpp"
#include "grid/grid_state.hpp"

namespace haloport::detail {

namespace {

// Leaves room to multiply a block by the ranks.
constexpr std::int64_t most_rows = std::int64_t{1} << 40;

void check_element(const ElementType& element, std::string_view call) {
  if (element != element_type<float> && element != element_type<double> &&
      element != element_type<std::complex<float>> && element != element_type<std::complex<double>>) {
    fail(call, ": the element is ", element, "; give float, double or a complex of either");
  }
}

AxisDistribution deal(const MatrixSpec& spec, int axis, std::int64_t ranks, std::string_view call) {
  const std::string_view name = axis == 0 ? "row" : "col";
  const std::int64_t extent = axis == 0 ? spec.rows : spec.cols;
  const std::int64_t block = axis == 0 ? spec.block_rows : spec.block_cols;
  const std::int64_t first = axis == 0 ? spec.first_process_row : spec.first_process_col;
  if (extent < 0 || extent > most_rows) fail(call, ": ", name, "s is ", extent, "; give 0 to 2^40");
  if (block < 1) fail(call, ": block_", name, "s is ", block, "; give at least 1");
  if (first < 0 || first >= ranks) {
    fail(call, ": first_process_", name, " is ", first, ", but the process grid has ", counted(ranks, name),
         "; give 0 to ", ranks - 1);
  }
  // One rank's blocks follow each other, so they are as good as one.
  return ranks == 1 && spec.layout != MatrixLayout::tiles ? AxisDistribution(extent)
                                                          : AxisDistribution(extent, block, ranks, first);
}

std::int64_t bytes_of(const Index& factors, std::string_view call) {
  const std::int64_t bytes = checked_product(factors).value_or(most_cells + 1);
  if (bytes > most_cells)
    fail(call, ": this rank's part takes more than 2^60 bytes; use more ranks or less data");
  return bytes;
}

void store_by_columns(MatrixShape& shape, std::string_view call) {
  const std::int64_t given = shape.spec.leading_dimension;
  const std::int64_t rows = shape.local(0);
  const std::int64_t cols = shape.local(1);
  if (given != 0 && given < std::max<std::int64_t>(rows, 1)) {
    fail(call, ": leading_dimension is ", given, ", but rank ", shape.processes.comm().rank(), " has ",
         counted(rows, "row"), "; give at least that, or 0 to have no gap");
  }
  const std::int64_t leading = std::max<std::int64_t>({given, rows, 1});
  bytes_of({leading, std::max<std::int64_t>(cols, 1), shape.element.size}, call);
  shape.axes[1].stride = leading * shape.axes[0].stride;
  shape.size = rows > 0 && cols > 0 ? (cols - 1) * leading + rows : 0;
}

void store_by_tiles(MatrixShape& shape, std::string_view call) {
  if (shape.spec.leading_dimension != 0) {
    fail(call, ": leading_dimension is ", shape.spec.leading_dimension,
         ", but tiles have no gaps; leave it out");
  }
  DistributedAxis& down = shape.axes[0];
  DistributedAxis& across = shape.axes[1];
  const auto tiles = [&](int axis) {
    const std::int64_t block = shape.along(axis).indices.block();
    return (shape.local(axis) + block - 1) / block;
  };
  down.tile_stride = bytes_of({down.stride, down.indices.block(), across.indices.block()}, call);
  across.stride = down.stride * down.indices.block();
  across.tile_stride = bytes_of({down.tile_stride, std::max<std::int64_t>(tiles(0), 1)}, call);
  shape.size = bytes_of({down.tile_stride, tiles(0), tiles(1)}, call) / down.stride;
}

}  // namespace

MatrixShape::MatrixShape(const ProcessGrid& grid, const MatrixSpec& given, const ElementType& type,
                         std::string_view call)
    : processes(grid), spec(given), element(type) {
  if (grid.axes() != 2) {
    fail(call, ": the process grid has ", counted(grid.axes(), "axis", "axes"),
         "; give one with 2, as in {.ranks = {p, q}}");
  }
  check_element(element, call);
  const Index here = grid.coords();
  present = !here.empty();
  for (const int axis : {0, 1})
    axes.push_back(
        {.indices = deal(spec, axis, grid.ranks()[axis], call), .coord = present ? here[axis] : 0});
  axes[0].stride = static_cast<std::int64_t>(element.size);
  (spec.layout == MatrixLayout::tiles ? store_by_tiles : store_by_columns)(*this, call);

  std::vector<std::int64_t> words{static_cast<std::int64_t>(Access::state(grid).map->fingerprint()),
                                  static_cast<std::int64_t>(element.kind)};
  for (const DistributedAxis& axis : axes) {
    axis.indices.write(words);
    words.insert(words.end(), {axis.coord, axis.stride, axis.tile_stride});
  }
  fingerprint = hash_of_values(words);
}

Distribution MatrixShape::distribution() const {
  Distribution distribution{.element = element, .axes = axes, .nesting = {1, 0}};
  assign_slots(distribution, *Access::state(processes).map, processes.comm().rank());
  return distribution;
}

void MatrixShape::agree(Agreement& agreement, const std::string& name) const {
  agreement.same(concat(name, " is"), outline_text({.element = element, .axes = axes}),
                 "give every rank the same MatrixSpec and element type");
  agreement.same(concat("the checksum of the ranks of ", name, " is"),
                 Access::state(processes).map->fingerprint() % 1000000007,
                 "give every rank the same ProcessGrid");
}

}  // namespace haloport::detail
