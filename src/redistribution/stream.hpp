// Running a stream's plan over two lanes to each peer.
#pragma once

#include "core/memory.hpp"
#include "diagnosis/profile.hpp"
#include "redistribution/stream_plan.hpp"
#include "transport/edge.hpp"
#include "transport/group.hpp"

#include <haloport/comm.hpp>

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace haloport::detail {

/// The edges that streams run over, one stream at a time.
class StreamPorts {
 public:
  struct Port {
    std::unique_ptr<transport::Edge> edge;
    std::size_t capacity = 0;
    std::size_t sent = 0;  ///< pieces so far; they alternate over the lanes
    std::size_t taken = 0;
  };

  /// Opens the edges that are missing or too small. Collective.
  void open(transport::Group& group, const Capacities& capacities, const std::string& call);

  Port& to(int rank) { return ports_.find(rank)->second; }
  [[nodiscard]] const transport::Group& group() const noexcept { return *group_; }

 private:
  const transport::Group* group_ = nullptr;
  std::map<int, Port> ports_;
};

/// What the one-off calls on a communicator share, so that only the first pays for it.
class StreamStore {
 public:
  static StreamStore& of(const Comm& comm);

  /// Ports with at least these capacities. Collective.
  StreamPorts& ports(transport::Group& group, Capacities capacities, const std::string& call);
  /// At least this many bytes, valid until the next call.
  std::byte* work_space(std::size_t bytes);

 private:
  StreamPorts ports_;
  Bytes work_;
  std::size_t work_bytes_ = 0;
};

/// The arrays that a copy reads and writes, by its `field()`.
struct StreamArrays {
  std::array<const std::byte*, 3> sources{};
  std::array<std::byte*, 3> targets{};
};

/// One run of a plan. It borrows the plan and the ports, and allocates nothing.
class Stream {
 public:
  /// Sends the first pieces. It writes no target, unless the plan saves to one.
  Stream(const StreamPlan& plan, StreamPorts& ports, const StreamArrays& arrays,
         diagnosis::ProfileCounters* counters);

  /// Does what it can without waiting, and tells whether all is done.
  bool advance();
  /// After an `advance` that failed, for a caller who polls.
  void missed(std::string_view call);
  void finish(std::string_view call);

 private:
  void pack();
  bool unpack();
  void copy_local(std::size_t until) noexcept;
  [[nodiscard]] int late_rank() const { return plan_->steps[unpacked_].rounds[round_].rank; }
  [[nodiscard]] transport::Wait waiting(std::string_view call) const;
  void while_waiting(FunctionRef<void()> idle) const;

  const StreamPlan* plan_;
  StreamPorts* ports_;
  StreamArrays arrays_;
  diagnosis::ProfileCounters* counters_;
  std::size_t packed_ = 0;    // steps
  std::size_t unpacked_ = 0;  // steps
  std::size_t round_ = 0;     // within the step that is being unpacked
  std::size_t copied_ = 0;
  transport::Poll poll_;
};

}  // namespace haloport::detail
