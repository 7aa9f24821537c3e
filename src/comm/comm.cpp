#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/checks.hpp"
#include "core/hash.hpp"
#include "core/settings.hpp"
#include "machine/detection.hpp"
#include "transport/runtime.hpp"

#include <algorithm>
#include <utility>

namespace haloport {

namespace detail {

namespace {

int node_in_model(const Machine& machine, const transport::Group& group) {
  if (!machine) return 0;
  if (machine.slots() < group.world_size()) {
    fail("HALOPORT_MACHINE is ", quoted(settings().machine), ", which holds ",
         counted(machine.slots(), "rank"), ", but the job has ", group.world_size(),
         "; describe a larger machine, or unset it");
  }
  return machine.place(group.world_rank()).node;
}

void set_up(CommState& state, std::unique_ptr<transport::Group> group) {
  int node = 0;
  Agreement agreement(*group, "Comm");
  agreement.attempt([&] {
    constexpr std::string_view pass_on = "have the launcher pass it to every rank";
    const topology::Described& described = topology::described_machine();
    node = node_in_model(described.machine, *group);
    agreement.same("HALOPORT_MACHINE is", quoted(settings().machine), pass_on);
    agreement.same("the machine file has the checksum", described.checksum, "give every host the same file");
    agreement.same("HALOPORT_SHUFFLE is", settings().shuffle, pass_on);
    agreement.same("HALOPORT_CHECK is", settings().check ? 1 : 0, pass_on);
    for (const auto& [name, member] : threshold_variables)
      agreement.same(concat(name, " is"), thresholds().*member, pass_on);
  });
  agreement.settle();
  group->find_node(node, settings().shared_memory, [&] { return agreement.waiting(); });
  state.fingerprint = hash_of_values(std::vector{group->rank(), group->world_rank()});
  group->all_reduce_words({&state.fingerprint, 1}, Reduction::sum, [&] { return agreement.waiting(); });
  state.checks = settings().check;
  state.group = std::move(group);
}

// The group that knows the route to a rank, and the rank's number there.
std::pair<const transport::Group&, int> find_peer(const Comm& comm, int rank, std::string_view call) {
  check_rank(rank, comm.size(), call);
  const CommState& state = Access::state(comm);
  return {state.peer_group(), state.in_peer_group(rank)};
}

}  // namespace

Comm make_comm(std::unique_ptr<transport::Group> group) {
  auto state = std::make_shared<CommState>();
  set_up(*state, std::move(group));
  return Access::wrap<Comm>(std::move(state));
}

Comm make_line(const Comm& parent, transport::Subgroup subgroup) {
  const auto rank =
      static_cast<int>(std::ranges::find(subgroup.members, parent.rank()) - subgroup.members.begin());
  auto state = std::make_shared<CommState>();
  state->line = {parent, std::move(subgroup), rank};
  state->instance = Access::state(parent).instance;
  return Access::wrap<Comm>(std::move(state));
}

void open_line(CommState& state, std::string_view call) {
  if (!state.line) return;
  set_up(state, group_of(state.line->parent).open_subgroup(state.line->subgroup, call));
  state.pipes.clear();
  state.line.reset();
}

std::string take_unfinished_sum(CommState& state, std::string_view call) {
  if (!std::exchange(state.sum_unfinished, false)) return {};
  return concat(call,
                ": an earlier start_sum on this Comm was never finished, so its result was not written; call "
                "finish on what start_sum returns, or cancel to give the result up");
}

void prepare_collective(CommState& state, const Signature& signature) {
  if (const std::string refusal = take_unfinished_sum(state, signature.name()); !refusal.empty())
    fail(refusal);
  open_line(state, signature.name());
  state.group->begin_collective();
  if (!state.checks) return;
  Agreement agreement(*state.group, signature.name());
  for (const Signature::Term& term : signature.terms())
    agreement.same(std::string(term.subject), term.value, term.remedy);
  agreement.settle();
}

}  // namespace detail

int Comm::rank() const { return detail::Access::state(*this).rank(); }

int Comm::size() const {
  const detail::CommState& state = detail::Access::state(*this);
  return state.line ? static_cast<int>(state.line->subgroup.members.size()) : state.group->size();
}

Route Comm::route(int rank) const {
  const auto [group, peer] = detail::find_peer(*this, rank, "Comm::route");
  return group.route_to(peer);
}

std::string Comm::fallback(int rank) const {
  const auto [group, peer] = detail::find_peer(*this, rank, "Comm::fallback");
  return group.fallback_to(peer);
}

Comm Comm::split(int group, int key) const {
  transport::Group& whole = detail::begin_and_compare(*this, detail::Signature(detail::CommCall::split));
  std::unique_ptr<transport::Group> part =
      whole.split(group, key, true, waiting_for_all("Comm::split", whole));
  if (!part) return {};
  Comm made = detail::make_comm(std::move(part));
  made.state_->instance = state_->instance;
  return made;
}

void Comm::abort(std::string_view message, int status) const {
  // A launcher keeps only the low byte, and a job that was aborted must not look successful.
  transport::abort_job(message, status % 256 != 0 ? status : 1);
}

}  // namespace haloport
