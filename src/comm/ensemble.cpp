#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"

#include <haloport/ensemble.hpp>

#include <numeric>
#include <vector>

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
  // Instances make their grids independently, so all place them on the first instance's nodes.
  std::vector<int> first_ranks(static_cast<std::size_t>(each));
  std::iota(first_ranks.begin(), first_ranks.end(), 0);
  detail::Access::state(comm_).instance = {
      detail::machine_for_placement(world, "Ensemble").subset(first_ranks), comm_.rank()};
  across_ = world.split(world.rank() % each);
}

}  // namespace haloport
