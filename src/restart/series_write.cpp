#include "restart/series_write.hpp"

#include "restart/replacement.hpp"
#include "restart/series_file.hpp"
#include "restart/series_layout.hpp"
#include "restart/xdmf.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cmath>

namespace haloport::detail {

namespace {

constexpr std::string_view new_series = "continue with what the series has, or give another path";

// Null if there is nothing to continue. An empty file is what `mktemp` or `touch` leaves.
std::unique_ptr<File> open_existing(const std::filesystem::path& path) {
  std::unique_ptr<File> file = File::open(path, O_RDONLY);
  return file && file->size() > 0 ? std::move(file) : nullptr;
}

void check_same_variables(SeriesFile& file, const std::vector<Variable>& wanted, bool axes_are_named) {
  const auto names = [](const std::vector<Variable>& variables) {
    std::vector<std::string> all;
    all.reserve(variables.size());
    for (const Variable& variable : variables) all.push_back(variable.entry.name);
    std::erase(all, time_name);
    return names_text(all);
  };
  if (names(wanted) != names(file.variables()))
    fail("the series holds (", names(file.variables()), "), but this step (", names(wanted), "); ",
         new_series);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const Variable& stored = file.variables()[i];
    const std::string who = concat("dataset ", quoted(stored.entry.name));
    if (entry_text(stored.entry) != entry_text(wanted[i].entry)) {
      fail(who, " holds ", entry_text(stored.entry), ", but this step has ", entry_text(wanted[i].entry),
           "; ", new_series);
    }
    if (axes_are_named && stored.dimensions != wanted[i].dimensions) {
      fail(who, " has the dimensions (", names_text(stored.dimensions), "), but axis_names gives (",
           names_text(wanted[i].dimensions), "); ", new_series);
    }
  }
}

// Another compiler may round the same formula differently.
void check_same_coordinates(StoreReader& reader, const std::string& name, const std::vector<double>& given) {
  std::vector<double> stored(given.size());
  reader.read({name, element_type<double>, {given.size()}}, {{0}, {given.size()}}, stored.data());
  const auto [least, most] = std::ranges::minmax(given);
  const double tolerance = 1e-12 * std::max(std::abs(least), std::abs(most));
  if (!std::ranges::equal(stored, given, [&](double a, double b) { return std::abs(a - b) <= tolerance; }))
    fail("the coordinates of ", quoted(name), " differ from those in the file; ", new_series);
}

// Leaves out those that the file has already. New units would relabel the earlier steps.
Attributes changed_attributes(StoreReader& reader, Attributes attributes) {
  const auto is_nan = [](const Attribute& value) {
    return std::holds_alternative<double>(value) && std::isnan(std::get<double>(value));
  };
  std::erase_if(attributes, [&](const auto& attribute) {
    const auto& [object, name] = attribute.first;
    const std::optional<Attribute> stored = reader.attribute(object, name);
    if (!stored) return false;
    if (*stored == attribute.second || (is_nan(*stored) && is_nan(attribute.second))) return true;
    if (name == "units")
      fail("the units of ", quoted(object), " differ from those in the file; ", new_series);
    return false;
  });
  return attributes;
}

void set_attributes(StoreEditor& editor, const Attributes& attributes) {
  for (const auto& [key, value] : attributes) editor.set_attribute(key.first, key.second, value);
}

class StepWrite final : public FileWrite {
 public:
  StepWrite(const FileCall& call, const Series& series, double time, const std::vector<Saved>& datasets,
            const AppendSpec& spec)
      : store_(&call.store()),
        series_(&series),
        variables_(variables_for(series.spec(), call.entries())),
        xdmf_(series.path()) {
    std::unique_ptr<File> file = open_existing(series.path());
    const std::unique_ptr<StoreEditor> editor = file ? resume(std::move(file), time, spec) : create(time);
    for (std::size_t i = 0; i < datasets.size(); ++i)
      editor->add_step(call.entries()[i], step_, datasets[i].data);
    editor->add_step(time_entry(), step_, &time);
    layout_ = editor->finish();
    change_->begin(layout_);
  }

  [[nodiscard]] const FileChange& change() const override { return *change_; }
  [[nodiscard]] const std::vector<ElementRun>& runs() const override { return layout_.runs; }

