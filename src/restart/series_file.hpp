#pragma once

#include "restart/file.hpp"
#include "restart/update.hpp"

#include <memory>
#include <string>
#include <vector>

namespace haloport::detail {

/// A series on the disk, as its last committed change left it. As a `DatasetReader` it shows one step.
class SeriesFile final : public DatasetReader {
 public:
  /// Borrows `file`. Throws unless it is a series whose layout is known.
  SeriesFile(Store& store, const std::filesystem::path& path, const File& file);

  [[nodiscard]] StoreReader& reader() const noexcept { return *reader_; }
  /// Sorted by name, with the time among them.
  [[nodiscard]] const std::vector<Variable>& variables() const noexcept { return variables_; }
  [[nodiscard]] std::uint64_t steps() const noexcept { return steps_; }
  [[nodiscard]] double time(std::uint64_t step) const;
  [[nodiscard]] std::vector<double> times() const;

  /// Chooses the step to show, and returns its time. A negative one counts from the end.
  double select(std::int64_t step);
  std::optional<Entry> find(const std::string& name) override;
  void read(const Entry& entry, const Slab& slab, void* dense) override;

 private:
  void read_steps(Entry entry, Slab slab, std::uint64_t first, std::uint64_t count, void* dense) const;

  CommittedFile file_;
  std::unique_ptr<StoreReader> reader_;
  std::vector<Variable> variables_;
  std::uint64_t steps_ = 0;
  std::uint64_t selected_ = 0;
};

}  // namespace haloport::detail
