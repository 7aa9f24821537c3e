#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/checks.hpp"
#include "core/hash.hpp"
#include "core/settings.hpp"
#include "placement/detection.hpp"
#include "transport/runtime.hpp"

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

}  // namespace

Comm make_comm(std::unique_ptr<transport::Group> group) {
  int node = 0;
  Agreement agreement(*group, "Comm");
  agreement.attempt([&] {
    constexpr std::string_view pass_on = "have the launcher pass it to every rank";
    const placement::Described& described = placement::described_machine();
    node = node_in_model(described.machine, *group);
    agreement.same("HALOPORT_MACHINE is", quoted(settings().machine), pass_on);
    agreement.same("the machine file has the checksum", described.checksum, "give every host the same file");
    agreement.same("HALOPORT_SHUFFLE is", settings().shuffle, pass_on);
    agreement.same("HALOPORT_CHECK is", settings().check ? 1 : 0, pass_on);
  });
  agreement.settle();
  group->find_node(settings().shared_memory ? node : -1, [&] { return agreement.waiting(); });
  auto state = std::make_shared<CommState>();
  state->fingerprint = hash_of_values(std::vector{group->rank(), group->world_rank()});
  group->all_reduce_words({&state->fingerprint, 1}, Reduction::sum, [&] { return agreement.waiting(); });
  state->checks = settings().check;
  state->group = std::move(group);
  return Access::wrap<Comm>(std::move(state));
}

void compare_collective(transport::Group& group, const char* call, const Arguments& arguments) {
  constexpr std::string_view remedy = "give every rank the same";
  Agreement agreement(group, call);
  agreement.same("the root is", arguments.root, remedy);
  agreement.same("the element is",
                 concat(arguments.operand.number, arguments.operand.located ? " with a location" : ""),
                 remedy);
  agreement.same("the count is", arguments.count, remedy);
  agreement.settle();
}

}  // namespace detail

int Comm::rank() const { return detail::group_of(*this).rank(); }

int Comm::size() const { return detail::group_of(*this).size(); }

Route Comm::route(int rank) const {
  detail::check_rank(rank, size(), "Comm::route");
  return detail::group_of(*this).route_to(rank);
}

std::string Comm::fallback(int rank) const {
  detail::check_rank(rank, size(), "Comm::fallback");
  return detail::group_of(*this).fallback_to(rank);
}

Comm Comm::split(int group, int key) const {
  transport::Group& whole = *detail::begin_collective(*this, "Comm::split").group;
  std::unique_ptr<transport::Group> part =
      whole.split(group, key, true, waiting_for_all("Comm::split", whole));
  return part ? detail::make_comm(std::move(part)) : Comm();
}

void Comm::abort(std::string_view message, int status) const {
  // A launcher keeps only the low byte, and a job that was aborted must not look successful.
  transport::abort_job(message, status % 256 != 0 ? status : 1);
}

}  // namespace haloport
