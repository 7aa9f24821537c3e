// Specs such as "cluster:10x48+6x64" and "torus:8x8x16/4".
#include "core/parse.hpp"
#include "core/text.hpp"
#include "machine/formats.hpp"
#include "machine/lines.hpp"

namespace haloport::topology {

using namespace detail;

namespace {

std::string kind_of(std::string_view spec) {
  const std::size_t colon = spec.find(':');
  return colon == std::string_view::npos ? "" : lower_case(trimmed(spec.substr(0, colon)));
}

int slots_from(std::string_view text) {
  return count_from(text, "the ranks on a node", 1, max_machine_ranks);
}

}  // namespace

bool is_spec(std::string_view text) {
  const std::string kind = kind_of(text);
  return kind == "cluster" || kind == "torus" || kind == "mesh";
}

Index read_extents(std::string_view text) {
  const std::string lower = lower_case(text);
  Index extents;
  std::int64_t nodes = 1;
  for (const std::string_view extent : split(lower, 'x')) {
    if (extents.size() == max_axes) fail("it has more than ", max_axes, " axes");
    extents.push_back(count_from(extent, "an extent", 1, max_machine_nodes));
    check_size(nodes *= extents[extents.size() - 1], 0);
  }
  return extents;
}

void read_torus_shape(std::string_view text, bool wraps, Model& model) {
  const std::string lower = lower_case(text);
  std::string extents;
  for (std::string_view extent : split(lower, 'x')) {
    extent = trimmed(extent);
    const bool open = extent.ends_with('m');
    if (model.wraps.size() < max_axes) model.wraps.push_back(wraps && !open);
    extents += concat("x", extent.substr(0, extent.size() - (open ? 1 : 0)));
  }
  model.shape = read_extents(extents.substr(1));
}

Model read_spec(std::string_view spec) {
  const std::string body = lower_case(spec.substr(spec.find(':') + 1));
  Model model;
  if (kind_of(spec) == "cluster") {
    for (const std::string_view run : split(body, '+')) {
      const std::vector<std::string_view> numbers = split(run, 'x');
      if (numbers.size() != 2) fail(excerpt(run), " is not nodes x ranks");
      const int nodes = count_from(numbers[0], "the number of nodes", 1, max_machine_nodes);
      model.add_nodes(nodes, slots_from(numbers[1]));
    }
    return model;
  }
  const std::vector<std::string_view> parts = split(body, '/');
  if (parts.size() > 2) fail("it has more than one /");
  read_torus_shape(parts[0], kind_of(spec) == "torus", model);
  model.add_nodes(volume_of(model.shape), parts.size() == 2 ? slots_from(parts[1]) : 1);
  return model;
}

}  // namespace haloport::topology
