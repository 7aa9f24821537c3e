// A plan made ready to run: its stages, one after another.
#pragma once

#include "core/memory.hpp"
#include "halo/cartesian/halo_plan.hpp"
#include "halo/courier.hpp"

#include <string>
#include <vector>

namespace haloport::detail {

class Schedule {
 public:
  /// Opens the edges. `call` names the plan in messages. Collective.
  Schedule(transport::Group& group, const HaloPlan& plan, Flow flow, const std::string& call);

  /// `blocking` says that `finish` follows at once.
  void start(Storages fields, bool blocking);
  /// These three come only after `start`, and end the run unless `test` returns false.
  bool test(Storages fields);
  void finish(Storages fields);
  void abandon() noexcept;

  /// After a `test` that failed.
  void missed() { steps_[current_].courier.missed(); }

  /// For sums.
  void combine_by(Reduction how);

  [[nodiscard]] const Overlap& overlap() const noexcept { return overlap_; }
  [[nodiscard]] std::vector<HaloPeer> peers() const;

 private:
  struct Step {
    Courier courier;
    std::vector<Copy> while_sending;
    std::vector<Copy> after_receiving;
    std::vector<Copy> fused;  // what a blocking call runs instead, if any
  };

  // A NaN of every floating-point type.
  struct alignas(16) Poison {
    std::uint64_t low = ~std::uint64_t{0};
    std::uint64_t high = low;
  };

  void launch(Storages fields);
  void conclude_step(Storages fields);
  void restore(Storages fields) const noexcept;
  void poison(Storages fields) const noexcept;

  std::string call_;
  std::vector<Step> steps_;
  Overlap overlap_;
  Piece save_;
  Piece restore_;
  Bytes saved_;
  std::vector<Poison> poison_;  // with HALOPORT_POISON
  std::size_t current_ = 0;
  bool blocking_ = false;
  bool abandoned_ = false;
};

}  // namespace haloport::detail
