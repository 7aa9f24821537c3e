// How a collective call throws on all ranks or on none.
#pragma once

#include "core/function_ref.hpp"
#include "core/text.hpp"
#include "transport/group.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace haloport::detail {

/// Collects this rank's view of a collective call. When all agree, settling costs one small reduction.
class Agreement {
 public:
  /// `call` opens the messages, as in `Halo "pressure"`.
  Agreement(transport::Group& group, std::string call);

  /// Runs local work, unless some has failed already. `settle` throws what it threw, on every rank.
  void attempt(FunctionRef<void()> work);

  /// A value that must be the same on every rank. A difference reads
  /// "`subject` 2`unit` on rank 3 but 1 on rank 0; `remedy`".
  template <class T>
  void same(std::string subject, const T& value, std::string_view remedy, std::string_view unit = {}) {
    terms_.push_back({std::move(subject), concat(value), remedy, unit});
  }

  /// A plan's name, which alone tells apart two plans with the same options.
  void same_name(std::string_view name);

  /// Throws on every rank if any has failed or differs from rank 0. Collective.
  void settle();

  /// The lowest rank that gives true, or the group's size. Collective.
  int first_rank_with(bool claim);

  /// For the report of a wait in this call.
  [[nodiscard]] transport::Wait waiting() const;

 private:
  struct Term {
    std::string subject;
    std::string value;
    std::string_view remedy;
    std::string_view unit;
  };

  [[nodiscard]] std::string serialised() const;
  [[nodiscard]] std::string difference_from(std::string_view first_rank) const;
  std::string broadcast(std::string text, int root);

  transport::Group* group_;
  std::string call_;
  std::vector<Term> terms_;
  std::string failure_;
};

/// For work that mixes local and collective steps, each of which opens with an agreement: a rank that runs
/// out of memory between them says so in the next. Collective.
void despite_lack_of_memory(transport::Group& group, const std::string& call, FunctionRef<void()> work);

}  // namespace haloport::detail
