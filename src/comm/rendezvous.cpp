#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/hash.hpp"
#include "transport/mpi/peer_texts.hpp"

#include <haloport/internal/interruptible.hpp>
#include <haloport/internal/rendezvous.hpp>

#if HALOPORT_MPI
#include "transport/mpi/calls.hpp"
#endif

#include <algorithm>
#include <array>
#include <cstddef>

namespace haloport::detail {

namespace {

constexpr std::size_t rendezvous_rounds = 2;

enum class TextKind { transfer, shift, opening, left_collective, left_transfer };

// Short texts of one kind between the ranks of a Comm. A line without a communicator yet sends them through
// its parent. Without MPI there are no peers.
class PeerTexts {
 public:
  PeerTexts(const CommState& comm, TextKind kind)
      : comm_(&comm),
        group_(&comm.peer_group()),
        topic_{comm.line ? comm.line->subgroup.id : 0, static_cast<int>(kind)} {}

  void post(int peer, std::string_view text) const {
    if constexpr (HALOPORT_MPI != 0) transport::post_text(*group_, comm_->in_peer_group(peer), topic_, text);
  }

  [[nodiscard]] std::optional<std::string> take(int peer) const {
    if constexpr (HALOPORT_MPI != 0) return transport::take_text(*group_, comm_->in_peer_group(peer), topic_);
    return std::nullopt;
  }

  std::string receive(int peer) const {  // NOLINT(modernize-use-nodiscard): that it has come may be enough
    std::optional<std::string> text;
    transport::wait_until(
        [&] { return (text = take(peer)).has_value(); },
        [&] {
          return transport::Wait{{}, group_, comm_->in_peer_group(peer), "to make the same call"};
        });
    return std::move(text).value_or("");
  }