  void commit() override {
    change_->commit();
    try {
      xdmf_.commit();
    } catch (const Error& error) {
      fail("the step is stored, but the XDMF file lacks it until the next one: ", error.cause());
    }
  }

 private:
  std::unique_ptr<StoreEditor> create(double time) {
    std::unique_ptr<StoreEditor> editor = store_->edit(nullptr);
    for (const auto& [name, values] : coordinates_for(series_->spec(), variables_))
      editor->add_dimension(name, values);
    editor->add_variable({time_entry()});
    for (const Variable& variable : variables_) {
      if (variable.entry.name != time_name) editor->add_variable(variable);
    }
    editor->set_attribute("/", series_mark, series_version);
    set_attributes(*editor, attributes_for(series_->spec(), variables_));

    change_ = std::make_unique<Replacement>(series_->path());
    // From here on no other job can make the file without making this write fail.
    if (open_existing(series_->path()))
      fail("another job has just made the file; give each job a file of its own");
    xdmf_.prepare_all(variables_, {time});
    return editor;
  }

  std::unique_ptr<StoreEditor> resume(std::unique_ptr<File> opened, double time, const AppendSpec& spec) {
    auto update = std::make_unique<Update>(series_->path(), std::move(opened));
    const File& source = update->source();
    change_ = std::move(update);

    std::optional<SeriesFile> file(std::in_place, *store_, series_->path(), source);
    check_same_variables(*file, variables_, !series_->spec().axis_names.empty());
    for (std::size_t i = 0; i < variables_.size(); ++i)
      variables_[i].dimensions = file->variables()[i].dimensions;
    for (const auto& [name, values] : coordinates_for(series_->spec(), variables_)) {
      if (series_->spec().coordinates.contains(name)) check_same_coordinates(file->reader(), name, values);
    }
    const Attributes attributes =
        changed_attributes(file->reader(), attributes_for(series_->spec(), variables_));
    const bool cuts = choose_step(*file, time, spec);
    file.reset();

    // Each of these frees room that the step would overwrite, so each is committed first.
    const auto edit = [&](const auto& changes) {
      const std::unique_ptr<StoreEditor> editor = store_->edit(&source);
      changes(*editor);
      change_->begin(editor->finish());
      change_->commit();
    };
    if (cuts) {
      edit([&](StoreEditor& editor) {
        for (const Variable& variable : variables_) editor.cut_back(variable.entry, step_);
      });
    }
    if (!attributes.empty()) edit([&](StoreEditor& editor) { set_attributes(editor, attributes); });
    return store_->edit(&source);
  }

  // Finds the new step's number, prepares the XDMF file for it, and returns whether later steps must go.
  bool choose_step(const SeriesFile& file, double time, const AppendSpec& spec) {
    step_ = file.steps();
    const double last = step_ > 0 ? file.time(step_ - 1) : -HUGE_VAL;
    const bool cuts = time <= last;
    if (cuts && !spec.cut_back) {
      fail("time ", number_text(time), " is not later than the last step's, ", number_text(last),
           "; give a later time, or {.cut_back = true} to remove the steps from this time on");
    }
    if (!cuts && step_ > 0 && xdmf_.prepare_next(variables_, step_, last, time)) return false;

    std::vector<double> times = file.times();
    times.erase(std::ranges::find_if(times, [&](double earlier) { return earlier >= time; }), times.end());
    step_ = times.size();
    // The XDMF file must never name a step that is gone.
    if (cuts) {
      xdmf_.prepare_all(variables_, times);
      xdmf_.commit();
    }
    times.push_back(time);
    xdmf_.prepare_all(variables_, times);
    return cuts;
  }

  Store* store_;
  const Series* series_;
  std::vector<Variable> variables_;
  std::unique_ptr<FileChange> change_;
  XdmfFile xdmf_;  // after the change, so that it is undone while the lock is held
  std::uint64_t step_ = 0;
  FileLayout layout_;
};

}  // namespace

std::unique_ptr<FileWrite> begin_step(const FileCall& call, const Series& series, double time,
                                      const std::vector<Saved>& datasets, const AppendSpec& spec) {
  if (!std::isfinite(time)) fail("the time is ", number_text(time), "; give a finite one");
  return std::make_unique<StepWrite>(call, series, time, datasets, spec);
}

}  // namespace haloport::detail
