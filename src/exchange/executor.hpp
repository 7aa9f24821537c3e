// The one executor. It runs the plans of halos, redistributions, shifts and products.
#pragma once

#include "comm/agreement.hpp"
#include "exchange/compiled_plan.hpp"
#include "transport/started_operation.hpp"
#include "transport/wait.hpp"

#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace haloport::detail {

/// The addresses of a plan's arrays for one run.
using Arrays = std::span<std::byte* const>;

/// Who advances a run.
enum class Mode {
  blocking,    ///< only `finish`
  background,  ///< also every wait of this process
};

/// Owns an edge to each peer, and runs one plan at a time over them. A run allocates nothing.
class Executor final : public transport::StartedOperation {
 public:
  using Plan = CompiledPlan;
  using PlanPointer = std::shared_ptr<Plan>;

  /// Only `std::make_shared` may call it.
  explicit Executor(transport::Group& group, PlanMemory memory = {})
      : group_(&group), rank_(group.rank()), memory_(std::move(memory)) {}

  /// Settles the agreement under which the plans were made, opens the edges that they need, and compiles
  /// them. `later` is one that `compile` may get after that. Collective, and throws on all ranks or on none.
  std::vector<PlanPointer> prepare(std::span<const ExchangePlan> plans, Agreement& agreement,
                                   const ExchangePlan& later = {});
  /// Opens edges for plans that `compile` gets later. Collective, before any run.
  void open_edges(const EdgeSizes& sizes, const std::string& call) {
    edges_.open(*group_, sizes, memory_, call);
  }
  /// For a plan whose peers have edges already. Involves no other rank.
  [[nodiscard]] PlanPointer compile(const ExchangePlan& plan, const std::string& call);
  [[nodiscard]] const PlanMemory& memory() const noexcept { return memory_; }
  /// Orders the work on a device after what is queued on `stream`, and before what is queued later.
  void set_stream(void* stream, const std::string& call);
  [[nodiscard]] const EdgeCache& edges() const noexcept { return edges_; }

  /// Sends what the edges have room for. `how` is the reduction of a plan from `reversed`. It waits only
  /// after an abandoned run, for the rest of that.
  [[gnu::flatten]] void start(const PlanPointer& plan, Arrays arrays, Mode mode,
                              std::optional<Reduction> how = {});
  /// Does what needs no waiting, and tells whether the run is over. If this or `finish` throws, the run is
  /// abandoned.
  bool advance();
  [[gnu::flatten]] void finish();
  /// Leaves the caller's arrays alone from now on. A `buffered` plan goes on serving its peers. Another tells
  /// those peers that still expect data that it has given up.
  void abandon() noexcept;

 private:
  using Peer = Plan::Peer;
  using PlanStage = Plan::CompiledStage;

  struct PackedPiece {
    transport::Edge* edge;
    std::size_t lane;
    std::size_t bytes;
  };

  enum class State {
    running,
    relaying,  // abandoned, but the peers still get their data
    given_up,  // abandoned: it sends empty pieces, and drops those that arrive
  };

  [[gnu::noinline]] transport::Progress advance_in_background() noexcept override;
  void claim() noexcept {
    if (plan_ && plan_->forwards) withdraw();
  }
  [[gnu::noinline]] void discard_run();
  template <class Step>
  auto or_abandon(const Step& step);

  bool proceed();
  void open_stages();
  void open(PlanStage& stage);
  void close(const PlanStage& stage);
  void send_piece(Peer& peer);
  [[gnu::noinline]] void send_in_parallel(Peer& peer);
  [[gnu::noinline]] void send_unmarked(Peer& peer);
  [[nodiscard]] bool can_lend() const noexcept;
  [[nodiscard, gnu::noinline]] bool has_lent() const noexcept;
  void hand_over(Peer& peer, std::size_t lane, std::size_t bytes);
  void flush() {
    if (memory_.packer.queue() != nullptr) flush_device();
  }
  [[gnu::noinline]] void flush_device();
  bool take_piece(Peer& peer);
  [[gnu::noinline]] void copy_in_idle_time(const PlanStage& stage, std::size_t until) noexcept;
  [[gnu::noinline]] void poison() const noexcept;
  [[gnu::noinline]] void refuse_piece(const Peer& peer, std::size_t mark);

  void wait_for_piece();
  [[nodiscard]] const Peer& late_peer() const;
  [[nodiscard]] int awaited_rank() const;
  [[nodiscard, gnu::noinline]] transport::Wait waiting() const;

  PlanPointer plan_;
  std::size_t opened_ = 0;  // stages whose first pieces are sent
  std::size_t closed_ = 0;  // stages that are over
  std::size_t taken_ = 0;   // pieces of this run
  std::size_t copied_ = 0;  // slices that have filled idle time
  SlicePosition idle_copy_;
  std::size_t mark_ = 0;
  Mode mode_ = Mode::blocking;
  State state_ = State::running;
  std::int64_t runs_ = 0;
  std::exception_ptr failure_;  // of this run, for its owner to throw
  std::string out_of_step_;     // why no further run is possible
  transport::Poll poll_;
  transport::Group* group_;  // an abandoned run may outlive it
  int rank_;
  PlanMemory memory_;
  EdgeCache edges_;
  std::vector<PackedPiece> packed_;  // that wait for the device
};

}  // namespace haloport::detail
