// Writing the command's results.
#pragma once

#include <haloport/per_axis.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace haloport::cli {

struct OutputFile {
  std::string path;
  std::string text;
};

/// Replaces no file until the texts of all are on the disk. Refuses to overwrite any of `inputs`.
void write_files(const std::vector<OutputFile>& files, const std::vector<std::string>& inputs);

/// Throws if standard output does not take the text.
void print(std::string_view text);

/// A word as a shell must be given it.
std::string shell_word(std::string_view word);

/// "32x32".
std::string shape_text(const Index& extents);

/// Bytes and costs: whole numbers in full, others with two decimals.
std::string amount_text(double amount);

}  // namespace haloport::cli
