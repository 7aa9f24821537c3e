#include "pack/transfer.hpp"

#include "core/reversed.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace haloport::detail {

std::int64_t total_bytes(std::span<const Transfer> transfers) {
  std::int64_t total = 0;
  for (const Transfer& transfer : transfers) total += transfer.bytes();
  return total;
}

std::vector<Loop> merged_loops(const Transfer& transfer) {
  std::vector<Loop> loops{{.count = transfer.element, .from = 1, .to = 1}};
  for (const Loop& loop : reversed(transfer.loops)) {
    Loop& inner = loops.back();
    const bool continues = loop.from == inner.count * inner.from && loop.to == inner.count * inner.to;
    if (continues && !transfer.has_list()) {
      inner.count *= loop.count;
    } else if (loop.count != 1 || transfer.has_list()) {
      loops.push_back(loop);
    }
  }
  return loops;
}

bool targets_are_distinct(Transfer transfer) {
  if (!transfer.to_list.empty()) return !transfer.effect.how;
  std::ranges::sort(transfer.loops, {}, [](const Loop& loop) { return std::abs(loop.to); });
  std::int64_t span = transfer.element;
  for (const Loop& loop : transfer.loops) {
    if (loop.count > 1 && std::abs(loop.to) < span) return false;
    span += (loop.count - 1) * std::abs(loop.to);
  }
  return true;
}

Transfer with_lists_as_loops(Transfer transfer) {
  const auto replace = [](EntryList& list, std::int64_t& offset, std::int64_t& stride) {
    if (list.empty()) return;
    const EntryIndex step = list.size() > 1 ? list.at_step(1) - list.at_step(0) : 1;
    if (std::ranges::adjacent_find(list, [&](EntryIndex a, EntryIndex b) { return b - a != step; }) !=
        list.end())
      return;
    offset += list.at_step(0) * stride;
    stride *= step;
    list = {};
  };
  replace(transfer.from_list, transfer.from, transfer.loops.back().from);
  replace(transfer.to_list, transfer.to, transfer.loops.back().to);
  return transfer;
}

Transfer swapped(Transfer transfer) {
  std::swap(transfer.from_list, transfer.to_list);
  std::swap(transfer.from_array, transfer.to_array);
  std::swap(transfer.from, transfer.to);
  for (Loop& loop : transfer.loops) std::swap(loop.from, loop.to);
  return transfer;
}

Transfer joined(const Transfer& send, Transfer receive) {
  receive.from_array = send.from_array;
  receive.from = send.from;
  receive.from_list = send.from_list;
  for (std::size_t i = 0; i < send.loops.size(); ++i) receive.loops[i].from = send.loops[i].from;
  return receive;
}

Transfer packed(Transfer transfer, std::size_t array, std::int64_t offset) {
  transfer.to_array = array;
  transfer.to = offset;
  transfer.to_list = {};
  transfer.effect = {};
  transfer.traversal = Traversal::in_order;
  std::int64_t stride = transfer.element;
  for (Loop& loop : reversed(transfer.loops)) loop.to = std::exchange(stride, stride * loop.count);
  return transfer;
}

Transfer unpacked(const Transfer& transfer, std::size_t array, std::int64_t offset) {
  return joined(swapped(packed(transfer, array, offset)), transfer);
}

}  // namespace haloport::detail
