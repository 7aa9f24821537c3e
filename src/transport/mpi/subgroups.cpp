// Making a group of some ranks, without the others.
#include "core/hash.hpp"
#include "core/text.hpp"
#include "transport/hang/watchdog.hpp"
#include "transport/mpi/communicators.hpp"
#include "transport/mpi/mpi_group.hpp"

#include <algorithm>
#include <array>

namespace haloport::transport {

std::unique_ptr<Group> MpiGroup::open_subgroup(const Subgroup& subgroup, std::string_view call) {
  const std::size_t tag = claim_subgroup_tag(subgroup, call);
  const auto what = [&] { return Wait{.call = std::string(call), .detail = "to open its line"}; };
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Group members = MPI_GROUP_NULL;
  MPI_Comm part = MPI_COMM_NULL;
  check(MPI_Comm_group(manager().own(), &all));
  check(MPI_Group_incl(all, static_cast<int>(subgroup.members.size()), subgroup.members.data(), &members));
  {
    const BlockingCall watched(what);
    check(MPI_Comm_create_group(manager().own(), members, first_subgroup_tag + static_cast<int>(tag), &part));
  }
  subgroup_tags_[tag] = false;
  check(MPI_Group_free(&members));
  check(MPI_Group_free(&all));
  free_unused_communicators(part, what);
  return group_on(part, true, what);
}

// Threads that make subgroups at once need different tags. The members try one after another, until one is
// free on all of them.
std::size_t MpiGroup::claim_subgroup_tag(const Subgroup& subgroup, std::string_view call) {
  for (std::uint64_t attempt = 0;; ++attempt) {
    const std::size_t tag = detail::hash_of_values(std::array{subgroup.id, attempt}) % subgroup_tags_.size();
    const bool claimed = !subgroup_tags_[tag].exchange(true);
    if (true_on_all_members(subgroup, claimed, call)) return tag;
    if (claimed) subgroup_tags_[tag] = false;
  }
}

// A dissemination barrier of control messages, since the members have no communicator yet. It waits in
// `wait_until`, so a report can name the member that is missing.
bool MpiGroup::true_on_all_members(const Subgroup& subgroup, bool claim, std::string_view call) {
  const std::vector<int>& members = subgroup.members;
  const auto own = static_cast<std::size_t>(std::ranges::find(members, rank()) - members.begin());
  Subject subject{.kind = Subject::Kind::arrived, .call = subgroup.id};
  for (std::size_t step = 1; step < members.size(); step *= 2, ++subject.id) {
    const int before = members[(own + members.size() - step) % members.size()];
    {
      const auto lock = control_lock();
      manager().mailbox().post(members[(own + step) % members.size()],
                               {.subject = subject, .count = claim ? 1 : 0});
    }
    const auto has_come = [&] {
      const auto lock = control_lock();
      manager().mailbox().collect();
      const std::optional<ControlMessage> message = manager().mailbox().take(before, subject);
      if (message && message->count == 0) claim = false;
      return message.has_value();
    };
    wait_until(has_come, [&] {
      return Wait{std::string(call), this, before,
                  detail::concat("the first collective call on a line of ", members.size(), " ranks")};
    });
  }
  return claim;
}

}  // namespace haloport::transport
