#include "plan_spec.hpp"

#include <haloport/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <sstream>

namespace haloport::cli {

namespace {

std::string in_lower_case(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return text;
}

[[noreturn]] void refuse_option(std::string_view option, std::string_view text, std::string_view remedy) {
  throw Error(fmt::format("plan: {} is \"{}\"; {}", option, text, remedy));
}

// The entries of "32x32", "32 X 32" or "32,32". None unless each is one word.
std::vector<std::string> entries_of(const std::string& text) {
  std::string list = in_lower_case(text) + ",";
  // With both, the commas may separate thousands.
  if (text.find(',') == std::string::npos) std::ranges::replace(list, 'x', ',');
  std::vector<std::string> entries;
  std::istringstream stream(list);
  for (std::string entry, rest; std::getline(stream, entry, ',');) {
    std::istringstream words(entry);
    if (!(words >> entries.emplace_back()) || words >> rest) return {};
  }
  return entries.size() > max_axes ? std::vector<std::string>() : entries;
}

Order order_from(const std::string& text) {
  const std::string name = in_lower_case(text);
  if (name == "first-fastest" || name == "column-major") return Order::column_major;
  if (!name.empty() && name != "last-fastest" && name != "row-major")
    refuse_option("--order", text, "give last-fastest (or row-major) or first-fastest (or column-major)");
  return Order::row_major;
}

}  // namespace

Index numbers_from(std::string_view option, const std::string& text, std::string_view example) {
  const std::string remedy = fmt::format("give 1 to {} whole numbers, as in {}", max_axes, example);
  Index numbers;
  for (const std::string& entry : entries_of(text)) {
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(entry.data(), entry.data() + entry.size(), number);
    const bool thousands = entry.size() > 1 && entry[0] == '0' && text.find(',') != std::string::npos;
    if (error != std::errc() || end != entry.data() + entry.size() || number < 0 || thousands)
      refuse_option(option, text, remedy);
    numbers.push_back(number);
  }
  if (numbers.empty()) refuse_option(option, text, remedy);
  return numbers;
}

PerAxis<bool> periodic_from(const std::string& text) {
  if (text.empty()) return true;
  constexpr std::string_view remedy = "give it alone for every axis, or a list such as 1,1,0";
  PerAxis<bool> periodic;
  for (const std::string& entry : entries_of(text)) {
    const bool wraps = entry == "1" || entry == "true" || entry == "yes";
    if (!wraps && entry != "0" && entry != "false" && entry != "no")
      refuse_option("--periodic", text, remedy);
    periodic.push_back(wraps);
  }
  if (periodic.empty()) refuse_option("--periodic", text, remedy);
  return periodic.size() == 1 ? PerAxis<bool>(periodic[0]) : periodic;
}

PlacementSpec spec_from(const PlanOptions& options) {
  if (options.ranks.empty() && options.cells.empty())
    throw Error("plan: the grid is missing; give --ranks 32x32, --cells 512x512x256, or both");
  PlacementSpec spec{.traffic = options.transposes ? Traffic::transpose : Traffic::halo,
                     .numbering = order_from(options.order),
                     .divide = options.divide,
                     .effort = options.effort,
                     .seed = options.seed};
  if (!options.cells.empty()) spec.cells = numbers_from("--cells", options.cells, "512x512x256");
  if (!options.ranks.empty()) spec.ranks = numbers_from("--ranks", options.ranks, "32x32");
  if (!spec.cells.empty() && !spec.ranks.empty() && spec.cells.size() != spec.ranks.size())
    refuse_option("--ranks", options.ranks,
                  "give an entry for each axis of --cells, or give the size of the job with -n");
  if (options.periodic) spec.periodic = periodic_from(*options.periodic);
  const Index bytes = numbers_from("--bytes", options.bytes, "8 or 8,8,0");
  spec.bytes = bytes.size() == 1 ? Index(bytes[0]) : bytes;
  // A grid that is given in full is the job, and need not fill the machine.
  spec.leave_out = options.leave_out || (!spec.ranks.empty() && std::ranges::count(spec.ranks, 0) == 0);
  return spec;
}

}  // namespace haloport::cli
