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

// A way to divide some number of ranks among one axis and all later ones.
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

// Of equal choices, the one with more ranks on the earlier axis is better.
void keep_among_best(const Choice& choice, Table<Choice>& best, int count) {
  const auto better = [](const Choice& a, const Choice& b) {
    if (a.busy != b.busy || a.halo != b.halo)
      return std::tuple(-a.busy, a.halo) < std::tuple(-b.busy, b.halo);
    return std::ranges::lexicographical_compare(b.ranks, a.ranks);
  };
  best.insert(std::ranges::lower_bound(best, choice, better), choice);
  if (best.count() > count) best.pop_back();
}

}  // namespace

void check_fit(int size, const Index& ranks, std::string_view call, std::string_view holder) {
  if (std::ranges::min(ranks) < 0)
    fail(call, ": ranks is ", ranks, "; give each axis a positive count, or 0 to have it chosen");
  Index fixed = ranks;
  std::ranges::replace(fixed, 0, 1);
  const std::optional<std::int64_t> product = checked_product(fixed);
  const bool open = std::ranges::count(ranks, 0) > 0;
  if (product && (open ? size % *product == 0 : size == *product)) return;

  const std::string needs = product ? concat(*product) : "more than 2^63";
  fail(call, ": a ", shape_text(ranks), " process grid needs ", open ? "a multiple of " : "", needs,
       " ranks, but ", holder, " has ", size, "; change ranks, or leave ", open ? "more" : "some",
       " entries 0 to have them chosen");
}

Table<Index> best_shapes(int size, const Index& ranks, const Index& cells, bool divide, int count) {
  Index fixed = ranks;
  std::ranges::replace(fixed, 0, 1);
  const std::int64_t free_ranks = size / *checked_product(fixed);
  const std::vector<std::int64_t> divisors = divisors_of(free_ranks);

  // Dynamic programming from the last axis back, for every number of ranks that the earlier axes could leave.
  std::map<std::int64_t, Table<Choice>> best{{1, Table<Choice>(1, {.ranks = ranks})}};
  for (int axis = ranks.size() - 1; axis >= 0; --axis) {
    if (ranks[axis] != 0) continue;
    const Wide face = cells.empty() ? 1 : *checked_product(cells) / cells[axis];
    std::map<std::int64_t, Table<Choice>> next;
    for (const std::int64_t here : divisors) {
      if (divide && cells[axis] % here != 0) continue;
      for (const auto& [later, rests] : best) {
        if (free_ranks / here % later != 0) continue;
        for (Choice choice : rests) {
          choice.busy *= cells.empty() ? here : std::min(here, cells[axis]);
          choice.halo += face * here;
          choice.ranks[axis] = here;
          keep_among_best(choice, next[here * later], count);
        }
      }
    }
    best = std::move(next);
  }
  Table<Index> shapes;
  for (const Choice& choice : best[free_ranks]) {
    if (choice.busy == best[free_ranks][0].busy) shapes.push_back(choice.ranks);
  }
  return shapes;
}

}  // namespace haloport::placement
