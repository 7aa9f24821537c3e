// What a write and a read have in common: the ranks agree on the call, and on the outcome of each step.
#pragma once

#include "comm/agreement.hpp"
#include "core/function_ref.hpp"
#include "restart/slabs.hpp"
#include "restart/store.hpp"

#include <haloport/redistribution.hpp>

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace haloport::detail {

/// "float64 of shape (7, 4)".
std::string entry_text(const Entry& entry);

/// The ranks of the first field; none if there are only numbers.
template <class Void>
Comm comm_of_fields(const std::vector<BasicDataset<Void>>& datasets) {
  for (const auto& dataset : datasets) {
    if (dataset.field != nullptr && *dataset.field) return dataset.field->comm();
  }
  return {};
}

/// One call on one file. Every method that is not a plain getter is collective.
class FileCall {
 public:
  /// With an empty `comm`, over the ranks of the first field. `compare` adds the call's other arguments.
  template <class Void>
  FileCall(std::string name, Comm comm, const std::filesystem::path& path,
           const std::vector<BasicDataset<Void>>& datasets, FunctionRef<void(Agreement&)> compare);

  [[nodiscard]] const Comm& comm() const noexcept { return comm_; }
  [[nodiscard]] Store& store() const noexcept { return *store_; }
  [[nodiscard]] const std::vector<Entry>& entries() const noexcept { return entries_; }
  /// Whether `together` has thrown, which means that every rank has the error.
  [[nodiscard]] bool failed_together() const noexcept { return failed_together_; }

  /// Runs local work. If it throws on any rank, this throws on all.
  void together(FunctionRef<void()> work);

  /// Each rank says whether it has the file open. Those that do will read or write for the others.
  void choose_io_ranks(bool has_file);

  /// Moves a field's cells. `move(part, dense)` takes one slab to the file, or from it.
  void move_field(std::size_t dataset, const FieldBase& field, const void* data,
                  FunctionRef<void(const SlabPlan::Part&, std::span<std::byte>)> move);

 private:
  template <class Void>
  void agree_on_entries(const std::vector<BasicDataset<Void>>& datasets);
  void move_cells(std::size_t dataset, const ArrayRef& array,
                  FunctionRef<void(const SlabPlan::Part&, std::span<std::byte>)> move);

  IoDirection direction_;
  std::string name_;
  std::string call_;  // with the path
  Comm comm_;
  std::unique_ptr<Store> store_;
  std::vector<Entry> entries_;
  std::vector<Extents> numberings_;  // of each dataset's components
  std::vector<int> io_ranks_;
  bool failed_together_ = false;
};

}  // namespace haloport::detail
