// The dimensions, variables and attributes that a series has for a spec and a step's datasets. Plain data.
#pragma once

#include "core/text.hpp"
#include "restart/store.hpp"

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace haloport::detail {

/// The file's attribute that holds the version of the layout.
inline constexpr const char* series_mark = "haloport_series";
inline constexpr std::int64_t series_version = 1;

/// The dimension of a field's components, unless the spec names it.
inline constexpr std::string_view component_dimension = "component";

/// By the object, which is "/" for the file, and the attribute's name.
using Attributes = std::map<std::pair<std::string, std::string>, Attribute>;

inline Entry time_entry() { return {time_name, element_type<double>}; }

/// The time and the datasets, sorted by name.
std::vector<Variable> variables_for(const SeriesSpec& spec, const std::vector<Entry>& entries);

/// The coordinates of each dimension of the variables: those of the spec, or else the indices.
std::map<std::string, std::vector<double>> coordinates_for(const SeriesSpec& spec,
                                                           const std::vector<Variable>& variables);

/// The spec's attributes and units.
Attributes attributes_for(const SeriesSpec& spec, const std::vector<Variable>& variables);

/// A value that differs between specs that do.
std::uint64_t fingerprint_of(const SeriesSpec& spec);

/// `"a", "b"`.
template <class Names>
std::string names_text(const Names& names) {
  std::string text;
  for (const auto& name : names) text += concat(text.empty() ? "" : ", ", quoted(name));
  return text;
}

}  // namespace haloport::detail
