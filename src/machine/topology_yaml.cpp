#include "machine/topology_yaml.hpp"

#include "core/text.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>

namespace haloport::topology {

using namespace detail;

namespace {

class TopologyYaml {
 public:
  TopologyYaml(const std::string& path, FunctionRef<void(const std::vector<Word>&, int)> visit)
      : path_(path), visit_(visit) {}

  void read(const YAML::Node& topologies, const std::string& name) const {
    const YAML::Node topology = chosen(topologies, name);
    if (const YAML::Node tree = topology["tree"]) {
      return visit_each(list_in(tree, "switches"),
                        {{"switch", "switchname"}, {"children", "switches"}, {"nodes", "nodes"}});
    }
    if (const YAML::Node block = topology["block"]) {
      const YAML::Node blocks = list_in(block, "blocks");
      if (const YAML::Node sizes = block["block_sizes"]; sizes && !text_of(sizes).empty())
        visit_at(sizes, {{"blocksizes", text_of(sizes)}});
      return visit_each(blocks, {{"block", "blockname"}, {"nodes", "nodes"}});
    }
    if (!is_set(topology["flat"]))
      refuse(topology, "the topology has no tree, no block and no flat: true; give one of those");
    visit_at(topology, {{"switchname", "flat"}, {"flat", ""}});
  }

 private:
  template <class... Parts>
  [[noreturn]] void refuse(const YAML::Node& node, const Parts&... parts) const {
    fail(file_position(path_, node.Mark().line + 1), ": ", parts...);
  }

  [[nodiscard]] bool is_set(const YAML::Node& flag) const {
    bool value = false;
    if (flag && !YAML::convert<bool>::decode(flag, value))
      refuse(flag, "there is ", excerpt(text_of(flag)), "; give true or false");
    return value;
  }

  // A list stands for its entries with commas between them.
  [[nodiscard]] std::string text_of(const YAML::Node& node) const {
    if (!node.IsSequence() && !node.IsMap()) return node.Scalar();
    std::string text;
    for (const auto& entry : node) {
      if (node.IsMap() || !entry.IsScalar()) refuse(node, "this is neither a name nor a list of names");
      text += (text.empty() ? "" : ",") + entry.Scalar();
    }
    return text;
  }

  [[nodiscard]] YAML::Node list_in(const YAML::Node& node, const char* key) const {
    if (!node.IsMap() || !node[key] || !node[key].IsSequence()) refuse(node, "there is no list of ", key);
    return node[key];
  }

  [[nodiscard]] YAML::Node chosen(const YAML::Node& topologies, const std::string& name) const {
    if (!topologies.IsSequence() || topologies.size() == 0)
      refuse(topologies, "there is no list of topologies; each begins with \"- topology: NAME\"");
    std::string names;
    for (const auto& each : topologies) {
      if (!each.IsMap() || !each["topology"]) refuse(each, "the entry has no \"topology: NAME\"");
      if (name.empty() ? topologies.size() == 1 || is_set(each["cluster_default"])
                       : text_of(each["topology"]) == name)
        return each;
      names += (names.empty() ? "" : ", ") + excerpt(text_of(each["topology"]));
    }
    fail(file_position(path_), ": no topology ",
         name.empty() ? "has cluster_default: true" : "is named " + excerpt(name), "; name one of ", names);
  }

  void visit_at(const YAML::Node& node, const std::vector<Word>& words) const {
    const int line = node.Mark().line + 1;
    with_context([&] { return file_position(path_, line); }, [&] { visit_(words, line); });
  }

  void visit_each(const YAML::Node& list, const std::map<std::string, std::string>& conf_keys) const {
    for (const auto& entry : list) {
      if (!entry.IsMap()) refuse(entry, "the entry has no keys, such as nodes:");
      std::vector<Word> words;
      words.reserve(entry.size());
      for (const auto& member : entry) {
        const auto key = conf_keys.find(member.first.Scalar());
        if (key == conf_keys.end())
          refuse(member.first, excerpt(member.first.Scalar()),
                 " is not understood; a switch has children or nodes, and a block has nodes");
        if (std::ranges::count(words, key->second, &Word::key) > 0)
          refuse(member.first, key->first, " comes twice");
        words.push_back({key->second, text_of(member.second)});
      }
      visit_at(entry, words);
    }
  }

  const std::string& path_;
  FunctionRef<void(const std::vector<Word>&, int)> visit_;
};

}  // namespace

void for_each_yaml_entry(const std::string& path, const std::string& name,
                         FunctionRef<void(const std::vector<Word>&, int)> visit) {
  try {
    TopologyYaml(path, visit).read(YAML::Load(with_plain_spaces(read_text(path))), name);
  } catch (const YAML::Exception& error) {
    fail(file_position(path, error.mark.line + 1), ": this is not valid YAML: ", error.msg);
  }
}

}  // namespace haloport::topology
