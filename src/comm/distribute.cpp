// The collectives that move data without combining it.
#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/checks.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace haloport {

using namespace detail;

namespace {

template <class Byte>
std::span<Byte> piece_of(const BasicItems<Byte>& all, std::span<const std::int64_t> offsets, int rank) {
  const auto bytes_before = [&](int r) {
    return static_cast<std::size_t>(offsets[static_cast<std::size_t>(r)]) * all.element;
  };
  return all.bytes.subspan(bytes_before(rank), bytes_before(rank + 1) - bytes_before(rank));
}

transport::Wait waiting_for(int rank, std::string_view call, const transport::Group& group) {
  return {std::string(call), &group, rank, concat("MPI; collective call ", group.collectives())};
}

Arguments opaque(std::size_t element, std::size_t count, int root = 0) {
  return {.root = root, .operand = {{.size = element}}, .count = count};
}

// The root's side of a gather or a scatter. A few messages at a time keep MPI's queues short.
template <class Start>
void with_each_other_rank(const transport::Group& group, std::string_view call, const Start& start) {
  constexpr int window = 32;
  for (int first = 0; first < group.size(); first += window) {
    std::vector<std::pair<int, std::unique_ptr<transport::Request>>> open;
    for (int rank = first; rank < std::min(first + window, group.size()); ++rank) {
      if (rank != group.rank()) open.emplace_back(rank, start(rank));
    }
    const auto all_done = [&] {
      std::erase_if(open, [](const auto& entry) { return entry.second->done(); });
      return open.empty();
    };
    transport::wait_until(all_done, [&] { return waiting_for(open.front().first, call, group); });
  }
}

void wait_for_root(const transport::Group& group, transport::Request& request, int root,
                   std::string_view call) {
  transport::wait_until([&] { return request.done(); }, [&] { return waiting_for(root, call, group); });
}

}  // namespace

void Comm::check_root(int root, const char* call) const {
  check_rank(root, size(), call, "root");
  if (state_->checks) compare_collective(*state_->group, call, {.root = root});
}

// An agreement would double the time of a short call.
void Comm::allocate_together(std::size_t bytes, const char* call,
                             const std::function<void()>& allocate) const {
  constexpr std::size_t least_bytes_to_agree = std::size_t{1} << 20;
  if (bytes < least_bytes_to_agree) return allocate();
  despite_lack_of_memory(group_of(*this), call, allocate);
}

void Comm::broadcast_items(const Items& data, int root) const {
  constexpr const char* call = "Comm::broadcast";
  check_rank(root, size(), call, "root");
  begin_collective(*this, call, opaque(data.element, data.count(), root))
      .two_levels(call)
      .broadcast(data.bytes, root, call);
}

void Comm::all_gather_equal(std::span<std::byte> all, const char* call) const {
  transport::Group& group =
      *begin_collective(*this, call, opaque(all.size() / static_cast<std::size_t>(size()), 1)).group;
  group.all_gather(all, waiting_for_all(call, group));
}

std::vector<std::int64_t> Comm::offsets_of(std::int64_t count, const char* call) const {
  std::vector<std::int64_t> offsets = one_from_each(count, call);
  offsets.push_back(0);
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), std::int64_t{0});
  return offsets;
}

void Comm::gather_items(const ConstItems& piece, const Items& all, std::span<const std::int64_t> offsets,
                        int root) const {
  transport::Group& group = group_of(*this);
  if (state_->checks)
    compare_collective(group, root == no_rank ? "Comm::all_gather" : "Comm::gather",
                       opaque(piece.element, 0));
  if (root != no_rank && root != rank())
    return wait_for_root(group, *group.start_send(root, piece.bytes), root, "Comm::gather");
  std::ranges::copy(piece.bytes, piece_of(all, offsets, rank()).begin());
  if (root == no_rank) {
    std::vector<std::size_t> bytes_before;
    for (const std::int64_t offset : offsets)
      bytes_before.push_back(static_cast<std::size_t>(offset) * all.element);
    group.all_gather(all.bytes, bytes_before, waiting_for_all("Comm::all_gather", group));
  } else {
    with_each_other_rank(group, "Comm::gather", [&](int other) {
      return group.start_receive(other, piece_of(all, offsets, other));
    });
  }
}

void Comm::scatter_items(const ConstItems& all, const Items& piece, int root) const {
  constexpr const char* call = "Comm::scatter";
  check_root(root, call);
  transport::Group& group = group_of(*this);
  const std::vector<std::int64_t> offsets = offsets_of(static_cast<std::int64_t>(piece.count()), call);
  auto given = static_cast<std::int64_t>(all.count());
  group.broadcast(items(given).bytes, root, waiting_for_all(call, group));
  if (given != offsets.back()) {
    fail(call, ": the root gives ", counted(given, "element"), ", but the ranks' pieces have ",
         offsets.back(), " in all; size each rank's piece to what it should get");
  }
  if (rank() != root) return wait_for_root(group, *group.start_receive(root, piece.bytes), root, call);
  with_each_other_rank(group, call,
                       [&](int other) { return group.start_send(other, piece_of(all, offsets, other)); });
  // Last, and as memmove does it, since the piece may lie within `all`.
  if (!piece.bytes.empty())
    std::memmove(piece.bytes.data(), piece_of(all, offsets, root).data(), piece.bytes.size());
}

}  // namespace haloport
