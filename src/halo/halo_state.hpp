// What a Halo stands for: its schedules, and the call in flight.
#pragma once

#include "field/field_shape.hpp"
#include "halo/cartesian/halo_plan.hpp"
#include "halo/schedule.hpp"
#include "pack/copy.hpp"

#include <haloport/halo.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace haloport::detail {

class HaloState {
 public:
  /// Collective.
  HaloState(const HaloSpec& spec, const FieldList& fields);

  void exchange(const FieldList& fields);
  void start(const FieldList& fields);
  /// Collective the first time.
  void start_accumulate(Reduction how, const FieldList& fields);
  /// These four come only after a start, and end the call unless `test` returns false.
  bool test();
  void finish();
  void abandon() noexcept;
  /// As `abandon`, for a call that the user has lost. Unless an exception did that, the next use is refused.
  void drop() noexcept;

  [[nodiscard]] const std::string& call() const noexcept { return call_; }
  [[nodiscard]] const Overlap& overlap(Flow flow) const {
    return (flow == Flow::to_ghosts ? split_ : sums_)->overlap();
  }
  [[nodiscard]] std::vector<HaloPeer> peers() const { return (staged_ ? staged_ : split_)->peers(); }

 private:
  struct Constant {
    Copy copy;
    std::vector<std::byte> cell;
  };

  void take_fields(const HaloSpec& spec, const FieldList& fields, const Grid& grid);
  [[nodiscard]] HaloPlan plan(const HaloSpec& spec, Flow flow) const;
  void prepare_exchanges(transport::Group& group, const Grid& grid);
  void prepare_sums(Reduction how);
  [[noreturn]] void refuse_field(std::size_t number, const FieldShape& given) const;

  void bind(const FieldList& fields);
  void begin_exchange(Schedule& schedule, const FieldList& fields, bool blocking);
  void conclude(const Schedule& schedule);

  std::string call_;
  diagnosis::ProfileCounters* counters_ = nullptr;
  HaloSpec spec_;
  std::int64_t number_ = 0;  // tells this plan from others, and is the same on every rank
  std::vector<std::shared_ptr<const FieldShape>> shapes_;
  std::vector<Nesting> wires_;

  std::optional<Schedule> split_;
  std::optional<Schedule> staged_;  // for a blocking exchange, where that is cheaper
  std::optional<Schedule> sums_;
  Reduction how_ = Reduction::sum;
  std::vector<Constant> constants_;
  std::vector<WallCall> calls_;

  std::vector<std::byte*> storages_;
  std::vector<std::byte*> distinct_;  // the last storages in which no field came twice
  std::vector<AnyField> given_;       // only for the calls
  Schedule* in_flight_ = nullptr;
  int exceptions_ = 0;       // that were unwinding when it started
  bool unfinished_ = false;  // whether the last call was dropped by mistake
};

}  // namespace haloport::detail
