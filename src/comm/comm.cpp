#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/settings.hpp"
#include "placement/machine.hpp"

namespace haloport {

namespace detail {

namespace {

int node_in_model(const std::string& spec, const transport::Group& group) {
  if (spec.empty()) return 0;
  const auto machine = placement::Machine::parse(spec, "HALOPORT_MACHINE");
  if (machine.slots() < group.world_size()) {
    fail("HALOPORT_MACHINE is ", quoted(spec), ", which holds ", counted(machine.slots(), "rank"),
         ", but the job has ", group.world_size(), "; describe a larger machine, or unset it");
  }
  return machine.node_of(group.world_rank());
}

}  // namespace

Comm make_comm(std::unique_ptr<transport::Group> group) {
  int node = 0;
  Agreement agreement(*group, "Comm");
  agreement.attempt([&] {
    node = node_in_model(settings().machine, *group);
    agreement.same("HALOPORT_MACHINE is", quoted(settings().machine),
                   "have the launcher pass it to every rank");
    transport::set_timeout(settings().timeout);
  });
  agreement.settle();
  group->find_node(settings().shared_memory ? node : -1,
                   [] { return "Comm waits for the other ranks on this host"; });
  return Access::wrap<Comm>(std::make_shared<CommState>(CommState{.group = std::move(group)}));
}

}  // namespace detail

int Comm::rank() const { return detail::group_of(*this).rank(); }

int Comm::size() const { return detail::group_of(*this).size(); }

}  // namespace haloport
