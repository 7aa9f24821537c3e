/// \file
#pragma once

#include <haloport/matrix.hpp>
#include <haloport/redistribution.hpp>

#include <cstdint>
#include <memory>

namespace haloport {

namespace detail {
HALOPORT_API void shift_once(const MatrixBase& matrix, void* data, int axis, std::int64_t distance);
}

/// In place, new A(i, j) = old A(i, (j + distance) mod cols). The distance may be negative. Collective.
template <MatrixLike M>
void shift_columns(M&& matrix, std::int64_t distance) {
  detail::shift_once(matrix, detail::written(matrix), 1, distance);
}

/// In place, new A(i, j) = old A((i + distance) mod rows, j). The distance may be negative. Collective.
template <MatrixLike M>
void shift_rows(M&& matrix, std::int64_t distance) {
  detail::shift_once(matrix, detail::written(matrix), 0, distance);
}

/// A plan for one shift. It keeps the layout, never the data, and serves any matrix that is laid out the
/// same.
class HALOPORT_API Shift {
 public:
  /// No plan, until one is assigned.
  Shift() = default;
  Shift(Shift&&) noexcept = default;
  Shift& operator=(Shift&&) noexcept = default;

  /// The plan of `shift_columns`. Collective.
  [[nodiscard]] static Shift columns(const MatrixBase& matrix, std::int64_t distance) {
    return {matrix, 1, distance};
  }
  /// The plan of `shift_rows`. Collective.
  [[nodiscard]] static Shift rows(const MatrixBase& matrix, std::int64_t distance) {
    return {matrix, 0, distance};
  }

  /// Shifts. Every rank calls it, and waits only for its peers.
  template <MatrixLike M>
  void run(M&& matrix) {
    start(matrix).finish();
  }
  /// Sends the first pieces and returns. Until it is finished, neither read nor write the matrix.
  template <MatrixLike M>
  PendingMove start(M&& matrix) {
    detail::refuse_temporaries<M>();
    return start_matrix(matrix, detail::written(matrix));
  }

  /// Whether this stands for a plan.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  Shift(const MatrixBase& matrix, int axis, std::int64_t distance);
  PendingMove start_matrix(const MatrixBase& matrix, void* data);

  friend struct detail::Access;
  static constexpr const char* type_name = "Shift";
  std::shared_ptr<detail::MoveState> state_;
};

}  // namespace haloport
