/// \file
/// A time series of fields in one HDF5 file.
#pragma once

#include <haloport/hdf5.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace haloport {

/// A text or a number that describes a series, or one of its datasets.
using Attribute = std::variant<std::string, std::int64_t, double>;

/// Options of a `Series`.
struct SeriesSpec {
  /// A name for each axis; by default x, y and z. One more name stands for the components.
  std::vector<std::string> axis_names{};
  /// The position of each index along a dimension, for the whole domain. By default the index itself.
  std::map<std::string, std::vector<double>> coordinates{};
  /// The units of a dataset, of a dimension, or of "time".
  std::map<std::string, std::string> units{};
  /// "title" is an attribute of the file, and "u/long_name" one of the dataset or dimension u.
  std::map<std::string, Attribute> attributes{};
  /// The ranks that make each call. By default those of the call's first field, or of the last field given.
  /// A rank that a grid leaves out gives an empty field.
  Comm comm{};
};

/// Options of `Series::append`.
struct AppendSpec {
  /// Whether to remove the steps at this time and later, as after a restart. Otherwise they are an error.
  bool cut_back = false;
};

/// A file to which steps are added, with an XDMF file beside it for ParaView. The file is open only during a
/// call. A killed job or a full disk loses at most the step that is being written.
class HALOPORT_API Series {
 public:
  /// Names a series, which is continued if it exists. It touches no file, and is not collective.
  explicit Series(std::filesystem::path path, SeriesSpec spec = {});

  /// Adds a step, and returns when it is on the disk. Every step holds the same datasets. Collective.
  void append(double time, const std::vector<Saved>& datasets, const AppendSpec& spec = {});

  /// Fills fields and numbers from a step, on any decomposition, and returns its time. The first step is 0,
  /// and the last is -1. Collective.
  double read(std::int64_t step, const std::vector<Restored>& datasets);

  /// The time of each step; none if there is no file yet. Collective.
  [[nodiscard]] std::vector<double> times() const;

  /// Absolute, so that a later change of the working folder does not matter.
  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  [[nodiscard]] const SeriesSpec& spec() const noexcept { return spec_; }

 protected:
  SeriesSpec spec_;  // C sets its entries one by one

 private:
  std::filesystem::path given_path_;  // what ranks compare, and messages show
  std::filesystem::path path_;
  Comm last_comm_;
};

}  // namespace haloport
