#include "placement/machine.hpp"

#include "core/checks.hpp"
#include "core/parse.hpp"
#include "core/text.hpp"

#include <limits>
#include <string>

namespace haloport::placement {

using namespace detail;

Machine Machine::parse(std::string_view spec, std::string_view source) {
  constexpr std::int64_t most_ranks = std::numeric_limits<int>::max();
  const auto refuse = [&](const std::string& why) {
    fail(source, " is ", quoted(spec), ": ", why,
         "; write it like cluster:50x48, cluster:10x48+6x64, torus:8x8x16/4 or mesh:8x8x8");
  };
  const auto count = [&](std::string_view text) {
    const std::int64_t value = parse_number<std::int64_t>(trimmed(text)).value_or(0);
    if (value < 1 || value > most_ranks)
      refuse(concat(quoted(text), " is not a count from 1 to ", most_ranks));
    return value;
  };

  const std::string lower = lower_case(spec);
  const std::vector<std::string_view> halves = split(lower, ':');
  const std::string_view kind = halves.size() == 2 ? trimmed(halves[0]) : "";
  Machine machine;
  const auto add = [&](std::int64_t nodes, std::int64_t slots) {
    if (nodes > (most_ranks - machine.slots()) / slots)
      refuse(concat("it has more than ", most_ranks, " ranks"));
    machine.runs_.push_back({nodes, slots});
  };

  if (kind == "cluster") {
    for (const std::string_view run : split(halves[1], '+')) {
      const std::vector<std::string_view> numbers = split(run, 'x');
      if (numbers.size() != 2) refuse(concat(quoted(run), " is not nodes x ranks"));
      add(count(numbers[0]), count(numbers[1]));
    }
  } else if (kind == "torus" || kind == "mesh") {
    const std::vector<std::string_view> parts = split(halves[1], '/');
    const std::vector<std::string_view> extents = split(parts[0], 'x');
    if (parts.size() > 2) refuse("it has more than one /");
    if (extents.size() > max_axes) refuse(concat("it has more than ", max_axes, " axes"));
    Index shape;
    for (const std::string_view extent : extents) shape.push_back(count(extent));
    add(checked_product(shape).value_or(most_ranks + 1), parts.size() == 2 ? count(parts[1]) : 1);
  } else {
    refuse("it starts with none of cluster:, torus: and mesh:");
  }
  return machine;
}

std::int64_t Machine::slots() const {
  std::int64_t total = 0;
  for (const EqualNodes& run : runs_) total += run.nodes * run.slots;
  return total;
}

int Machine::node_of(int rank) const {
  std::int64_t node = 0;
  std::int64_t left = rank;
  for (const EqualNodes& run : runs_) {
    if (left < run.nodes * run.slots) return static_cast<int>(node + left / run.slots);
    left -= run.nodes * run.slots;
    node += run.nodes;
  }
  fail("rank ", rank, " is beyond the machine's ", counted(slots(), "rank"));
}

}  // namespace haloport::placement
