#include "restart/series_layout.hpp"

#include "core/hash.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace haloport::detail {

namespace {

// xarray shows no groups, XML cannot hold control characters, and XDMF splits a name at a colon and trims it.
void check_name(const std::string& name, std::string_view what) {
  const auto is_barred = [](unsigned char c) { return c < 0x20 || c == '/' || c == ':'; };
  if (name.empty() || name == "." || name.ends_with(' ') || std::ranges::any_of(name, is_barred)) {
    fail(what, " ", quoted(name), " cannot be a name in a series; give one without \"/\", \":\", control ",
         "characters or a blank at its end");
  }
  if (name == time_name) fail(what, " \"time\" has the name of the steps' times; give it another");
}

// A name beyond `most_axes`, those of the field that has most, stands for the components.
std::string plain_dimension(const SeriesSpec& spec, const Entry& dataset, std::size_t axis,
                            std::size_t most_axes) {
  const std::vector<std::string>& names = spec.axis_names;
  const std::size_t axes = dataset.staggered.size();
  if (axis == axes) return most_axes < names.size() ? names[most_axes] : std::string(component_dimension);
  if (!names.empty() && names.size() < axes) {
    fail("dataset ", quoted(dataset.name), " has ", axes, " axes, but axis_names has ",
         counted(std::ssize(names), "name"), "; give one for each axis");
  }
  if (names.empty() && dataset.has_tiles && axis == 0) return "tile";
  const std::size_t in_tile = dataset.has_tiles ? axis - 1 : axis;
  const std::string name = !names.empty() ? names[axis]
                           : in_tile < 3  ? std::string(1, "xyz"[in_tile])
                                          : concat("axis_", in_tile);
  return dataset.staggered[axis] != 0 ? concat(name, "_face") : name;
}

// A dimension's extent, and its first index.
std::pair<std::uint64_t, std::uint64_t> range_of(const Entry& entry, std::size_t axis) {
  return {entry.shape[axis], axis < entry.first.size() ? entry.first[axis] : 0};
}

}  // namespace

std::vector<Variable> variables_for(const SeriesSpec& spec, const std::vector<Entry>& entries) {
  for (const std::string& name : spec.axis_names) {
    check_name(name, "axis");
    if (std::ranges::count(spec.axis_names, name) > 1)
      fail("two axes are called ", quoted(name), "; rename one");
  }
  std::map<std::string, std::size_t> by_name;
  std::size_t most_axes = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    by_name[entries[i].name] = i;
    most_axes = std::max(most_axes, entries[i].staggered.size());
  }

  std::vector<Variable> variables{{time_entry()}};
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> ranges;
  for (const auto& [name, i] : by_name) {
    check_name(name, "dataset");
    if (std::ranges::count(entries[i].shape, 0) > 0)
      fail("dataset ", quoted(name), " has no entry on any rank; give one that has some");
    Variable variable{entries[i]};
    for (std::size_t axis = 0; axis < entries[i].shape.size(); ++axis) {
      const std::string plain = plain_dimension(spec, entries[i], axis, most_axes);
      const auto range = range_of(entries[i], axis);
      std::string dimension = plain;
      for (int number = 2; ranges.try_emplace(dimension, range).first->second != range; ++number)
        dimension = concat(plain, "_", number);
      if (by_name.contains(dimension))
        fail("dataset ", quoted(dimension),
             " has the name of a dimension; rename it, or give other axis_names");
      variable.dimensions.push_back(dimension);
    }
    variables.push_back(std::move(variable));
  }
  std::ranges::sort(variables, {}, [](const Variable& variable) { return variable.entry.name; });
  return variables;
}

std::map<std::string, std::vector<double>> coordinates_for(const SeriesSpec& spec,
                                                           const std::vector<Variable>& variables) {
  std::map<std::string, std::vector<double>> all;
  std::set<std::string> names;
  for (const Variable& variable : variables) {
    for (std::size_t axis = 0; axis < variable.dimensions.size(); ++axis) {
      if (!names.insert(variable.dimensions[axis]).second) continue;
      const auto [extent, first] = range_of(variable.entry, axis);
      std::vector<double>& indices = all[variable.dimensions[axis]] = std::vector<double>(extent);
      std::iota(indices.begin(), indices.end(), static_cast<double>(first));
    }
  }
  for (const auto& [name, given] : spec.coordinates) {
    if (!all.contains(name))
      fail("there are coordinates for ", quoted(name), ", but the dimensions are (", names_text(names), ")");
    if (given.size() != all[name].size()) {
      fail("dimension ", quoted(name), " has ", counted(std::ssize(all[name]), "index", "indices"), " but ",
           counted(std::ssize(given), "coordinate"), "; give one for each index of the whole domain");
    }
    if (!std::ranges::all_of(given, [](double value) { return std::isfinite(value); }))
      fail("a coordinate of ", quoted(name), " is infinite or not a number");
    all[name] = given;
  }
  return all;
}

Attributes attributes_for(const SeriesSpec& spec, const std::vector<Variable>& variables) {
  std::set<std::string> objects;
  for (const Variable& variable : variables) {
    objects.insert(variable.entry.name);
    objects.insert(variable.dimensions.begin(), variable.dimensions.end());
  }
  const std::set<std::string_view> taken{
      "", "CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST", "first_index", series_mark};

  Attributes attributes;
  const auto add = [&](const std::string& key, const Attribute& value) {
    const std::size_t slash = key.find('/');
    const bool of_file = slash == std::string::npos;
    const std::string object = of_file ? "/" : key.substr(0, slash);
    const std::string name = key.substr(slash + 1);
    const auto* const text = std::get_if<std::string>(&value);
    if (!of_file && !objects.contains(object))
      fail(quoted(key), " describes ", quoted(object), ", but the series holds only ", names_text(objects));
    if (taken.contains(name)) fail("an attribute cannot be called ", quoted(name), "; give it another name");
    if (concat(key, text != nullptr ? *text : "").find('\0') != std::string::npos)
      fail(quoted(key), " has a null character; remove it");
    if (!attributes.emplace(std::pair(object, name), value).second)
      fail(quoted(key), " is among both the units and the attributes; give it once");
  };
  for (const auto& [key, value] : spec.attributes) add(key, value);
  for (const auto& [object, units] : spec.units) add(object + "/units", units);
  return attributes;
}

// The values of attributes are left out: a date or a host's name may differ, and rank 0's is written.
std::uint64_t fingerprint_of(const SeriesSpec& spec) {
  std::string text = names_text(spec.axis_names);
  for (const auto& [name, values] : spec.coordinates) {
    text += quoted(name);
    text.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
  }
  for (const auto& [name, units] : spec.units) text += concat(quoted(name), "=", quoted(units));
  for (const auto& attribute : spec.attributes) text += quoted(attribute.first);
  return hash_of(text);
}

}  // namespace haloport::detail
