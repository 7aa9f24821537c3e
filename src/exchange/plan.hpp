// What a planner makes and the executor runs: which elements go to which peer. Plain data.
#pragma once

#include "pack/transfer.hpp"

#include <haloport/route.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace haloport::detail {

/// Only the source of a send counts, and only the target and the effect of a receive. The peer lists the same
/// transfers in the same order, with the same counts.
struct PeerTransfers {
  int rank = no_rank;  ///< may be this rank's own, for data that has to pass through a buffer
  std::vector<Transfer> sends{};
  std::vector<Transfer> receives{};
  std::string label{};  ///< for the report of a long wait, such as "high side of axis 0"
};

/// One round of messages, with the copies within this rank. Each list runs in its order.
struct Stage {
  std::vector<PeerTransfers> peers{};
  std::vector<Transfer> while_sending{};
  std::vector<Transfer> after_receiving{};
  /// If there are any, a blocking call may run these after receiving, in place of both other lists.
  std::vector<Transfer> fused{};
};

/// A transfer whose source is `cell`, and not an array.
struct ConstantFill {
  Transfer transfer;
  std::vector<std::byte> cell;
};

/// Which order the executor has to keep.
enum class Ordering {
  /// A stage begins when the one before has ended. `while_sending` runs before anything is unpacked.
  by_stage,
  /// The same, and the peers are unpacked in their order, whichever arrives first. Sums need that.
  by_peer,
  /// Each stage is one piece for a peer, and is packed before it is unpacked, so that one array can be both
  /// source and target. The next stage may be packed early.
  in_place,
  /// No target is a source. Nothing is written at the start, and `while_sending` fills idle time.
  none,
};

inline constexpr std::int64_t all_bytes = std::numeric_limits<std::int64_t>::max();

struct ExchangePlan {
  /// How many arrays the caller gives to each run. The scratch arrays have the numbers after those.
  std::size_t arrays = 0;
  /// The sizes of arrays that the executor allocates.
  std::vector<std::int64_t> scratch{};
  std::vector<Stage> stages{};
  std::vector<ConstantFill> fills{};
  Ordering ordering = Ordering::by_stage;
  /// The bytes for each peer that a stage should send at once. With less than all, the rest is streamed.
  /// With 0 the link chooses.
  std::int64_t send_ahead = all_bytes;
  /// The most peers that any rank has. Where the link chooses, they share the cap on buffers.
  std::int64_t most_peers = 1;
  /// Whether the caller's arrays are touched only by a first stage without peers, and by the last stage's
  /// `after_receiving`. Such a plan still serves its peers after it was cancelled.
  bool buffered = false;
  /// For one stage that sends all at once, in host memory, and writes nothing that it reads: whether MPI may
  /// move large pieces of a blocking run straight between the caller's arrays.
  bool lends_arrays = false;
  /// Whether a start sets every byte that is still to come to 0xFF.
  bool poisons = false;
  /// Whether it changes the storage order, so that no piece lies in one run at either end.
  bool transposes = false;
  /// Whether it is the reverse of another plan over the same edges. Peers that mix the two up are told so.
  bool backwards = false;

  /// Returns the new array's number.
  std::size_t add_scratch(std::int64_t bytes = 0);
  /// Makes the last scratch array longer, and returns the offset of the new bytes.
  std::int64_t extend_scratch(std::int64_t bytes);
};

/// The transpose of a plan without `after_receiving`: each target is added to its source.
ExchangePlan reversed(ExchangePlan plan);

/// For a plan of one stage: a `buffered` one with the same messages and the same result. Its second stage has
/// the peers, whose sends, and whose receives, lie one after another in one scratch array.
ExchangePlan through_scratch(ExchangePlan plan);

}  // namespace haloport::detail
