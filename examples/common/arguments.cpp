#include "arguments.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace {

template <class T>
std::string spelled(T value) {
  std::ostringstream text;
  text << value;
  return text.str();
}

}  // namespace

Arguments::Arguments(int argc, char** argv, std::string example)
    : unread_(argv + 1, argv + argc),
      example_(std::move(example)),
      program_(example_, 0, example_.find(' ')) {}

std::string Arguments::take(const std::string& name, const std::string& fallback) {
  const bool option = name.starts_with("--");
  const std::string prefix = option ? name + "=" : "";
  if (option) options_ += "\n  " + prefix + (fallback.empty() ? "FILE" : fallback);

  const auto found = std::ranges::find_if(unread_, [&](const std::string& word) {
    return option ? word.starts_with(prefix) : !word.starts_with("--");
  });
  if (found == unread_.end()) return fallback;
  std::string value = found->substr(prefix.size());
  unread_.erase(found);
  if (value.empty()) refuse(name, value, "a value");
  return value;
}

template <class T>
T Arguments::number(const std::string& name, T fallback, T least, T most, const std::string& kind) {
  const std::string text = take(name, spelled(fallback));
  std::istringstream in(text);
  T value{};
  if (in >> value && in.eof() && value >= least && value <= most) return value;
  refuse(name, text, kind + " from " + spelled(least) + " to " + spelled(most));
}

int Arguments::whole(const std::string& name, int fallback, int least, int most) {
  return number(name, fallback, least, most, "a whole number");
}

double Arguments::real(const std::string& name, double fallback, double least, double most) {
  return number(name, fallback, least, most, "a number");
}

std::string Arguments::path(const std::string& name, const std::string& fallback) {
  return take(name, fallback);
}

void Arguments::refuse_others() const {
  if (unread_.empty()) return;
  throw std::invalid_argument(program_ + ": did not expect \"" + unread_.front() +
                              "\"; give each argument once, as in: " + example_ +
                              (options_.empty() ? "" : "\nThe options and their defaults:" + options_));
}

void Arguments::refuse(const std::string& name, const std::string& value, const std::string& wanted) const {
  throw std::invalid_argument(program_ + ": " + name + " is \"" + value + "\"; give " + wanted +
                              ", as in: " + example_);
}
