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

constexpr auto in_collective = transport::MessageKind::collective;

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

// Fills the equal parts of `all` with those of their ranks. Each travels after its rank's signature.
void all_gather_and_compare(const Comm& comm, const Signature& signature, const Items& all) {
  transport::Group& group = begin_and_compare(comm, signature);
  const std::size_t part = sizeof(Signature) + all.element;
  const auto own = static_cast<std::size_t>(group.rank());
  std::vector<std::byte> message(part * all.count());
  std::memcpy(&message[own * part], &signature, sizeof(Signature));
  std::memcpy(&message[own * part + sizeof(Signature)], &all.bytes[own * all.element], all.element);
  group.all_gather(message, waiting_for_all(signature.name(), group));
  for (std::size_t rank = 0; rank < all.count(); ++rank) {
    Signature theirs;
    std::memcpy(&theirs, &message[rank * part], sizeof(Signature));
    if (theirs == Signature()) {
      fail(signature.name(),
           ": another rank gave other elements than this one; make the same call on every rank, "
           "with the same type (HALOPORT_CHECK=1 names the rank)");
    }
    if (theirs != signature)
      fail(signature.name(), ": ", difference_text(theirs, static_cast<int>(rank), signature, group.rank()));
    std::memcpy(&all.bytes[rank * all.element], &message[rank * part + sizeof(Signature)], all.element);
  }
}

}  // namespace

// An agreement would double the time of a short call.
void Comm::allocate_together(std::size_t bytes, CommCall call, const std::function<void()>& allocate) const {
  constexpr std::size_t least_bytes_to_agree = std::size_t{1} << 20;
  if (bytes < least_bytes_to_agree) return allocate();
  share_out_of_memory(group_of(*this), name_of(call), allocate);
}

void Comm::broadcast_items(const Items& data, int root) const {
  check_rank(root, size(), "Comm::broadcast", "root");
  check_on_host(data, CommCall::broadcast);
  const Signature signature(CommCall::broadcast, element_of(data), data.bytes.size(), root);
  begin_collective(*this, signature).hierarchy(signature).broadcast(data.bytes, root, signature);
}

void Comm::all_gather_equal(const Items& all, CommCall call, int root) const {
  check_rank(root, size(), name_of(call), "root");
  all_gather_and_compare(*this, Signature(call, element_of(all), all.element, root), all);
}

std::vector<std::int64_t> Comm::offsets_of(const ConstItems& piece, CommCall call, int root) const {
  check_rank(root, size(), name_of(call), "root");
  check_on_host(piece, call);
  std::vector offsets(static_cast<std::size_t>(size()), static_cast<std::int64_t>(piece.count()));
  all_gather_and_compare(*this, Signature(call, element_of(piece), 0, root), items(offsets));
  offsets.push_back(0);
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), std::int64_t{0});
  return offsets;
}

void Comm::gather_items(const ConstItems& piece, const Items& all, std::span<const std::int64_t> offsets,
                        CommCall call, int root) const {
  transport::Group& group = group_of(*this);
  if (call == CommCall::gather && root != rank())
    return wait_for_root(group, *group.start_send(root, in_collective, piece.bytes), root, "Comm::gather");
  std::ranges::copy(piece.bytes, piece_of(all, offsets, rank()).begin());
  if (call == CommCall::all_gather) {
    std::vector<std::size_t> bytes_before;
    for (const std::int64_t offset : offsets)
      bytes_before.push_back(static_cast<std::size_t>(offset) * all.element);
    group.all_gather(all.bytes, bytes_before, waiting_for_all("Comm::all_gather", group));
  } else {
    with_each_other_rank(group, "Comm::gather", [&](int other) {
      return group.start_receive(other, in_collective, piece_of(all, offsets, other));
    });
  }
}

void Comm::scatter_items(const ConstItems& all, const Items& piece, int root) const {
  constexpr const char* call = "Comm::scatter";
  if (rank() == root) check_on_host(all, CommCall::scatter);
  const std::vector<std::int64_t> offsets = offsets_of(piece, CommCall::scatter, root);
  transport::Group& group = group_of(*this);
  auto given = static_cast<std::int64_t>(all.count());
  group.broadcast(items(given).bytes, root, waiting_for_all(call, group));
  if (given != offsets.back()) {
    fail(call, ": the root gives ", counted(given, "element"), ", but the ranks' pieces have ",
         offsets.back(), " in all; size each rank's piece to what it should get");
  }
  if (rank() != root)
    return wait_for_root(group, *group.start_receive(root, in_collective, piece.bytes), root, call);
  with_each_other_rank(group, call, [&](int other) {
    return group.start_send(other, in_collective, piece_of(all, offsets, other));
  });
  // Last, and as memmove does it, since the piece may lie within `all`.
  if (!piece.bytes.empty())
    std::memmove(piece.bytes.data(), piece_of(all, offsets, root).data(), piece.bytes.size());
}

}  // namespace haloport
