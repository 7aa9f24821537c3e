#include "support/expect_error.hpp"

#include <haloport/machine.hpp>

#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace haloport::test {
namespace {

using SwitchNames = std::vector<std::string>;

// Those above the host n3, of n1 to n4.
SwitchNames switches_in_yaml(const std::string& text, const std::string& name = "") {
  const std::string path = testing::TempDir() + std::to_string(getpid()) + "topology.yaml";
  std::ofstream(path) << text;
  const std::shared_ptr<void> remover(nullptr, [&](void* /*null*/) { std::filesystem::remove(path); });
  return Machine::from_node_list("n[1-4]", "1").with_switches(path, name).switches(2);
}

const std::string racks_in_yaml = R"(- topology: racks
  block:
    block_sizes: [2, 4]
    blocks:
      - block: left
        nodes: n[1-2]
      - block: right
        nodes: [n3, n4]
)";

const std::string three_in_yaml = "---\n" + racks_in_yaml + R"(- topology: fabric  # of the whole site
  cluster_default: True
  tree:
    switches:
      - switch: spine
        children: leaf[1-2]
      - {switch: leaf1, nodes: "n[1,3]"}
      - switch: leaf2
        nodes: n2,n4
- topology: none
  flat: true
)";

TEST(TopologyYaml, GivesTheDefaultOrTheOneThatIsNamed) {
  EXPECT_EQ(switches_in_yaml(three_in_yaml), (SwitchNames{"leaf1", "spine"}));
  EXPECT_EQ(switches_in_yaml(three_in_yaml, "racks"), (SwitchNames{"right", "blocks-of-4-0"}));
  EXPECT_EQ(switches_in_yaml(three_in_yaml, "none"), SwitchNames{"flat"});
  std::string from_windows = "\xef\xbb\xbf";
  for (const char c : racks_in_yaml)
    from_windows += c == '\n' ? "\r\n" : c == ' ' ? "\xc2\xa0" : std::string(1, c);
  EXPECT_EQ(switches_in_yaml(from_windows), (SwitchNames{"right", "blocks-of-4-0"}));
}

TEST(TopologyYaml, NamesWhatIsWrong) {
  EXPECT_REFUSED(switches_in_yaml(three_in_yaml, "other"), "\"other\"", "\"racks\", \"fabric\", \"none\"");
  EXPECT_REFUSED(switches_in_yaml(racks_in_yaml + "- topology: none\n  flat: true"), "cluster_default");
  EXPECT_REFUSED(switches_in_yaml(""), "no list of topologies");
  EXPECT_REFUSED(switches_in_yaml("- topology: a\n  ring: {}"), "line 1", "no tree");
  EXPECT_REFUSED(switches_in_yaml("- topology: a\n  tree: [\n"), "not valid YAML");
  EXPECT_REFUSED(switches_in_yaml(racks_in_yaml + "        node: n5"), "line 9",
                 "\"node\" is not understood");
  EXPECT_REFUSED(switches_in_yaml(racks_in_yaml + "      - block: left"), "line 9", "already");
}

}  // namespace
}  // namespace haloport::test
