/// \file
/// For the Python package: ranks wait for each other and compare arguments before a call.
///
/// A rendezvous may be `Interruptible`, and the call after it need not be. It has two rounds, so that no rank
/// goes on into the call because of what another sent before it was interrupted. After an interruption the
/// ranks are out of step, and must not make such calls on that `Comm` again.
#pragma once

#include <haloport/comm.hpp>
#include <haloport/error.hpp>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace haloport::detail {

// What a rendezvous throws once it hears that another rank was interrupted.
class HALOPORT_API RankHasLeft : public Error {
 public:
  using Error::Error;
};

// What a rank brings to a collective call.
struct CallArguments {
  std::string call;
  // Each must be the same on every rank, such as {"the root is", "0"}.
  std::vector<std::pair<std::string, std::string>> terms{};
  // Why this rank cannot make the call, if it cannot.
  std::string refusal{};
};

// Throws on every rank if any refuses or differs. One round is enough unless `call_follows`. Collective.
HALOPORT_API void rendezvous(const Comm& comm, const CallArguments& arguments, bool call_follows);

// The same ahead of a reduction of `values` in place. On one node up to 7 are reduced within the first round,
// and then the result is true.
HALOPORT_API bool rendezvous(const Comm& comm, const CallArguments& arguments, Reduction how,
                             std::span<double> values);

// False for a line of a process grid before its first collective call.
HALOPORT_API bool is_open(const Comm& comm);
// Opens such a line. Collective.
HALOPORT_API void open_at_rendezvous(const Comm& comm, std::string_view call);

// Sleeps until all ranks have called it, ahead of a rendezvous.
HALOPORT_API void sleep_until_all_come(const Comm& comm);

// For a transfer or a shift: gives `text`, cut to 95 bytes, to each of `peers`, and returns theirs. The peers
// are other ranks, each listed once, and list this one.
HALOPORT_API std::vector<std::string> rendezvous(const Comm& comm, const std::vector<int>& peers, bool shift,
                                                 std::string_view text, std::string_view call);

// For a rank that leaves a token's ring halfway: ends the waits of its two neighbours for it.
HALOPORT_API void tell_ring_of_leaving(const Comm& comm);

// The transfer or the shift after that, with the peers that have agreed. Either may be `no_rank`.
HALOPORT_API void move_after_rendezvous(const Comm& comm, bool shift, int to, std::span<const std::byte> out,
                                        int from, std::span<std::byte> in);

#if HALOPORT_MPI
// Before `comm` is adopted. Collective.
HALOPORT_API void rendezvous(MPI_Comm comm);
#endif

// The same for all copies of a `Comm`, and for no other.
HALOPORT_API std::weak_ptr<const void> identity_of(const Comm& comm);

}  // namespace haloport::detail
