// Traffic counted from its definition, pair by pair and link by link. Only the description of the machine
// comes from the library.
#pragma once

#include <haloport/box.hpp>
#include <haloport/placement.hpp>

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace haloport::test {

/// A file that goes when this does.
class TextFile {
 public:
  explicit TextFile(const std::string& text) {
    static int made = 0;
    path_ = testing::TempDir() + "haloport-" + std::to_string(getpid()) + "-" + std::to_string(made++);
    std::ofstream(path_, std::ios::binary) << text;
  }
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;
  ~TextFile() { std::remove(path_.c_str()); }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

inline Machine machine_file(const std::string& lines) {
  return Machine::parse(TextFile("haloport-machine 1\n" + lines).path());
}

struct Flow {
  int from = 0;
  int to = 0;
  double bytes = 0;
};

/// For a spec with every list spelled out.
inline std::vector<Flow> flows_of(const PlacementSpec& spec) {
  const Index& ranks = spec.ranks;
  const auto number = [&](const Index& at) {
    std::int64_t rank = 0;
    for (int axis = 0; axis < at.size(); ++axis) rank = rank * ranks[axis] + at[axis];
    return static_cast<int>(rank);
  };
  std::vector<Flow> flows;
  for (const Index& at : Box{0, ranks}) {
    for (int axis = 0; axis < at.size(); ++axis) {
      double face = static_cast<double>(spec.bytes[axis]);
      double share = face / static_cast<double>(ranks[axis]);
      for (int other = 0; other < spec.cells.size(); ++other) {
        const std::int64_t owned = (spec.cells[other] + ranks[other] - 1 - at[other]) / ranks[other];
        if (other != axis) face *= static_cast<double>(owned);
        share *= static_cast<double>(spec.cells[other]) / static_cast<double>(ranks[other]);
      }
      Index next = at;
      if (spec.traffic == Traffic::transpose) {
        while (++next[axis] < ranks[axis]) flows.push_back({number(at), number(next), share});
      } else if (at[axis] + 1 < ranks[axis] || spec.periodic[axis]) {
        next[axis] = (at[axis] + 1) % ranks[axis];
        flows.push_back({number(at), number(next), face});
      }
    }
  }
  return flows;
}

/// The names of the links from one node to another.
inline std::vector<std::string> links_between(const Machine& machine, int a, int b) {
  if (a == b) return {};
  std::vector<std::string> links;
  if (machine.shape().empty()) {
    links = {"node " + std::to_string(a), "node " + std::to_string(b)};
    const auto above_a = machine.switches(a);
    const auto above_b = machine.switches(b);
    for (const auto& above : {above_a, above_b}) {
      for (const std::string& name : above) {
        if (std::ranges::count(above_a, name) + std::ranges::count(above_b, name) == 1) links.push_back(name);
      }
    }
    return links;
  }
  Index at = machine.coords(a);
  const Index goal = machine.coords(b);
  for (int axis = 0; axis < at.size(); ++axis) {
    const std::int64_t extent = machine.shape()[axis];
    const bool up = machine.wraps()[axis] ? 2 * ((goal[axis] - at[axis] + extent) % extent) <= extent
                                          : goal[axis] > at[axis];
    while (at[axis] != goal[axis]) {
      if (!up) at[axis] = (at[axis] + extent - 1) % extent;
      links.push_back(std::to_string(axis) + to_string(at));
      if (up) at[axis] = (at[axis] + 1) % extent;
    }
  }
  return links;
}

/// A way through n switches has n + 1 links.
inline int hops_between(const Machine& machine, int a, int b) {
  return static_cast<int>(links_between(machine, a, b).size()) - (a != b && machine.shape().empty() ? 1 : 0);
}

inline int group_of_slot(const std::vector<int>& sizes, int slot) {
  std::size_t group = 0;
  while (slot >= sizes[group]) slot -= sizes[group++];
  return static_cast<int>(group);
}

inline Loads counted_loads(const Placement& placement, const std::vector<Flow>& flows) {
  const Machine& machine = placement.machine();
  Loads loads{.busiest_link = 0};
  std::map<int, double> nodes;
  std::map<std::string, double> links;
  for (const Flow& flow : flows) {
    const Place a = placement.place(flow.from);
    const Place b = placement.place(flow.to);
    if (a.node == b.node) {
      const std::vector<int> domains = machine.numa_domains(a.node);
      if (group_of_slot(domains, a.slot) != group_of_slot(domains, b.slot))
        loads.between_domains += flow.bytes;
      continue;
    }
    loads.cost += flow.bytes * hops_between(machine, a.node, b.node);
    loads.busiest_node =
        std::max({loads.busiest_node, nodes[a.node] += flow.bytes, nodes[b.node] += flow.bytes});
    for (const auto& way : {links_between(machine, a.node, b.node), links_between(machine, b.node, a.node)}) {
      for (const std::string& link : way)
        loads.busiest_link = std::max(*loads.busiest_link, links[link] += flow.bytes / 2);
    }
  }
  return loads;
}

}  // namespace haloport::test
