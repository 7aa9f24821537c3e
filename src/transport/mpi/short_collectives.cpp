#include "transport/mpi/short_collectives.hpp"

#include "transport/mpi/calls.hpp"
#include "transport/mpi/mailbox.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace haloport::transport {

ShortCollectives::ShortCollectives(const Group& group, MPI_Comm comm, detail::Bytes& incoming, Describe what)
    : comm_(comm), rank_(group.rank()), size_(group.size()), what_(what) {
  // The second half is for a scan's partial sums.
  if (!incoming) incoming = detail::allocate_bytes(2 * most_bytes_in_rounds(2), 64, "a collective call");
  incoming_ = incoming.get();
}

// Returns what has come. Either rank may be `no_rank`.
std::span<std::byte> ShortCollectives::send_and_receive(Call call, int to, std::span<const std::byte> out,
                                                        int from) {
  const int tag = first_collective_tag + static_cast<int>(call);
  MPI_Request send = MPI_REQUEST_NULL;
  MPI_Request receive = MPI_REQUEST_NULL;
  if (to != no_rank)
    check(MPI_Isend(out.data(), static_cast<int>(out.size()), MPI_BYTE, to, tag, comm_, &send));
  int length = 0;
  if (from != no_rank) {
    check(MPI_Irecv(incoming_, most_bytes_in_rounds(2), MPI_BYTE, from, tag, comm_, &receive));
    MPI_Status status;
    const auto has_come = [&] {
      int done = 0;
      check(MPI_Test(&receive, &done, &status));
      return done != 0;
    };
    wait_until(has_come, what_);
    check(MPI_Get_count(&status, MPI_BYTE, &length));
  }
  wait_until([&] { return test_all({&send, 1}); }, what_);
  return {incoming_, static_cast<std::size_t>(length)};
}

// The same, for a message as long as `out`.
const std::byte* ShortCollectives::exchange(Call call, int to, std::span<const std::byte> out, int from) {
  if (send_and_receive(call, to, out, from).size() != out.size() && from != no_rank)
    std::fill_n(incoming_, out.size(), std::byte{0});
  return incoming_;
}

// A dissemination barrier.
void ShortCollectives::barrier() {
  for (int step = 1; step < size_; step *= 2)
    send_and_receive(Call::barrier, (rank_ + step) % size_, {}, (rank_ + size_ - step) % size_);
}

// A binomial tree. A rank that expects another length still gets the start, which has the root's signature.
void ShortCollectives::broadcast(std::span<std::byte> bytes, int root) {
  const int place = (rank_ + size_ - root) % size_;
  int step = place > 0 ? place & -place : static_cast<int>(std::bit_ceil(static_cast<unsigned>(size_)));
  std::span message = bytes;
  if (place > 0) {
    message = send_and_receive(Call::broadcast, no_rank, {}, (rank_ + size_ - step) % size_);
    std::copy_n(message.begin(), std::min(message.size(), bytes.size()), bytes.begin());
  }
  while ((step /= 2) > 0) {
    if (place + step < size_) send_and_receive(Call::broadcast, (rank_ + step) % size_, message, no_rank);
  }
}

// The sum of each rank's part and zeros.
void ShortCollectives::all_gather(std::span<std::byte> bytes, std::span<const std::byte> own) {
  static const detail::Reducer sum = detail::reducer_for(detail::operand<std::uint8_t>, Reduction::sum);
  const auto before = static_cast<std::size_t>(own.data() - bytes.data());
  std::ranges::fill(bytes.first(before), std::byte{0});
  std::ranges::fill(bytes.subspan(before + own.size()), std::byte{0});
  reduce(Call::all_gather, bytes, sum);
}

void ShortCollectives::all_reduce(std::span<std::byte> values, const detail::Reducer& reducer) {
  reduce(Call::all_reduce, values, reducer);
}

// Recursive doubling among a power of two of the ranks. Each of the rest hands its values to one of those.
void ShortCollectives::reduce(Call call, std::span<std::byte> values, const detail::Reducer& reducer) {
  const auto doubling = static_cast<int>(std::bit_floor(static_cast<unsigned>(size_)));
  if (rank_ >= doubling) {
    std::copy_n(exchange(call, rank_ - doubling, values, rank_ - doubling), values.size(), values.begin());
    return;
  }
  const auto combine = [&](int to, int from) {
    reducer.combine(exchange(call, to, values, from), values.data(), values.data(), values.size());
  };
  const int extra = rank_ + doubling;
  if (extra < size_) combine(no_rank, extra);
  for (int step = 1; step < doubling; step *= 2) combine(rank_ ^ step, rank_ ^ step);
  if (extra < size_) send_and_receive(call, extra, values, no_rank);
}

// Before each round, `partial` is the sum over the `step` ranks up to this one.
void ShortCollectives::exclusive_scan(std::span<std::byte> values, const detail::Reducer& reducer) {
  const std::span partial(incoming_ + most_bytes_in_rounds(2), values.size());
  std::ranges::copy(values, partial.begin());
  for (int step = 1; step < size_; step *= 2) {
    const std::byte* const before =
        exchange(Call::exclusive_scan, rank_ + step < size_ ? rank_ + step : no_rank, partial,
                 rank_ >= step ? rank_ - step : no_rank);
    if (rank_ < step) continue;
    reducer.combine(before, partial.data(), partial.data(), values.size());
    if (step == 1) {
      std::copy_n(before, values.size(), values.begin());
    } else {
      reducer.combine(before, values.data(), values.data(), values.size());
    }
  }
}

}  // namespace haloport::transport
