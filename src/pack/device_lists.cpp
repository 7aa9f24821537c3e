#include "pack/device_lists.hpp"

#include "device/memory.hpp"

#include <algorithm>
#include <unordered_map>

namespace haloport::detail {

namespace {

std::vector<std::vector<EntryIndex>> steps_by_round(const Transfer& transfer) {
  const Loop& loop = transfer.loops.back();
  std::vector<std::vector<EntryIndex>> rounds;
  std::unordered_map<std::int64_t, std::size_t> terms;
  for (EntryIndex step = 0; step < loop.count; ++step) {
    const std::size_t round = transfer.effect.how ? terms[transfer.to_list.at_step(step) * loop.to]++ : 0;
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(step);
  }
  return rounds;
}

}  // namespace

DeviceLists::DeviceLists(const Transfer& transfer, device::Context context) {
  const std::vector<std::vector<EntryIndex>> rounds = steps_by_round(transfer);
  const std::int64_t count = transfer.loops.back().count;
  from_reach_ = transfer.from_list.empty() ? count : std::ranges::max(transfer.from_list) + 1;
  to_reach_ = transfer.to_list.empty() ? count : std::ranges::max(transfer.to_list) + 1;

  const auto is_needed = [&](const EntryList& list) { return !list.empty() || rounds.size() > 1; };
  const auto bytes = static_cast<std::size_t>(count) * sizeof(EntryIndex) *
                     (is_needed(transfer.from_list) && is_needed(transfer.to_list) ? 2 : 1);
  memory_ = device::allocate(context, bytes);
  std::vector<EntryIndex> all;
  for (const std::vector<EntryIndex>& steps : rounds) {
    const auto append = [&](const EntryList& list) -> device::Address {
      if (!is_needed(list)) return 0;
      const std::size_t first = all.size();
      for (const EntryIndex step : steps) all.push_back(list.at_step(step));
      return device::address_of(memory_.get()) + first * sizeof(EntryIndex);
    };
    rounds_.push_back({std::ssize(steps), append(transfer.from_list), append(transfer.to_list)});
  }
  copy_with_device(memory_.get(), all.data(), bytes, {Memory::device, context});
}

}  // namespace haloport::detail
