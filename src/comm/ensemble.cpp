#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"

#include <haloport/ensemble.hpp>

namespace haloport {

Ensemble::Ensemble(const Comm& world, int instances) : world_(world) {
  detail::Agreement agreement(detail::group_of(world), "Ensemble");
  agreement.same("the number of instances is", instances, "give every rank the same");
  agreement.settle();
  if (instances < 1 || world.size() % instances != 0) {
    detail::fail("Ensemble: ", detail::counted(world.size(), "rank"), " cannot form ", instances,
                 " equal instances; give a number that divides the ranks");
  }
  const int each = world.size() / instances;
  comm_ = world.split(world.rank() / each);
  across_ = world.split(world.rank() % each);
}

}  // namespace haloport
