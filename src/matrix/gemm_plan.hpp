// The plan of a product. Nothing here communicates.
//
// One operand stays where it is, and spans two of the three indices. The third is taken in panels. For each,
// a rank gets the parts of the other factors that match its part of the one that stays. If C is among those
// that move, its owners get the ranks' terms instead, and add them in a fixed order.
#pragma once

#include "exchange/plan.hpp"
#include "redistribution/distribution.hpp"

#include <haloport/gemm.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace haloport::detail {

/// The operands and the indices of C(m, n) += A(m, k) B(k, n).
enum GemmOperand : std::size_t { operand_a, operand_b, operand_c };
enum GemmIndex : std::size_t { index_m, index_n, index_k };
inline constexpr std::size_t first_target = 3;

/// The most that a panel takes. A rank has up to four.
inline constexpr std::int64_t gemm_panel_bytes = std::int64_t{8} << 20;

/// One local product on each rank.
struct GemmTask {
  std::array<Selection, 3> selections;  ///< by index
  std::array<std::int64_t, 3> sizes{};  ///< this rank's m, n and k; zeros if it has nothing to do
  bool first = false;                   ///< whether no task before it adds to its part of C
  std::int64_t terms = 0;               ///< that C's owners get, if it moves
  /// For a factor whose panel lies in this rank's own storage as the BLAS wants it, the offset in bytes.
  std::array<std::optional<std::int64_t>, 3> in_own_storage{};
};

struct GemmPlan {
  /// The shapes match, and no size is 0.
  GemmPlan(std::array<Distribution, 3> distributions, const GemmSpec& spec, int rank);

  std::array<Distribution, 3> operands;
  std::array<std::array<GemmIndex, 2>, 3> indices;  ///< of each operand's rows and columns
  GemmOperand stays = operand_c;
  std::vector<GemmTask> tasks;
  /// Move t travels during task t - 1. It brings the factors of task t, and takes away the terms of task
  /// t - 2. Its arrays are a source for each operand, and from `first_target` on a target for each.
  std::vector<ExchangePlan> moves;
  /// Bytes of each operand's panel on this rank, and of the terms that it gets.
  std::array<std::int64_t, 3> panel_bytes{};
  std::int64_t term_bytes = 0;
};

}  // namespace haloport::detail
