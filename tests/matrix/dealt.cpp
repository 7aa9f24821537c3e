#include "matrix/dealt.hpp"

#include <algorithm>
#include <cstring>

namespace haloport::test {

namespace {

std::vector<std::int64_t> dealt_to(std::int64_t coord, std::int64_t ranks, std::int64_t extent,
                                   std::int64_t block, std::int64_t first) {
  std::vector<std::int64_t> indices;
  for (std::int64_t i = 0; i < extent; ++i) {
    if ((i / block + first) % ranks == coord) indices.push_back(i);
  }
  return indices;
}

std::array<std::vector<std::int64_t>, 2> own_indices(const ProcessGrid& grid, const MatrixSpec& spec) {
  return {dealt_to(grid.coords()[0], grid.ranks()[0], spec.rows, spec.block_rows, spec.first_process_row),
          dealt_to(grid.coords()[1], grid.ranks()[1], spec.cols, spec.block_cols, spec.first_process_col)};
}

std::int64_t tile_side(std::int64_t block, std::int64_t extent) {
  return std::max<std::int64_t>(std::min(block, extent), 1);
}

std::int64_t blocks_in(std::size_t count, std::int64_t block) {
  return (static_cast<std::int64_t>(count) + block - 1) / block;
}

bool is_single(const ElementType& element) {
  return element == element_type<float> || element == element_type<std::complex<float>>;
}

}  // namespace

Entries small_integers(std::uint64_t seed, const ElementType& element) {
  return [seed, real = element.kind == ElementType::Kind::real](std::int64_t i, std::int64_t j) {
    const std::uint64_t bits = mix(seed + static_cast<std::uint64_t>(i * 1000003 + j));
    return Complex(static_cast<double>(bits % 31) - 15, real ? 0 : static_cast<double>(bits / 31 % 7) - 3);
  };
}

ElementType random_scalar(Random& random) {
  return random.pick(
      {element_type<float>, element_type<double>, element_type<std::complex<float>>, element_type<Complex>});
}

MatrixSpec random_spec(Random& random, const ProcessGrid& processes, std::int64_t rows, std::int64_t cols) {
  const auto block = [&](std::int64_t extent) {
    return random.between(1, random.pick<std::int64_t>({3, extent / 4 + 1, extent + 2}));
  };
  MatrixSpec spec{.rows = rows,
                  .cols = cols,
                  .block_rows = block(rows),
                  .block_cols = block(cols),
                  .first_process_row = random.between(0, processes.ranks()[0] - 1),
                  .first_process_col = random.between(0, processes.ranks()[1] - 1)};
  const std::int64_t kind = random.between(0, 2);
  if (kind == 0) spec.layout = MatrixLayout::tiles;
  if (kind == 1)
    spec.leading_dimension = std::ssize(own_indices(processes, spec)[0]) + 1 + processes.comm().rank();
  return spec;
}

void on_each_shape(const Comm& comm, const std::function<void(const ProcessGrid&, Random&)>& body) {
  for (int p = 1; p <= comm.size(); ++p) {
    if (comm.size() % p != 0) continue;
    SCOPED_TRACE(std::to_string(p) + " process rows");
    Random random(static_cast<std::uint64_t>(10 * comm.size() + p));
    const Order numbering = random.pick({Order::row_major, Order::column_major});
    body(ProcessGrid(comm, {.ranks = {p, comm.size() / p}, .reorder = true, .numbering = numbering}), random);
  }
}

Dealt::Dealt(const ProcessGrid& processes, const MatrixSpec& spec, const ElementType& element,
             const Entries& entries)
    : own(own_indices(processes, spec)), spec_(spec), element_(element) {
  spec_.block_rows = tile_side(spec.block_rows, spec.rows);
  spec_.block_cols = tile_side(spec.block_cols, spec.cols);
  spec_.leading_dimension = std::max(spec.leading_dimension, std::ssize(own[0]));
  size_ = spec.layout == MatrixLayout::tiles
              ? blocks_in(own[0].size(), spec_.block_rows) * blocks_in(own[1].size(), spec_.block_cols) *
                    spec_.block_rows * spec_.block_cols
              : spec_.leading_dimension * std::ssize(own[1]);
  memory_.resize(static_cast<std::size_t>(size_));
  matrix = AnyMatrix(processes, element, memory_.data(), memory_.size(), spec);
  std::int64_t at = 0;
  for (const Complex& value : image(entries)) write(at++, value);
}

std::int64_t Dealt::position(std::size_t row, std::size_t col) const {
  const auto i = static_cast<std::int64_t>(row);
  const auto j = static_cast<std::int64_t>(col);
  if (spec_.layout != MatrixLayout::tiles) return i + j * spec_.leading_dimension;
  const std::int64_t height = spec_.block_rows;
  const std::int64_t width = spec_.block_cols;
  const std::int64_t tile = i / height + j / width * blocks_in(own[0].size(), height);
  return tile * height * width + i % height + j % width * height;
}

// A real number is the first half of a complex one.
Complex Dealt::read(std::int64_t position) const {
  std::array<float, 2> narrow{};
  std::array<double, 2> wide{};
  std::memcpy(is_single(element_) ? static_cast<void*>(&narrow) : &wide,
              static_cast<const char*>(matrix.data()) + static_cast<std::size_t>(position) * element_.size,
              element_.size);
  return is_single(element_) ? Complex(narrow[0], narrow[1]) : Complex(wide[0], wide[1]);
}

void Dealt::write(std::int64_t position, Complex value) {
  const std::complex<float> narrow(value);
  std::memcpy(static_cast<char*>(matrix.data()) + static_cast<std::size_t>(position) * element_.size,
              is_single(element_) ? static_cast<const void*>(&narrow) : &value, element_.size);
}

std::vector<Complex> Dealt::image(const Entries& entries) const {
  std::vector<Complex> all(memory_.size());
  for (std::size_t at = 0; at < all.size(); ++at) all[at] = 0.5 + static_cast<double>(at % 1000);
  for (std::size_t j = 0; j < own[1].size(); ++j) {
    for (std::size_t i = 0; i < own[0].size(); ++i)
      all[static_cast<std::size_t>(position(i, j))] = entries(own[0][i], own[1][j]);
  }
  return all;
}

testing::AssertionResult Dealt::holds(const Entries& entries) const {
  std::int64_t at = 0;
  for (const Complex& expected : image(entries)) {
    if (const Complex found = read(at++); found != expected) {
      return testing::AssertionFailure()
             << "element " << at - 1 << " of " << size_ << " is " << found << ", not " << expected << ", in "
             << spec_.rows << "x" << spec_.cols << " with blocks of " << spec_.block_rows << "x"
             << spec_.block_cols << (spec_.layout == MatrixLayout::tiles ? " as tiles" : "");
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace haloport::test
