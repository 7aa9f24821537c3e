// The XDMF file beside a series, which tells ParaView what the series holds.
#pragma once

#include "restart/replacement.hpp"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace haloport::detail {

/// A change is prepared before the series changes, which takes the disk space, and committed after it. The
/// file holds nothing of its own, so one that is damaged or out of date is written anew.
class XdmfFile {
 public:
  explicit XdmfFile(const std::filesystem::path& series);
  XdmfFile(const XdmfFile&) = delete;
  XdmfFile& operator=(const XdmfFile&) = delete;
  ~XdmfFile();

  /// Prepares to add `step`. False unless the file ends with the step before it, whose time is `last`.
  bool prepare_next(const std::vector<Variable>& variables, std::uint64_t step, double last, double time);
  /// Prepares a whole new file. Throws if another program's file has the name.
  void prepare_all(const std::vector<Variable>& variables, const std::vector<double>& times);
  void commit();

 private:
  std::string series_name_;
  std::filesystem::path path_;
  std::optional<Replacement> replacement_;
  std::unique_ptr<File> file_;  // that is extended
  std::uint64_t earlier_size_ = 0;
  std::string ending_;  // takes the place of the closing tags
};

}  // namespace haloport::detail
