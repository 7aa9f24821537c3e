#include "matrix/local_product.hpp"

#include <algorithm>
#include <vector>

namespace haloport::detail {

namespace {

template <class T>
void add_to_column(T* column, std::int64_t length, T beta, const T* terms, std::int64_t count,
                   std::int64_t stride) {
  if (beta == T(0)) {
    std::fill_n(column, length, T(0));
  } else if (beta != T(1)) {
    for (std::int64_t i = 0; i < length; ++i) column[i] *= beta;
  }
  for (std::int64_t term = 0; term < count; ++term) {
    for (std::int64_t i = 0; i < length; ++i) column[i] += terms[term * stride + i];
  }
}

template <class T>
void add_terms_of(const Distribution& matrix, std::byte* data, const Selection& rows, const Selection& cols,
                  T beta, const std::byte* terms, std::int64_t count) {
  const std::vector<EvenPart> down = even_parts(matrix.axes[0], rows);
  const std::vector<EvenPart> across = even_parts(matrix.axes[1], cols);
  if (down.empty() || across.empty()) return;
  const std::int64_t height = down.back().position + down.back().length;
  const std::int64_t size = height * (across.back().position + across.back().length);
  for (const EvenPart& x : across) {
    for (std::int64_t j = 0; j < x.length; ++j) {
      for (const EvenPart& y : down) {
        T* const column = reinterpret_cast<T*>(data + x.offset + j * matrix.axes[1].stride + y.offset);
        const std::int64_t at = count > 0 ? (x.position + j) * height + y.position : 0;
        add_to_column(column, y.length, beta, reinterpret_cast<const T*>(terms) + at, count, size);
      }
    }
  }
}

}  // namespace

void multiply_panels(const Blas& blas, const GemmPlan& plan, const GemmTask& task,
                     const GemmArguments& arguments, const std::array<const std::byte*, 3>& panels) {
  if (task.sizes[index_m] == 0) return;
  const std::array whole{static_cast<const std::byte*>(arguments.a),
                         static_cast<const std::byte*>(arguments.b),
                         static_cast<const std::byte*>(arguments.c)};
  const Distribution& fixed = plan.operands[plan.stays];
  const auto [row, col] = plan.indices[plan.stays];
  const auto element = static_cast<std::int64_t>(fixed.element.size);
  // The panels' cap keeps the sizes small. A leading dimension that is too large takes a call for each
  // column.
  const std::int64_t leading = fixed.axes[1].stride / element;
  const std::vector<EvenPart> down = even_parts(fixed.axes[0], task.selections[row]);
  for (const EvenPart& x :
       even_parts(fixed.axes[1], task.selections[col], leading > blas_limit ? 1 : blas_limit)) {
    for (const EvenPart& y : down) {
      LocalProduct product{.ops = arguments.spec, .sizes = task.sizes, .alpha = arguments.alpha, .beta = 1};
      std::array<std::int64_t, 3> position{};
      position[row] = y.position;
      position[col] = x.position;
      product.sizes[row] = y.length;
      product.sizes[col] = x.length;
      for (const GemmOperand operand : {operand_a, operand_b, operand_c}) {
        if (operand == plan.stays) {
          // Tiles one column wide make a run that is longer than their leading dimension.
          product.leading[operand] = std::clamp(leading, y.length, blas_limit);
          product.data[operand] = whole[operand] + x.offset + y.offset;
          continue;
        }
        const auto [i, j] = plan.indices[operand];
        const std::optional<std::int64_t> in_own_storage = task.in_own_storage[operand];
        product.leading[operand] =
            in_own_storage ? plan.operands[operand].axes[1].stride / element : task.sizes[i];
        product.data[operand] = (in_own_storage ? whole[operand] + *in_own_storage : panels[operand]) +
                                (position[i] + position[j] * product.leading[operand]) * element;
      }
      if (plan.stays == operand_c && task.first) product.beta = arguments.beta;
      if (plan.stays != operand_c && position[index_k] == 0) product.beta = 0;
      blas(product);
    }
  }
}

void add_terms(const Distribution& matrix, std::byte* data, const Selection& rows, const Selection& cols,
               std::complex<double> beta, const std::byte* terms, std::int64_t count) {
  if (!matrix.present) return;
  const auto add = [&](auto factor) { add_terms_of(matrix, data, rows, cols, factor, terms, count); };
  if (matrix.element == element_type<float>) return add(static_cast<float>(beta.real()));
  if (matrix.element == element_type<double>) return add(beta.real());
  if (matrix.element == element_type<std::complex<float>>) return add(std::complex<float>(beta));
  add(beta);
}

}  // namespace haloport::detail
