// Ghost particles that follow their owners: plans over the lists that `find_ghosts` has made.
#pragma once

#include "core/dropped_call.hpp"
#include "exchange/executor.hpp"
#include "particles/elastic_buffer.hpp"
#include "particles/entries.hpp"

#include <map>
#include <optional>
#include <vector>

namespace haloport::detail {

/// Consecutive ghosts whose positions are shifted alike.
struct ShiftedGhosts {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::array<double, max_axes> shift{};
};

struct GhostLists {
  struct Peer {
    EntryList sent{};
    std::int64_t first = 0;  ///< of the ghosts that come from it
    std::int64_t received = 0;
  };

  /// Adds the shifts to one array of positions: all of them, or with an array for each axis those of `axis`.
  void shift(const ParticleArray& positions, std::size_t axis) const noexcept;

  std::map<int, Peer> peers{};  ///< with this rank
  std::vector<ShiftedGhosts> shifted{};
};

class GhostExchange {
 public:
  GhostExchange(Comm comm, std::string call) : comm_(std::move(comm)), call_(std::move(call)) {}

  /// Whether the edges are too small for sending these lists, or have long been too large.
  [[nodiscard]] bool needs_edges(const GhostLists& lists, ParticleArrays arrays);
  /// Takes new lists. With `opens_edges`, which all ranks then give, it is collective.
  void use(GhostLists lists, bool opens_edges);
  [[nodiscard]] const GhostLists& lists() const noexcept { return lists_; }

  /// Throws if a call is in flight, or has been dropped.
  void check_idle(const char* call);
  /// The arrays have been checked.
  void start(GhostCall call, ParticleArrays arrays, Mode mode);
  /// These four come only after a start, and end the call unless `test` returns false.
  bool test();
  void finish();
  void cancel() noexcept;
  void drop() noexcept;
  void stop_advancing() const noexcept { executor_->withdraw(); }

 private:
  [[nodiscard]] ExchangePlan plan_for(GhostCall call, ParticleArrays arrays) const;
  void complete();

  Comm comm_;
  std::string call_;
  GhostLists lists_;
  std::shared_ptr<Executor> executor_;
  std::map<int, std::int64_t> room_;  // the bytes that each edge holds
  std::int64_t bytes_a_ghost_ = 0;    // the most of any call
  Underuse underuse_;
  std::vector<std::pair<std::uint64_t, Executor::PlanPointer>> plans_;  // by signature
  std::vector<std::uint64_t> signatures_;  // this rank's, and then what each peer has sent
  std::vector<std::byte*> addresses_;
  std::vector<ParticleArray> to_shift_;
  bool in_flight_ = false;
  DroppedCall dropped_;
};

const char* name_of(GhostCall call);

}  // namespace haloport::detail