 private:
  const CommState* comm_;
  transport::Group* group_;
  transport::Topic topic_;
};

// The peers of a dissemination barrier: 1, 2, 4, ... ranks after this one, or before it if `sign` is -1.
std::vector<int> dissemination_peers(const Comm& comm, int sign) {
  std::vector<int> peers;
  for (std::int64_t step = 1; step < comm.size(); step *= 2)
    peers.push_back(static_cast<int>((comm.rank() + sign * step + comm.size()) % comm.size()));
  return peers;
}

// A rank that is interrupted in `wait` notifies `peers(1)`, which would otherwise wait for ever. Each rank
// polls `peers(-1)` for such a message, and forwards it.
template <class Peers, class Wait>
void wait_unless_one_leaves(const Comm& comm, TextKind kind, std::string_view call, const Peers& peers,
                            const Wait& wait) {
  const auto notify = [&](std::string_view reason) {
    for (const int peer : peers(1)) PeerTexts(Access::state(comm), kind).post(peer, reason);
  };
  const auto poll_peers = [&] {
    for (const int peer : peers(-1)) {
      const std::optional<std::string> reason = PeerTexts(Access::state(comm), kind).take(peer);
      if (!reason) continue;
      notify(*reason);
      throw RankHasLeft(
          concat(call, ": ", *reason,
                 ", so the ranks of this Comm are out of step; end the job, or go on with another Comm"));
    }
  };
  try {
    const transport::WaitsOfCall waits(call, poll_peers);
    wait();
  } catch (const Error&) {
    throw;
  } catch (...) {
    notify(concat("rank ", comm.rank(), " was interrupted in ", call));
    throw;
  }
}

template <class Wait>
void wait_for_all_unless_one_leaves(const Comm& comm, std::string_view call, const Wait& wait) {
  const auto peers = [&](int sign) { return dissemination_peers(comm, sign); };
  wait_unless_one_leaves(comm, TextKind::left_collective, call, peers, wait);
}

bool is_one_node(const transport::Group& group) { return std::ssize(group.node_ranks()) == group.size(); }

// Whether shared-memory collectives can be used. Between nodes they cannot be interrupted.
bool uses_node_collectives(const CommState& comm) { return comm.levels && is_one_node(*comm.group); }

// What the ranks of a node reduce in a round. Its size is the same in every call, so that ranks in different
// calls still match and detect the mismatch.
struct RoundMessage {
  std::uint64_t word = 0;
  std::array<double, 7> values{};
};

template <Reduction How>
void combine_messages(const std::byte* a, const std::byte* b, std::byte* out, std::size_t bytes) noexcept {
  static const Reducer of_word = reducer_for(operand<std::uint64_t>, Reduction::sum);
  static const Reducer of_values = reducer_for(operand<double>, How);
  constexpr std::size_t first = offsetof(RoundMessage, values);
  of_word.combine(a, b, out, first);
  of_values.combine(a + first, b + first, out + first, bytes - first);
}

std::uint64_t sum_on_node(CommState& comm, std::uint64_t word, Reduction how, std::span<double> values) {
  constexpr std::array combiners{combine_messages<Reduction::sum>, combine_messages<Reduction::min>,
                                 combine_messages<Reduction::max>};
  RoundMessage message{word};
  std::ranges::copy(values, message.values.begin());
  const std::span bytes = std::as_writable_bytes(std::span(&message, 1));
  comm.levels->all_reduce(bytes.data(), bytes,
                          {{}, how, sizeof message, combiners.at(static_cast<std::size_t>(how))},
                          Signature(CommCall::barrier, {}, bytes.size()));
  std::copy_n(message.values.begin(), values.size(), values.begin());
  return message.word;
}

std::uint64_t interruptible_sum(CommState& comm, std::uint64_t word, std::string_view call) {
  if (uses_node_collectives(comm)) return sum_on_node(comm, word, Reduction::sum, {});
  // MPI cannot cancel a collective call, so if the wait is interrupted this word is leaked on purpose.
  auto* const sum = new std::uint64_t(word);
  comm.group->all_reduce_words({sum, 1}, Reduction::sum, waiting_for_all(call, *comm.group));
  return *std::unique_ptr<std::uint64_t>(sum);
}

std::uint64_t hash_of_call(const CallArguments& arguments) {
  std::uint64_t hash = hash_of(arguments.call);
  for (const auto& term : arguments.terms) hash = hash_of_values(std::array{hash, hash_of(term.second)});
  return hash;
}

void compare_in_full(transport::Group& group, const CallArguments& arguments, const std::string& refusal) {
  Agreement agreement(group, arguments.call);
  for (const auto& [subject, value] : arguments.terms)
    agreement.same(subject, value, "give every rank the same");
  if (!refusal.empty()) agreement.attempt([&] { throw Error(refusal); });
  agreement.settle();
}

// `first_round` adds up a word over the ranks.
void compare_calls(const Comm& comm, const CallArguments& arguments, bool call_follows,
                   FunctionRef<std::uint64_t(std::uint64_t)> first_round) {
  CommState& state = Access::state(comm);
  transport::Group& group = *state.group;
  const std::string refusal =
      arguments.refusal.empty() ? take_unfinished_sum(state, arguments.call) : arguments.refusal;

  // A rank with an error adds 1 to its hash, so that every rank sees a mismatch.
  const std::uint64_t hash = hash_of_call(arguments);
  const bool opens_node = !state.levels && is_one_node(group);
  bool agreed = false;
  wait_for_all_unless_one_leaves(comm, arguments.call, [&] {
    agreed = first_round(hash + (refusal.empty() ? 0 : 1)) == hash * static_cast<std::uint64_t>(group.size());
    if (call_follows || !agreed || opens_node) interruptible_sum(state, 0, arguments.call);
  });

  const Interruptible all_have_come(nullptr);
  if (!agreed) compare_in_full(group, arguments, refusal);
  if (opens_node) state.hierarchy(Signature(CommCall::barrier));
}

}  // namespace

bool is_open(const Comm& comm) { return !Access::state(comm).line; }

void open_at_rendezvous(const Comm& comm, std::string_view call) {
  CommState& state = Access::state(comm);
  if (!state.line) return;
  wait_for_all_unless_one_leaves(comm, call, [&] {
    const PeerTexts texts(state, TextKind::opening);
    const std::vector<int> after = dissemination_peers(comm, 1);
    const std::vector<int> before = dissemination_peers(comm, -1);
    for (std::size_t step = 0; step < rendezvous_rounds * after.size(); ++step) {
      texts.post(after[step % after.size()], {});
      texts.receive(before[step % after.size()]);
    }
  });
  const Interruptible all_have_come(nullptr);
  open_line(state, call);
}

void rendezvous(const Comm& comm, const CallArguments& arguments, bool call_follows) {
  open_at_rendezvous(comm, arguments.call);
  compare_calls(comm, arguments, call_follows, [&](std::uint64_t word) {
    return interruptible_sum(Access::state(comm), word, arguments.call);
  });
}

bool rendezvous(const Comm& comm, const CallArguments& arguments, Reduction how, std::span<double> values) {
  CommState& state = Access::state(comm);
  if (!uses_node_collectives(state) || values.size() > RoundMessage().values.size()) {
    rendezvous(comm, arguments, true);
    return false;
  }
  compare_calls(comm, arguments, false,
                [&](std::uint64_t word) { return sum_on_node(state, word, how, values); });
  return true;
}

void sleep_until_all_come(const Comm& comm) {
  const Signature signature(CommCall::sleeping_barrier);
  open_at_rendezvous(comm, signature.name());
  CommState& state = Access::state(comm);
  wait_for_all_unless_one_leaves(comm, signature.name(), [&] {
    if (uses_node_collectives(state)) return state.levels->compare(signature, transport::Patience::sleepy);
    state.group->barrier(transport::Patience::sleepy, waiting_for_all(signature.name(), *state.group));
  });
}

std::vector<std::string> rendezvous(const Comm& comm, const std::vector<int>& peers, bool shift,
                                    std::string_view text, std::string_view call) {
  const PeerTexts texts(Access::state(comm), shift ? TextKind::shift : TextKind::transfer);
  std::vector<std::string> theirs(peers.size());
  const auto both_ways = [&](int /*sign*/) { return peers; };
  wait_unless_one_leaves(comm, TextKind::left_transfer, call, both_ways, [&] {
    for (std::size_t round = 0; round < rendezvous_rounds; ++round) {
      for (const int peer : peers) texts.post(peer, text);
      for (std::size_t i = 0; i < peers.size(); ++i) theirs[i] = texts.receive(peers[i]);
    }
  });
  return theirs;
}

void tell_ring_of_leaving(const Comm& comm) {
  const PeerTexts texts(Access::state(comm), TextKind::left_transfer);
  for (const int step : {1, comm.size() - 1})
    texts.post((comm.rank() + step) % comm.size(),
               concat("rank ", comm.rank(), " left Comm.pass_token halfway"));
}

void move_after_rendezvous(const Comm& comm, bool shift, int to, std::span<const std::byte> out, int from,
                           std::span<std::byte> in) {
  send_and_receive(Access::state(comm), to, items(out), from, items(in),
                   shift ? CommCall::shift : CommCall::transfer);
}

#if HALOPORT_MPI
void rendezvous(MPI_Comm comm) {
  const auto what = [] {
    return transport::Wait{.call = "Comm", .detail = "all ranks of the MPI communicator make it together"};
  };
  for (std::size_t round = 0; round < rendezvous_rounds && comm != MPI_COMM_NULL; ++round)
    transport::barrier_on(comm, what);
}
#endif

std::weak_ptr<const void> identity_of(const Comm& comm) { return Access::pointer(comm); }

}  // namespace haloport::detail
