// How a collective call throws on all ranks or on none.
#pragma once

#include "core/function_ref.hpp"
#include "core/text.hpp"
#include "transport/group.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace haloport::detail {

/// Collects this rank's arguments and errors. If all ranks agree, `settle` costs one small reduction.
class Agreement {
 public:
  /// `call` opens the messages, as in `Halo "pressure"`.
  Agreement(transport::Group& group, std::string call);

  /// Runs local work, unless earlier work has failed. `settle` rethrows its error on every rank.
  void attempt(FunctionRef<void()> work);
  /// The same for work on other ranks' data, whose error names them and not this rank.
  void attempt_for_others(FunctionRef<void()> work);
  [[nodiscard]] bool has_failed() const noexcept { return !failure_.empty(); }

  /// A value that must be the same on every rank. A difference reads
  /// "`subject` 2`unit` on rank 3 but 1 on rank 0; `remedy`".
  template <class T>
  void same(std::string subject, const T& value, std::string_view remedy, std::string_view unit = {}) {
    terms_.push_back({std::move(subject), concat(value), remedy, unit});
  }

  /// Compares a plan's name, the only thing that distinguishes two plans with the same options.
  void same_name(std::string_view name);

  /// Throws on every rank if any has failed or differs from rank 0. Collective.
  void settle();

  /// The lowest rank that passes true, or the group's size if none does. Collective.
  int first_rank_with(bool claim);

  /// The root's text. Collective.
  std::string broadcast(std::string text, int root);

  /// Describes this call, for the report of a long wait.
  [[nodiscard]] transport::Wait waiting() const;
  [[nodiscard]] transport::Group& group() const noexcept { return *group_; }
  [[nodiscard]] const std::string& call() const noexcept { return call_; }

 private:
  struct Term {
    std::string subject;
    std::string value;
    std::string_view remedy;
    std::string_view unit;
  };

  [[nodiscard]] std::string serialised() const;
  [[nodiscard]] std::string difference_from(std::string_view first_rank) const;

  transport::Group* group_;
  std::string call_;
  std::vector<Term> terms_;
  std::string failure_;
  bool names_rank_ = true;
};

/// Runs `work`, whose collective steps must each start with an Agreement. A rank that runs out of memory
/// between two steps joins the next Agreement with that error, so all ranks throw. Collective.
void share_out_of_memory(transport::Group& group, const std::string& call, FunctionRef<void()> work);

}  // namespace haloport::detail
