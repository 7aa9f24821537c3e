#include "placement/choose_ranks.hpp"

#include "core/checks.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

namespace haloport::placement {

using namespace detail;

namespace {

__extension__ using Wide = __int128;

// The best use of some number of ranks on the axes from one on.
struct Choice {
  std::int64_t busy = 1;  // ranks that get a cell
  Wide halo = 0;          // cells on all cuts
  Index ranks;
};

std::vector<std::int64_t> divisors_of(std::int64_t number) {
  std::vector<std::int64_t> divisors;
  for (std::int64_t d = 1; d * d <= number; ++d) {
    if (number % d != 0) continue;
    divisors.push_back(d);
    if (d * d != number) divisors.push_back(number / d);
  }
  std::ranges::sort(divisors);
  return divisors;
}

// The ranks that are left for the open axes.
std::int64_t check_fit(int size, const Index& ranks, std::string_view call) {
  if (std::ranges::min(ranks) < 0)
    fail(call, ": ranks is ", ranks, "; give each axis a positive count, or 0 to have it chosen");
  Index fixed = ranks;
  std::ranges::replace(fixed, 0, 1);
  const std::optional<std::int64_t> product = checked_product(fixed);
  const bool open = std::ranges::count(ranks, 0) > 0;
  if (product && (open ? size % *product == 0 : size == *product)) return size / *product;

  const std::string needs = product ? concat(*product) : "more than 2^63";
  fail(call, ": a ", shape_text(ranks), " process grid needs ", open ? "a multiple of " : "", needs,
       " ranks, but the communicator has ", size, "; change ranks, or leave ", open ? "more" : "some",
       " entries 0 to have them chosen");
}

}  // namespace

Index choose_ranks(int size, const Index& ranks, const Index& cells, std::string_view call) {
  const std::int64_t free_ranks = check_fit(size, ranks, call);
  const std::vector<std::int64_t> divisors = divisors_of(free_ranks);

  // From the last axis back, for every number of ranks that the earlier axes could leave.
  std::map<std::int64_t, Choice> best{{1, {.ranks = ranks}}};
  for (int axis = ranks.size() - 1; axis >= 0; --axis) {
    if (ranks[axis] != 0) continue;
    const Wide face = cells.empty() ? 1 : *checked_product(cells) / cells[axis];
    std::map<std::int64_t, Choice> next;
    for (const std::int64_t here : divisors) {
      for (const auto& [later, rest] : best) {
        if (free_ranks / here % later != 0) continue;
        Choice choice{.busy = rest.busy * (cells.empty() ? here : std::min(here, cells[axis])),
                      .halo = rest.halo + face * here,
                      .ranks = rest.ranks};
        choice.ranks[axis] = here;
        // `here` rises, so an equal choice replaces the earlier one.
        Choice& kept = next.try_emplace(here * later, choice).first->second;
        if (std::tuple(-choice.busy, choice.halo) <= std::tuple(-kept.busy, kept.halo)) kept = choice;
      }
    }
    best = std::move(next);
  }
  return best.at(free_ranks).ranks;
}

}  // namespace haloport::placement
