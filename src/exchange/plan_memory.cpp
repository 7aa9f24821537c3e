#include "exchange/plan_memory.hpp"

#include "comm/agreement.hpp"
#include "core/settings.hpp"

#include <algorithm>

namespace haloport::detail {

PlanMemory agree_on_memory(transport::Group& group, std::span<const Residence> arrays,
                           const std::string& call) {
  PlanMemory memory;
  Agreement agreement(group, call);
  if (agreement.first_rank_with(std::ranges::count(arrays, Memory::device, &Residence::memory) > 0) ==
      group.size())
    return memory;
  agreement.same("HALOPORT_DEVICE_MPI is", settings().device_mpi, "set it alike on every rank");
  agreement.attempt([&] {
    memory.ranks.resize(static_cast<std::size_t>(group.size()));
    naming_errors(call, [&] { memory.packer = Packer(arrays); });
  });
  agreement.settle();
  using OfRank = PlanMemory::OfRank;
  memory.ranks[static_cast<std::size_t>(group.rank())] = memory.packer.only_device()        ? OfRank::device
                                                         : memory.packer.queue() != nullptr ? OfRank::mixed
                                                                                            : OfRank::host;
  group.all_gather(std::as_writable_bytes(std::span(memory.ranks)), [&] { return agreement.waiting(); });
  return memory;
}

void check_residence(const Residence& given, const Residence& planned, const std::string& call,
                     const std::string& which) {
  if (given == planned) return;
  const std::string_view here = given.memory != Memory::device     ? "in host memory"
                                : planned.memory == Memory::device ? "on another GPU"
                                                                   : "on a GPU";
  fail(call, ": ", which, " lies ", here,
       ", unlike the one that the plan was made for; make a plan for each kind of memory");
}

}  // namespace haloport::detail
