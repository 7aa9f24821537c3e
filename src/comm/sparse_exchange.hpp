// Messages to ranks that do not know that they are coming. Nothing here grows with the number of ranks.
#pragma once

#include "comm/agreement.hpp"
#include "core/radix_sort.hpp"

#include <haloport/comm.hpp>

#include <span>
#include <utility>
#include <vector>

namespace haloport::detail {

/// `sent` has distinct ranks. It settles the agreement before any data moves. Collective.
void sparse_exchange(Agreement& agreement, std::span<SparseMessage> sent, const MakeRoom& make_room);

/// Sorts the records by their member `rank`, and returns a message for each rank.
template <class Record>
std::vector<SparseMessage> messages_of(std::vector<Record>& records) {
  radix_sort(std::span(records),
             [](const Record& record) { return static_cast<std::uint64_t>(record.rank); });
  std::vector<SparseMessage> messages;
  for (Record& record : records) {
    if (messages.empty() || messages.back().rank != record.rank)
      messages.push_back({record.rank, 0, &record});
    messages.back().bytes += sizeof(Record);
  }
  return messages;
}

/// Sends each record to its `rank`. Returns those that came, by sender, with the sender as their `rank`.
/// Records that were sorted by rank keep their order. Collective, and settles the agreement.
template <class Record>
std::vector<Record> deliver(Agreement& agreement, std::vector<Record> records) {
  std::vector<SparseMessage> sent;
  agreement.attempt([&] { sent = messages_of(records); });
  std::vector<Record> received;
  std::vector<SparseMessage> came;
  sparse_exchange(agreement, sent, [&](std::span<SparseMessage> coming) {
    std::size_t count = 0;
    for (const SparseMessage& message : coming) count += message.bytes / sizeof(Record);
    received.resize(count);
    for (Record* next = received.data(); SparseMessage & message : coming)
      message.data = std::exchange(next, next + message.bytes / sizeof(Record));
    came.assign(coming.begin(), coming.end());
  });
  records = std::vector<Record>();
  for (const SparseMessage& message : came) {
    for (Record& record : std::span(static_cast<Record*>(message.data), message.bytes / sizeof(Record)))
      record.rank = message.rank;
  }
  return received;
}

}  // namespace haloport::detail
