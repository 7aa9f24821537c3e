// Messages to ranks that do not know that they are coming. Nothing here grows with the number of ranks.
#pragma once

#include "comm/agreement.hpp"

#include <haloport/comm.hpp>

#include <map>
#include <span>
#include <utility>
#include <vector>

namespace haloport::detail {

/// `sent` has distinct ranks. It settles the agreement before any data moves. Collective.
void sparse_exchange(Agreement& agreement, std::span<SparseMessage> sent, const MakeRoom& make_room);

/// Sorts the records by their member `rank`, keeps their order otherwise, and returns a message for each
/// rank.
template <class Record>
std::vector<SparseMessage> messages_of(std::vector<Record>& records) {
  std::map<int, std::size_t> places;
  for (const Record& record : records) ++places[record.rank];
  std::vector<Record> sorted(records.size());
  std::vector<SparseMessage> messages;
  for (std::size_t first = 0; auto& [rank, place] : places) {
    messages.push_back({rank, place * sizeof(Record), &sorted[first]});
    place = std::exchange(first, first + place);
  }
  for (const Record& record : records) sorted[places[record.rank]++] = record;
  records = std::move(sorted);
  return messages;
}

/// Sends each record to its `rank`. Returns those that came, by sender and in its order, with the sender as
/// their `rank`. Collective, and settles the agreement.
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
