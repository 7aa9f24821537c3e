#include "comm/rank_locations.hpp"

#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/settings.hpp"
#include "machine/cores.hpp"
#include "machine/detection.hpp"

namespace haloport::detail {

namespace {

template <class T>
std::vector<T> from_every_rank(transport::Group& group, const T& mine, transport::Describe what) {
  std::vector<T> all(static_cast<std::size_t>(group.size()), mine);
  group.all_gather(std::as_writable_bytes(std::span(all)), what);
  return all;
}

std::string joined_texts(transport::Group& group, std::string_view mine, transport::Describe what) {
  std::vector<std::size_t> offsets = from_every_rank(group, mine.size(), what);
  offsets.push_back(0);
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), std::size_t{0});
  std::string all(offsets.back(), ' ');
  mine.copy(all.data() + offsets[static_cast<std::size_t>(group.rank())], mine.size());
  group.all_gather(std::as_writable_bytes(std::span(all)), offsets, what);
  return all;
}

RankLocations locate(transport::Group& group, std::string_view call) {
  RankLocations found{.machine = topology::described_machine().machine, .launch_ranks = {}, .own = {}};
  Agreement agreement(group, std::string(call));
  const auto what = [&] { return agreement.waiting(); };
  if (found.machine) {
    found.launch_ranks = from_every_rank(group, group.world_rank(), what);
    agreement.attempt([&] { found.own = found.machine.subset(found.launch_ranks); });
  } else {
    topology::RankPosition mine{.first_on_host = group.first_on_host()};
    std::string report;
    agreement.attempt([&] {
      mine.domain = topology::domain_of_this_process().value_or(mine.domain);
      const Slurm& slurm = settings().slurm;
      if (mine.first_on_host == group.rank())
        report = topology::host_report(topology::name_of_this_host(), slurm.address, slurm.address_pattern,
                                       slurm.node_name);
    });
    agreement.settle();
    const std::vector<topology::RankPosition> positions = from_every_rank(group, mine, what);
    const std::string reports = joined_texts(group, report, what);
    agreement.attempt([&] {
      found.machine = found.own = machine_from(topology::model_of_job(positions, reports));
      found.launch_ranks = topology::first_numbers(group.size());
    });
  }
  agreement.settle();
  return found;
}

}  // namespace

const RankLocations& locations_of(const Comm& comm, std::string_view call) {
  CommState& state = Access::state(comm);
  return state.locations ? *state.locations : state.locations.emplace(locate(group_of(comm), call));
}

Machine machine_for_placement(const Comm& comm, std::string_view call) {
  const std::optional<InstanceRank>& instance = Access::state(comm).instance;
  if (!instance) return locations_of(comm, call).own;
  transport::Group& group = group_of(comm);
  return instance->first_instance.subset(
      from_every_rank(group, instance->rank, waiting_for_all(call, group)));
}

}  // namespace haloport::detail
