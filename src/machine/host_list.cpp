#include "machine/host_list.hpp"

#include "core/parse.hpp"
#include "core/text.hpp"
#include "machine/lines.hpp"
#include "machine/model.hpp"

#include <algorithm>

namespace haloport::topology {

using detail::fail;

namespace {

constexpr std::size_t longest_name = 255;

struct NumberRange {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::size_t digits = 0;
};

// Some text, and the brackets after it, if any.
struct NamePart {
  std::string_view text;
  std::vector<NumberRange> ranges;
};

NumberRange range_from(std::string_view text) {
  const std::vector<std::string_view> ends = detail::split(text, '-');
  const std::string_view low = detail::trimmed(ends.front());
  const auto first = detail::parse_number<std::int64_t>(low);
  const auto last = detail::parse_number<std::int64_t>(detail::trimmed(ends.back()));
  if (ends.size() > 2 || !first || !last)
    fail(excerpt(text), " in brackets is not a number or a range such as 08-11");
  if (*last < *first) fail("the range ", excerpt(text), " falls; put its lower end first");
  check_size(*last - *first, 0);
  return {*first, *last, low.size()};
}

// Takes one entry off `list`, and gives the number of its names.
std::int64_t take_entry(std::string_view& list, std::vector<NamePart>& parts) {
  std::int64_t names = 1;
  while (true) {
    const std::size_t stop = std::min(list.find_first_of("[], \t\r\n"), list.size());
    parts.push_back({list.substr(0, stop), {}});
    list.remove_prefix(stop);
    if (list.starts_with(']')) fail("a ] has no [ before it");
    if (!list.starts_with('[')) break;
    if (parts.size() > longest_name) fail("a name is longer than ", longest_name, " characters");
    const std::size_t close = list.find(']');
    if (close == std::string_view::npos) fail("a [ has no ] after it");
    std::int64_t numbers = 0;
    for (const std::string_view text : detail::split(list.substr(1, close - 1), ',')) {
      const NumberRange& range = parts.back().ranges.emplace_back(range_from(text));
      check_size(numbers += range.last - range.first + 1, 0);
    }
    check_size(names *= numbers, 0);
    list.remove_prefix(close + 1);
  }
  if (!list.empty()) list.remove_prefix(1);
  return parts.size() == 1 && parts[0].text.empty() ? 0 : names;
}

void spell_names(std::span<const NamePart> parts, std::string name,
                 detail::FunctionRef<void(const std::string&)> visit) {
  name += parts[0].text;
  if (parts.size() == 1) {
    check_name(name);
    return visit(name);
  }
  for (const NumberRange& range : parts[0].ranges) {
    for (std::int64_t step = 0; step <= range.last - range.first; ++step) {
      const std::string digits = std::to_string(range.first + step);
      const std::string zeros(range.digits - std::min(range.digits, digits.size()), '0');
      spell_names(parts.subspan(1), detail::concat(name, zeros, digits), visit);
    }
  }
}

}  // namespace

void for_each_host(std::string_view list, detail::FunctionRef<void(const std::string&)> visit) {
  std::vector<NamePart> parts;
  const auto check = [&] {
    std::int64_t names = 0;
    for (std::string_view rest = list; !rest.empty(); parts.clear())
      check_size(names += take_entry(rest, parts), 0);
    if (names == 0) fail("it names no host");
  };
  with_context([&] { return "the host list " + excerpt(list); }, check);
  for (; !list.empty(); parts.clear()) {
    if (take_entry(list, parts) > 0) spell_names(parts, "", visit);
  }
}

Table<int> expand_counts(std::string_view list) {
  Table<int> counts;
  const auto expand = [&] {
    for (const std::string_view entry : detail::split(list, ',')) {
      const std::size_t open = std::min(entry.find('('), entry.size());
      const int count = count_from(entry.substr(0, open), "a count", 1, max_machine_ranks);
      const std::string repeat = detail::lower_case(detail::trimmed(entry.substr(open)));
      if (!repeat.empty() && !(repeat.starts_with("(x") && repeat.ends_with(')')))
        fail(excerpt(entry), " is not a count such as 48 or 48(x3)");
      const int times =
          repeat.empty() ? 1
                         : count_from(repeat.substr(2, repeat.size() - 3), "a repeat", 1, max_machine_nodes);
      check_size(counts.count() + times, 0);
      counts.insert(counts.end(), static_cast<std::size_t>(times), count);
    }
  };
  with_context([&] { return "the tasks per node " + excerpt(list); }, expand);
  return counts;
}

void check_name(std::string_view name) {
  const auto separates = [](char c) {
    return static_cast<unsigned char>(c) <= ' ' ||
           std::string_view("#=,[]\\\x7f").find(c) != std::string_view::npos;
  };
  if (name.empty() || name.size() > longest_name || std::ranges::any_of(name, separates) ||
      name.find(no_break) != std::string_view::npos) {
    fail(excerpt(name), " is not a name; a name has 1 to ", longest_name,
         " characters, and no blank, control character or any of # = , [ ] \\");
  }
}

bool has_host_characters(std::string_view name) {
  const auto alphanumeric = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
  };
  return !name.empty() && name.size() <= longest_name && alphanumeric(name[0]) &&
         std::ranges::all_of(name,
                             [&](char c) { return alphanumeric(c) || c == '.' || c == '-' || c == '_'; });
}

void check_host_name(std::string_view name) {
  if (!has_host_characters(name)) {
    fail(excerpt(name),
         " is not a host's name; that starts with a letter or a digit, and has only those and . - _");
  }
  if (name.find_first_not_of("0123456789.") == std::string_view::npos && std::ranges::count(name, '.') != 3) {
    fail(excerpt(name),
         " is a number where a host should be; give counts as tasks per node, or in a host file as in n1 "
         "slots=4. Under LSF, the host file is $LSB_DJOB_HOSTFILE");
  }
}

}  // namespace haloport::topology
