#include "dialects.hpp"

#include <cctype>
#include <charconv>
#include <cstdint>
#include <regex>
#include <vector>

namespace haloport::bindings {

namespace {

// `change` is then applied to what `format` gives for each match.
struct Rule {
  Rule(const char* from, const char* to, std::string (*then)(const std::string&) = nullptr)
      : pattern(from), format(to), change(then) {}

  std::regex pattern;
  const char* format;
  std::string (*change)(const std::string&);
};

std::string applied(const Rule& rule, const std::string& text) {
  std::string result;
  auto rest = text.begin();
  for (std::sregex_iterator match(text.begin(), text.end(), rule.pattern), end; match != end; ++match) {
    const std::string part = match->format(rule.format);
    result.append(rest, (*match)[0].first).append(rule.change != nullptr ? rule.change(part) : part);
    rest = (*match)[0].second;
  }
  return result.append(rest, text.end());
}

std::string restated(std::string_view message, const std::vector<Rule>& rules) {
  std::string result;
  while (!message.empty()) {
    std::string words(message.substr(0, message.find('"')));
    std::size_t end = words.size() + 1;
    while (end < message.size() && message[end] != '"') end += message[end] == '\\' ? 2U : 1U;
    const std::string_view quote = message.substr(words.size(), end + 1 - words.size());
    message.remove_prefix(words.size() + quote.size());
    for (const Rule& rule : rules) words = applied(rule, words);
    result.append(words).append(quote);
  }
  return result;
}

std::string plus_one(const std::string& text) {
  static const Rule numbers("-?\\d+", "$&", [](const std::string& digits) {
    std::int64_t number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return number < INT64_MAX ? std::to_string(number + 1) : digits;
  });
  return applied(numbers, text);
}

// Adds 1 to the numbers in lists, and not to the ranks between them.
std::string lists_plus_one(const std::string& text) {
  static const Rule lists(R"([({][-\d, ]+[)}])", "$&", plus_one);
  return applied(lists, text);
}

// "ProcessGrid_along" becomes "haloport_process_grid_along".
std::string c_name(const std::string& name) {
  std::string result = "haloport";
  for (const char c : name) {
    if (std::isupper(c) != 0) result += '_';
    result += static_cast<char>(std::tolower(c));
  }
  return result;
}

}  // namespace

std::string in_fortran(std::string_view message) {
  static const auto* const rules = new std::vector<Rule>{
      // never destroyed: a report may come during exit
      {R"(\b(axis|component) -?\d+; (give|choose from) 0 to -?\d+|\bcuts axis \d+ at \d+|)"
       R"(\b(array|axis|block|channel|component|contact|entry|field|particle|port|tile) -?\d+|)"
       R"(\bnodes from \([-\d, ]+\) to \([-\d, ]+\)|\bstep \d+|\b(count|counted|count cells) from 0)",
       "$&", plus_one},
      {R"(\b(axes|chosen components|index|cuts on axis \d+)( is| are)? ([({][-\d, ]+[)}]|all|even))"
       R"(( on rank \d+ but [({][-\d, ]+[)}])?)",
       "$&", lists_plus_one},
      {R"(\[-?\d+(?=, -?\d+\)))", "$&", plus_one},
      {R"(\[(-?\d+), (-?\d+)\))", "($1:$2)"},
      {R"((:-?\d+)\) x \((?=-?\d+:))", "$1, "},
      {R"(, and (give stop as|with stop) one past the last cell)", ""},
      {"from 0, and then the cell count", "from 1, and then one past the last cell"},
      {R"(\{\.(\w+) = true\})", "$1=.true."},
      {R"(\{\.(\w+) = \{([^}]*)\}\})", "$1=[$2]"},
      {R"(\{([-\d, ]+)\})", "[$1]"},
      {R"(\b(Corners|Parity|Seam|Strays)::(\w+))", "$1_$2",
       [](const std::string& name) { return c_name(name).substr(9, name.find('_')) + "=" + c_name(name); }},
      {"a haloport::Session|the Session", "a haloport_session"},
      {R"(the parity is \w+ on (rank \d+) but \w+ on)", "the parity differs between $1 and"},
      {R"(is null; if a call was to make it, look at that call's status)",
       "is empty: it was never made, has been freed, or leaves this rank out"},
      {R"(\bholds uint(8|32|64)\b(?=[^;]*, but is read into))",
       "holds logicals or unsigned integers of $1 bits"},
      {R"(\buint(32|64)\b)", "logical"},
      {R"(\buint8\b)", "logical(c_bool)"},
      {R"(\b(send|receive)_channel\b)", "haloport_channel_create_$1"},
      {R"(\bexact_sum:)", "haloport_field_exact_sum_along:"},
      {R"(_run_on\b)", "_run"},
      {R"(\b(Block)?(Field|Matrix)(View)?\b)", "$2"},
      {R"(\bfill_corners:)", "haloport_field_fill_corners:"},
      {R"(\bPort::)", "Ports::"},
      {R"(\b([A-Z][a-z]\w*)::(\w+))", "$1_$2", c_name},
      {R"(\b(write_hdf5|read_hdf5)\b)", "haloport_$1"},
      {R"(the same \w+Spec\b)", "the same options"},
      {"in the HaloSpec", "in haloport_halo_create"},
      {R"(storage_size\(processes, spec\))", "haloport_matrix_storage_size(...)"},
      {R"(call (send|receive) first)", "call haloport_ports_$1 first"},
      {"call finish on what start_sum returns, or cancel",
       "call haloport_pending_sum_finish, or haloport_pending_sum_cancel"},
      {"call finish on what start returns, or cancel", "call the plan's _finish, or its _cancel"}};
  return restated(message, *rules);
}

std::string in_python(std::string_view message) {
  static const auto* const rules =
      new std::vector<Rule>{{R"(\{\.(\w+) = true\})", "$1=True"},
                            {R"(\{\.(\w+) = \{([^}]*)\}\})", "$1=($2)"},
                            {R"(\{(-?\d+)\})", "($1,)"},
                            {R"(\{([-\d, ]+)\})", "($1)"},
                            {R"(\bCorners::(\w+))", "corners='$1'"},
                            {R"(\bParity::(\w+))", "parity='$1'"},
                            {R"(\bSeam::(\w+))", "seam='$1'"},
                            {R"(\bStrays::(\w+))", "strays='$1'"},
                            {"make a haloport::Session", "call haloport.world()"},
                            {R"(\b([A-Z][a-z]\w*)::)", "$1."},
                            {R"(the same \w+Spec\b)", "the same options"},
                            {"in the HaloSpec", "in the Halo"},
                            {R"(\bcall (finish|send|receive)\b(?!\())", "call $1()"},
                            {R"(give (interior|rims) the number of a block)", "use $1_of(block)"},
                            {R"(\bor cancel to\b)", "or cancel() to"},
                            {R"(\btrue\b)", "True"},
                            {R"(\bfalse\b)", "False"}};
  return restated(message, *rules);
}

}  // namespace haloport::bindings
