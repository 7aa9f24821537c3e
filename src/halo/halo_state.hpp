// What a Halo stands for: its executor and plans, and the call in flight.
#pragma once

#include "core/dropped_call.hpp"
#include "exchange/executor.hpp"
#include "field/field_shape.hpp"
#include "halo/blocks/block_plan.hpp"
#include "halo/cartesian/halo_plan.hpp"
#include "halo/indexed/list_plan.hpp"

#include <haloport/halo.hpp>

#include <memory>
#include <mutex>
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
  /// An accumulation, or a combination.
  void start_reduction(Reduction how, const FieldList& fields, bool combines);
  /// These four come only after a start, and end the call unless `test` returns false.
  bool test();
  void finish();
  void abandon() noexcept;
  /// As `abandon`, for a call that the user has lost. Unless an exception did that, the next use is refused.
  void drop() noexcept;

  [[nodiscard]] const std::string& call() const noexcept { return call_; }
  [[nodiscard]] Executor& executor() const noexcept { return *executor_; }
  /// Each is for one kind of plan, and refuses the other in the name of `method`.
  [[nodiscard]] const Overlap& overlap(Flow flow, std::string_view method) const;
  [[nodiscard]] const Overlap& block_overlap(Flow flow, std::size_t block) const;
  [[nodiscard]] const EntryOverlap& entry_overlap(std::string_view method) const;
  [[nodiscard]] std::vector<HaloPeer> peers() const;
  void set_stream(void* stream);

 private:
  void take_fields(const HaloSpec& spec, const FieldList& fields, const FieldShape& first);
  void agree_on_wires(Agreement& agreement);
  [[nodiscard]] HaloPlan plan(Flow flow) const;
  [[nodiscard]] ExchangePlan plan_on_map(Flow flow) const;
  [[nodiscard]] std::int64_t rings() const;
  void prepare_exchanges(transport::Group& group);
  void prepare_sums(Reduction how);
  [[noreturn]] void refuse_field(std::size_t number, const FieldShape& given) const;

  void bind(const FieldList& fields, bool combines = false);
  void call_walls();

  std::string call_;
  HaloSpec spec_;
  std::vector<std::shared_ptr<const FieldShape>> shapes_;
  std::vector<Residence> residences_;
  std::vector<Nesting> wires_;           // on a grid
  std::vector<std::uint64_t> together_;  // on an index map: `has_components_together` on every rank
  BlockTraffic traffic_;                 // on blocks
  bool combines_ = false;                // whether that map is a shared one

  std::shared_ptr<Executor> executor_;
  Executor::PlanPointer blocking_;
  Executor::PlanPointer started_;  // mostly the same
  Executor::PlanPointer sums_;     // from the first accumulation on
  std::optional<Reduction> how_;   // of the last accumulation
  Overlap exchange_overlap_;
  Overlap sum_overlap_;
  mutable EntryOverlap entry_overlap_;  // as long as the map, so it waits until it is asked for
  mutable std::array<std::vector<Overlap>, 2> block_overlaps_;  // likewise, by flow
  mutable std::once_flag has_overlap_;
  std::vector<WallCall> calls_;

  std::size_t arrays_a_field_ = 1;
  std::vector<std::byte*> storages_;
  std::vector<std::byte*> distinct_;  // the last storages in which no field came twice
  std::vector<AnyField> given_;       // only for the walls' callbacks
  std::optional<Flow> in_flight_;
  DroppedCall dropped_;
};

}  // namespace haloport::detail
