#include "comm/signature.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace haloport::detail {

const char* name_of(CommCall call) {
  switch (call) {
    case CommCall::barrier: return "Comm::barrier";
    case CommCall::sleeping_barrier: return "Comm::sleeping_barrier";
    case CommCall::sum: return "Comm::sum";
    case CommCall::min: return "Comm::min";
    case CommCall::max: return "Comm::max";
    case CommCall::any: return "Comm::any";
    case CommCall::all: return "Comm::all";
    case CommCall::exact_sum: return "Comm::exact_sum";
    case CommCall::exclusive_scan: return "Comm::exclusive_scan";
    case CommCall::start_sum: return "Comm::start_sum";
    case CommCall::broadcast: return "Comm::broadcast";
    case CommCall::gather: return "Comm::gather";
    case CommCall::all_gather: return "Comm::all_gather";
    case CommCall::scatter: return "Comm::scatter";
    case CommCall::split: return "Comm::split";
    case CommCall::pass_token: return "Comm::pass_token";
    case CommCall::transfer: return "Comm::transfer";
    case CommCall::shift: return "ProcessGrid::shift";
    case CommCall::sparse_exchange: return "Comm::sparse_exchange";
    case CommCall::none: break;
  }
  return "no call";
}

std::array<Signature::Term, 4> Signature::terms() const {
  const ElementType number{.kind = static_cast<ElementType::Kind>(rest_ >> kind_shift & 7),
                           .size = rest_ >> size_shift & most_size};
  const bool located = (rest_ >> located_shift & 1) != 0;
  const std::size_t element = located ? 2 * std::max(number.size, sizeof(std::int64_t)) : number.size;
  return {
      {{"the call is", name(), "make the calls in the same order on every rank"},
       {"the root is", concat(static_cast<std::int32_t>(rest_ >> root_shift)), "give every rank the same"},
       {"the element is", concat(number, located ? " with a location" : ""), "give every rank the same type"},
       {"the count is", concat(bytes_ / std::max<std::size_t>(element, 1)),
        "give every rank as many elements"}}};
}

std::string difference_text(const Signature& a, int rank_a, const Signature& b, int rank_b) {
  const std::array<Signature::Term, 4> first = a.terms();
  const std::array<Signature::Term, 4> second = b.terms();
  std::size_t i = 0;
  while (i + 1 < first.size() && first[i].value == second[i].value) ++i;
  return concat(first[i].subject, " ", first[i].value, " on rank ", rank_a, " but ", second[i].value,
                " on rank ", rank_b, "; ", first[i].remedy);
}

}  // namespace haloport::detail
