// Reading a land mask as text.
#include "core/parse.hpp"
#include "core/text.hpp"
#include "machine/lines.hpp"

#include <haloport/internal/mask_file.hpp>

#include <algorithm>

namespace haloport::detail {

namespace {

// Spreadsheets part their numbers by tabs, semicolons or commas, and with the first two a comma is decimal.
std::vector<std::string> mask_entries(std::string_view line) {
  const std::size_t first = line.find_first_of("\t;");
  const char separator = first != std::string_view::npos            ? line[first]
                         : line.find(',') != std::string_view::npos ? ','
                                                                    : ' ';
  std::vector<std::string> entries;
  for (const std::string_view part : split(line, separator)) {
    std::string entry(trimmed(part));
    std::erase(entry, '"');
    std::ranges::replace(entry, ',', '.');
    if (!entry.empty() || separator != ' ') entries.push_back(std::move(entry));
  }
  while (!entries.empty() && entries.back().empty()) entries.pop_back();
  return entries;
}

void add_mask_row(std::vector<bool>& sea, std::string_view line) {
  if (line.find_first_not_of("01") == std::string_view::npos) {
    for (const char digit : line) sea.push_back(digit == '1');
    return;
  }
  for (const std::string& entry : mask_entries(line)) {
    const std::optional<double> value = parse_number<double>(entry);
    if (!value || !(*value >= 0))
      fail("there is ", topology::excerpt(entry), "; give 0 for land, and a greater number for sea");
    sea.push_back(*value > 0);
  }
}

}  // namespace

MaskFile read_mask_file(const std::string& path) {
  MaskFile mask{{0, 0}, {}};
  const auto add_row = [&](std::string_view line, int /*number*/) {
    const std::int64_t before = std::ssize(mask.sea);
    add_mask_row(mask.sea, line);
    const std::int64_t length = std::ssize(mask.sea) - before;
    if (length == 0) return;
    if (mask.cells[1]++ == 0) mask.cells[0] = length;
    if (length != mask.cells[0])
      fail("the row has ", counted(length, "cell"), ", but the first has ", mask.cells[0]);
  };
  topology::for_each_text_line(path, add_row, topology::Syntax::spreadsheet);
  if (mask.sea.empty())
    fail(topology::file_position(path), ": there is no row; give a line of numbers for each");
  return mask;
}

}  // namespace haloport::detail
