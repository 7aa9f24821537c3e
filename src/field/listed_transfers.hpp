// Transfers over lists of entries, for the planners of index maps.
#pragma once

#include "field/field_shape.hpp"
#include "pack/transfer.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace haloport::detail {

/// Where the entries of one of a plan's arrays lie. Offsets and strides count bytes.
struct ListedStorage {
  std::size_t array = 0;
  std::int64_t offset = 0;
  std::int64_t entry_stride = 0;
  std::int64_t component_stride = 0;
};

ListedStorage storage_of(const FieldShape& field, std::size_t array);

/// Whether the components of each entry lie side by side.
bool has_components_together(const FieldShape& field);

/// What travels of each entry. Both ends of an edge must have the same.
struct EntryContent {
  /// `chosen` is sorted, and empty for all components.
  EntryContent(const FieldShape& field, std::span<const std::int64_t> chosen, bool are_together);

  ElementType element;
  std::vector<Interval> components;  ///< runs of them
  /// Whether a run is one element of the transfer, which needs `has_components_together` on every rank.
  /// Otherwise the list is visited once for each component.
  bool together;
};

/// Adds what moves the entries `from_list` to the entries `to_list`. For a send or a receive, give one end
/// twice.
void add_listed(std::vector<Transfer>& transfers, const EntryContent& content, const ListedStorage& from,
                const EntryList& from_list, const ListedStorage& to, const EntryList& to_list,
                std::optional<Reduction> how = {});

}  // namespace haloport::detail
