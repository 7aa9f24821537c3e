// The positions that a loop visits when they have no constant stride.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace haloport::detail {

/// Short, since an exchange reads one for each element that it copies.
using EntryIndex = std::int32_t;

/// Immutable. Copies and parts of a list share its memory.
class EntryList {
 public:
  EntryList() = default;
  explicit EntryList(std::vector<EntryIndex> entries)
      : owner_(std::make_shared<std::vector<EntryIndex>>(std::move(entries))), entries_(*owner_) {}

  [[nodiscard]] EntryList part(std::int64_t first, std::int64_t count) const {
    EntryList list = *this;
    if (!empty())
      list.entries_ = entries_.subspan(static_cast<std::size_t>(first), static_cast<std::size_t>(count));
    return list;
  }

  [[nodiscard]] bool empty() const noexcept { return entries_.empty(); }
  [[nodiscard]] std::int64_t size() const noexcept { return std::ssize(entries_); }
  [[nodiscard]] const EntryIndex* begin() const noexcept { return entries_.data(); }
  [[nodiscard]] const EntryIndex* end() const noexcept { return begin() + size(); }
  /// Without a list, a loop visits its steps in order.
  [[nodiscard]] EntryIndex at_step(std::int64_t step) const noexcept {
    return empty() ? static_cast<EntryIndex>(step) : begin()[step];
  }

 private:
  std::shared_ptr<const std::vector<EntryIndex>> owner_;
  std::span<const EntryIndex> entries_;
};

}  // namespace haloport::detail
