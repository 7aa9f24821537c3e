// libFuzzer's way into every parser. An input's first letter chooses one. It may throw an Error and nothing
// else, a machine that it accepts must read back from its own file, and a list's hosts must have plain names.
#include "core/settings.hpp"
#include "machine/detection.hpp"
#include "plan_spec.hpp"

#include <haloport/error.hpp>
#include <haloport/internal/mask_file.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace haloport {
namespace {

std::string as_file(const std::string& text) {
  static const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("input", 0));
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

// The input's lines, for parsers of several values.
class Lines {
 public:
  explicit Lines(const std::string& text) : stream_(text) {}
  std::string next() {
    std::string line;
    std::getline(stream_, line);
    return line;
  }

 private:
  std::istringstream stream_;
};

void read_options(Lines lines) {
  cli::PlanOptions options;
  std::string periodic;
  for (std::string* option : {&options.ranks, &options.cells, &periodic, &options.bytes, &options.order})
    *option = lines.next();
  options.periodic = periodic;
  cli::spec_from(options);
}

void read_variables(Lines lines) {
  std::vector<std::unique_ptr<std::string>> values;
  detail::parse_settings([&](const char* /*name*/) {
    return values.emplace_back(std::make_unique<std::string>(lines.next()))->c_str();
  });
}

Machine read_slurm_addresses(Lines lines) {
  std::string reports;
  for (int host = 0; host < 2; ++host) {
    const std::array values{lines.next(), lines.next(), lines.next()};
    reports += topology::host_report(values[0], values[1], values[2]);
  }
  const std::array<topology::RankPosition, 2> ranks{{{0}, {1}}};
  return topology::machine_from(topology::model_of_job(ranks, reports));
}

// The text after a form feed is the file "more", for Include. Paths that lead elsewhere are not tried.
Machine read_switches(const std::string& text, const char* name) {
  static const std::filesystem::path folder = [] {
    auto made = std::filesystem::temp_directory_path() / ("haloport-fuzz-" + std::to_string(getpid()));
    std::filesystem::create_directory(made);
    return made;
  }();
  static const int cleanup = std::atexit([] { std::filesystem::remove_all(folder); });
  if (cleanup != 0 || text.find('/') != std::string::npos) return {};
  const std::size_t feed = std::min(text.find('\f'), text.size());
  std::ofstream(folder / name, std::ios::binary) << text.substr(0, feed);
  std::ofstream(folder / "more", std::ios::binary) << text.substr(std::min(feed + 1, text.size()));
  return Machine::from_node_list("n[0-3]", "2").with_switches(folder / name);
}

Machine with_plain_names(const Machine& machine) {
  for (int node = 0; node < machine.nodes(); ++node) {
    const std::string host = machine.host(node);
    const auto plain = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_';
    };
    if (!std::ranges::all_of(host, plain) || host.find_first_not_of("0123456789") == std::string::npos)
      throw std::logic_error("it takes " + host + " for a host");
  }
  return machine;
}

Machine read_any(char parser, const std::string& text) {
  Lines lines(text);
  switch (parser) {
    case 'c': return Machine::parse("cluster:" + text);
    case 't': return Machine::parse("torus:" + text);
    case 'f': return Machine::parse(as_file(text));
    case 'h': return with_plain_names(Machine::from_host_file(as_file(text), text.size() % 2 == 0 ? 0 : 3));
    case 'n': {
      const std::string nodes = lines.next();
      return with_plain_names(Machine::from_node_list(nodes, lines.next()));
    }
    case 's': return read_switches(text, "conf");
    case 'y': return read_switches(text, "topology.yaml");
    case 'l': return Machine::parse("torus:2x2x2/2").with_launch_order(text);
    case 'm': return Machine::parse("torus:2x2x2/2").with_map_file(as_file(text));
    case 'a': return read_slurm_addresses(std::move(lines));
    case 'b': static_cast<void>(detail::read_mask_file(as_file(text))); return {};
    case 'o': read_options(std::move(lines)); return {};
    case 'v': read_variables(std::move(lines)); return {};
    default: return {};
  }
}

}  // namespace
}  // namespace haloport

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using haloport::Machine;
  Machine machine;
  try {
    if (size > 0) machine = haloport::read_any(data[0], std::string(data + 1, size - 1));
  } catch (const haloport::Error&) {
    return 0;
  }
  if (!machine || machine.slots() > 10000) return 0;
  const std::string text = machine.file_text();
  if (Machine::parse(haloport::as_file(text)).file_text() != text)
    throw std::logic_error("it reads back changed");
  return 0;
}
