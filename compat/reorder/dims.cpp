// MPI_Dims_create. It ignores the machine, since the standard promises extents that are as close as possible.
#include "errors.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

namespace haloport::reorder {

namespace {

// The factors with the least sum, which cut a cube with the least area. Of equal sums the closest win.
class Balancer {
 public:
  Balancer(int product, std::size_t count) : trial_(count, 1) {
    for (int d = 1; d <= product / d; ++d) {
      if (product % d != 0) continue;
      divisors_.push_back(d);
      if (d != product / d) divisors_.push_back(product / d);
    }
    std::ranges::sort(divisors_);
    extend(0, product, 0);
  }

  // In non-increasing order.
  [[nodiscard]] const std::vector<int>& factors() const { return best_; }

 private:
  // `excess` is the sum so far, less 1 for each factor.
  void extend(std::size_t at, int rest, std::int64_t excess) {
    if (rest == 1) {
      const std::tuple score(excess, trial_.front() - trial_.back());
      if (best_.empty() || score < score_) std::tie(best_, score_) = std::tie(trial_, score);
      return;
    }
    if (at == trial_.size()) return;
    for (const int factor : std::span(divisors_).subspan(1)) {
      const std::int64_t sum = excess + factor - 1;
      if ((at > 0 && factor > trial_[at - 1]) || (!best_.empty() && sum > std::get<0>(score_))) break;
      if (rest % factor != 0) continue;
      trial_[at] = factor;
      extend(at + 1, rest / factor, sum);
    }
    trial_[at] = 1;
  }

  std::vector<int> divisors_;
  std::vector<int> trial_;
  std::vector<int> best_;
  std::tuple<std::int64_t, int> score_;
};

// The ranks that the fixed entries leave; 0 if the call is invalid or has nothing to choose.
int ranks_left(int size, std::span<const int> dims) {
  if (size < 1 || std::ranges::count(dims, 0) == 0) return 0;
  for (const int extent : dims) {
    if (extent < 0 || (extent > 0 && size % extent != 0)) return 0;
    size /= std::max(extent, 1);
  }
  return size;
}

}  // namespace
}  // namespace haloport::reorder

int MPI_Dims_create(int nnodes, int ndims, int dims[]) {
  using namespace haloport::reorder;
  const std::span extents(dims, dims != nullptr && ndims > 0 ? static_cast<std::size_t>(ndims) : 0);
  const int rest = ranks_left(nnodes, extents);
  if (rest == 0) return PMPI_Dims_create(nnodes, ndims, dims);
  return guarded("MPI_Dims_create", MPI_COMM_WORLD, [&] {
    const std::vector<int> entries =
        Balancer(rest, static_cast<std::size_t>(std::ranges::count(extents, 0))).factors();
    for (auto next = entries.begin(); int& extent : extents) {
      if (extent == 0) extent = *next++;
    }
    return MPI_SUCCESS;
  });
}
