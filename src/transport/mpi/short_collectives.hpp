// Short collectives, as rounds of messages. MPI's blocking calls would advance no started operation, and its
// non-blocking ones take up to 2.5 times as long.
#pragma once

#include "core/memory.hpp"
#include "transport/group.hpp"

#include <mpi.h>

#include <span>

namespace haloport::transport {

/// For at most `most_bytes_in_rounds`. A message of another length than this rank's counts as zeros, which
/// the callers' check numbers and signatures then show.
class ShortCollectives {
 public:
  /// `incoming` is a buffer that the group keeps between calls.
  ShortCollectives(const Group& group, MPI_Comm comm, detail::Bytes& incoming, Describe what);

  void barrier();
  void broadcast(std::span<std::byte> bytes, int root);
  void all_gather(std::span<std::byte> bytes, std::span<const std::byte> own);
  void all_reduce(std::span<std::byte> values, const detail::Reducer& reducer);
  void exclusive_scan(std::span<std::byte> values, const detail::Reducer& reducer);

 private:
  /// The tag of a call, so that different calls never match.
  enum class Call { barrier, broadcast, all_gather, all_reduce, exclusive_scan };

  void reduce(Call call, std::span<std::byte> values, const detail::Reducer& reducer);
  std::span<std::byte> send_and_receive(Call call, int to, std::span<const std::byte> out, int from);
  const std::byte* exchange(Call call, int to, std::span<const std::byte> out, int from);

  MPI_Comm comm_;
  int rank_;
  int size_;
  std::byte* incoming_;
  Describe what_;
};

}  // namespace haloport::transport
