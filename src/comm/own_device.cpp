#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "device/context.hpp"

#include <haloport/memory.hpp>

#include <algorithm>

namespace haloport {

int use_own_device(const Comm& comm) {
  transport::Group& group = detail::group_of(comm);
  // Ranks share a host's GPUs, whatever machine HALOPORT_MACHINE pretends.
  const std::vector<int> hosts = comm.all_gather(group.first_on_host());
  const auto number =
      static_cast<int>(std::count(hosts.begin(), hosts.begin() + comm.rank(), group.first_on_host()));
  int chosen = -1;
  detail::Agreement agreement(group, "use_own_device");
  agreement.attempt([&] {
    detail::naming_errors(agreement.call(), [&] {
      int count = 0;
      if (const device::Driver* const driver = device::started_driver()) driver->device_count(&count);
      if (count == 0) return;
      chosen = number % count;
      device::driver().set_context(device::primary_context(chosen));
    });
  });
  agreement.settle();
  return chosen;
}

}  // namespace haloport
