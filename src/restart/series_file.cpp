#include "restart/series_file.hpp"

#include "restart/series_layout.hpp"

#include <algorithm>

namespace haloport::detail {

SeriesFile::SeriesFile(Store& store, const std::filesystem::path& path, const File& file)
    : file_(file), reader_(store.open(path.string(), file_)) {
  const std::optional<Attribute> version = reader_->attribute("/", series_mark);
  if (!version) fail("the file that is there is no series; give another path");
  if (*version != Attribute(series_version))
    fail("the series has a layout that is newer than version ", series_version, "; use a later Haloport");
  variables_ = reader_->variables();
  std::ranges::sort(variables_, {}, [](const Variable& variable) { return variable.entry.name; });
  if (const std::optional<Entry> times = find(time_name); !times || !times->shape.empty())
    fail("the series has lost its dataset \"time\"; use a copy that has it");
  steps_ = std::ranges::min(variables_, {}, &Variable::steps).steps;
}

void SeriesFile::read_steps(Entry entry, Slab slab, std::uint64_t first, std::uint64_t count,
                            void* dense) const {
  entry.shape.insert(entry.shape.begin(), steps_);
  slab.start.insert(slab.start.begin(), first);
  slab.count.insert(slab.count.begin(), count);
  if (count > 0) reader_->read(entry, slab, dense);
}

double SeriesFile::time(std::uint64_t step) const {
  double value = 0;
  read_steps(time_entry(), {}, step, 1, &value);
  return value;
}

std::vector<double> SeriesFile::times() const {
  std::vector<double> values(steps_);
  read_steps(time_entry(), {}, 0, steps_, values.data());
  return values;
}

double SeriesFile::select(std::int64_t step) {
  const auto steps = static_cast<std::int64_t>(steps_);
  if (step < -steps || step >= steps)
    fail("there is no step ", step, "; the series has ", counted(steps, "step"));
  selected_ = static_cast<std::uint64_t>(step < 0 ? step + steps : step);
  return time(selected_);
}

std::optional<Entry> SeriesFile::find(const std::string& name) {
  for (const Variable& variable : variables_) {
    if (variable.entry.name == name) return variable.entry;
  }
  return std::nullopt;
}

void SeriesFile::read(const Entry& entry, const Slab& slab, void* dense) {
  read_steps(entry, slab, selected_, 1, dense);
}

}  // namespace haloport::detail
