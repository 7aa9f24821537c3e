#include "core/checks.hpp"

#include "core/access.hpp"

namespace haloport::detail {

void refuse_too_many_axes() {
  fail("a list has more than ", max_axes, " entries; a grid has 1 to ", max_axes, " axes");
}

void refuse_huge_integer(std::uint64_t value) {
  fail(value, " does not fit a 64-bit signed integer; look for an unsigned subtraction that went below 0");
}

void refuse_empty_handle(const char* type) {
  fail("this ", type, " is empty (default-constructed or moved from); assign one before using it");
}

void check_axis(std::int64_t axis, int axes, std::string_view call) {
  if (axis < 0 || axis >= axes) fail(call, ": there is no axis ", axis, "; give 0 to ", axes - 1);
}

void check_rank(int rank, int size, std::string_view call, std::string_view role) {
  if (rank < 0 || rank >= size) {
    fail(call, ": ", role, " ", rank, " is not among the ", counted(size, "rank"), "; give 0 to ", size - 1);
  }
}

std::optional<std::int64_t> checked_product(const Index& factors) {
  std::int64_t product = 1;
  for (const std::int64_t factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product)) return std::nullopt;
  }
  return product;
}

}  // namespace haloport::detail
