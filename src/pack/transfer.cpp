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
    if (loop.from == inner.count * inner.from && loop.to == inner.count * inner.to) {
      inner.count *= loop.count;
    } else if (loop.count != 1) {
      loops.push_back(loop);
    }
  }
  return loops;
}

bool targets_are_distinct(Transfer transfer) {
  std::ranges::sort(transfer.loops, {}, [](const Loop& loop) { return std::abs(loop.to); });
  std::int64_t span = transfer.element;
  for (const Loop& loop : transfer.loops) {
    if (loop.count > 1 && std::abs(loop.to) < span) return false;
    span += (loop.count - 1) * std::abs(loop.to);
  }
  return true;
}

Transfer swapped(Transfer transfer) {
  std::swap(transfer.from_array, transfer.to_array);
  std::swap(transfer.from, transfer.to);
  for (Loop& loop : transfer.loops) std::swap(loop.from, loop.to);
  return transfer;
}

Transfer joined(const Transfer& send, Transfer receive) {
  receive.from_array = send.from_array;
  receive.from = send.from;
  for (std::size_t i = 0; i < send.loops.size(); ++i) receive.loops[i].from = send.loops[i].from;
  return receive;
}

Transfer packed(Transfer transfer, std::size_t array, std::int64_t offset) {
  transfer.to_array = array;
  transfer.to = offset;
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
