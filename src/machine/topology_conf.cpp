// Slurm's topology.conf, and what `scontrol show topology` prints. The job's tree is taken from the whole
// site's graph, which need not be a tree.
#include "core/parse.hpp"
#include "core/text.hpp"
#include "machine/formats.hpp"
#include "machine/host_list.hpp"
#include "machine/lines.hpp"
#include "machine/topology_yaml.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>
#include <unordered_map>

namespace haloport::topology {

using namespace detail;

namespace {

constexpr int most_included_files = 1000;
constexpr int most_include_levels = 8;
constexpr std::array<std::string_view, 4> without_effect{"linkspeed", "level", "blockindex", "blocksize"};

class TopologyConf {
 public:
  TopologyConf(const std::string& path, const Model& model) : path_(path), model_(model) {
    for (int node = 0; node < model.nodes(); ++node) nodes_.emplace(model.hosts[node], node);
    // Host files often have full names, where Slurm has short ones.
    for (int node = 0; node < model.nodes(); ++node) {
      const std::string& host = model.hosts[node];
      if (const std::string brief = host.substr(0, host.find('.')); !nodes_.contains(brief))
        nodes_.emplace(brief, node);
    }
  }

  void read_file(const std::string& path, int level) {
    const auto read = [&](std::string_view line, int number) {
      const std::size_t blank = std::min(line.find_first_of(" \t"), line.size());
      if (lower_case(line.substr(0, blank)) != "include")
        return read_line(words_of(line), file_position(path, number));
      include(std::filesystem::path(path).parent_path() / trimmed(line.substr(blank)), level + 1);
    };
    for_each_text_line(path, read, Syntax::slurm);
  }

  void read_yaml(const std::string& name) {
    for_each_yaml_entry(path_, name, [&](const std::vector<Word>& words, int line) {
      read_line(words, file_position(path_, line));
    });
  }

  // A node or a switch with several parents gets the smallest, which locates it most precisely.
  void extract_tree(Model& model) {
    for (Entry& entry : entries_) with_context([&] { return entry.position; }, [&] { find_children(entry); });
    Table<Switch> switches;
    for (int at = 0; at < entries_.count(); ++at) {
      measure(at, 1);
      switches.push_back({entries_[at].name});
    }
    Table<int> leaves(model.nodes(), -1);
    for (int at = 0; at < entries_.count(); ++at) {
      const auto adopt = [&](int& parent) {
        if (parent < 0 || entries_[at].size < entries_[parent].size) parent = at;
      };
      for (const int node : entries_[at].nodes) adopt(leaves[node]);
      for (const int child : entries_[at].below) adopt(switches[child].parent);
    }
    if (const auto lost = std::ranges::find(leaves, -1); lost != leaves.end()) {
      fail(file_position(path_), ": host ", excerpt(model_.hosts[lost - leaves.begin()]),
           " is under no switch; add it, or name the hosts as this file does");
    }
    join_blocks(switches);
    join_aggregates(switches);
    with_context([&] { return file_position(path_); }, [&] { model.set_switches(switches, leaves); });
  }

 private:
  struct Entry {
    std::string position;  // the file and the line
    std::string name{};
    std::string children{};
    Table<int> below{};  // switches
    Table<int> nodes{};  // those of the job
    double size = 0;     // the site's nodes under it; after `measure`, at any depth
    int height = 0;      // 0 until measured
  };

  void include(const std::filesystem::path& path, int level) {
    if (level > most_include_levels || ++included_ > most_included_files) {
      fail("Include goes round in a loop, or beyond ", most_include_levels, " levels or ",
           most_included_files, " files");
    }
    if (std::error_code unused; !std::filesystem::is_regular_file(path, unused))
      fail("Include names ", file_position(path.string()),
           ", which is no file; copy it there, or mend the path");
    read_file(path.string(), level);
  }

  void read_line(const std::vector<Word>& words, std::string position) {
    if (std::ranges::count(words, "aggregatedblock", &Word::key) > 0) return read_aggregate(words);
    Entry entry{.position = std::move(position)};
    bool says_something = false;
    for (const Word& word : words) {
      says_something = says_something || word.key != "blocksizes";
      if (word.key == "switchname" || word.key == "blockname") {
        check_name(entry.name = word.value);
        if (word.key == "blockname") blocks_.push_back(entries_.count());
      } else if (word.key == "nodes") {
        if (!word.value.empty())
          for_each_host(word.value, [&](const std::string& host) { add_node(entry, host); });
      } else if (word.key == "switches") {
        entry.children = word.value;
      } else if (word.key == "blocksizes") {
        read_block_sizes(word.value);
      } else if (word.key == "flat") {
        for (const std::string& host : model_.hosts) add_node(entry, host);
      } else if (std::ranges::count(without_effect, word.key) == 0) {
        fail(excerpt(word.key.empty() ? word.value : word.key),
             " is not understood; a line has SwitchName= with Nodes= or Switches=, BlockName= with Nodes=, "
             "BlockSizes=, or Include, and the name of a YAML file ends in .yaml");
      }
    }
    if (!says_something) return;
    if (entry.name.empty()) fail("the line has no SwitchName= or BlockName=");
    if (const auto [known, fresh] = numbers_.emplace(entry.name, entries_.count()); !fresh)
      fail(excerpt(entry.name), " is already in ", entries_[known->second].position);
    entries_.push_back(std::move(entry));
  }

  // scontrol names such a block by the list of the smallest blocks in it.
  void read_aggregate(const std::vector<Word>& words) {
    const auto size = std::ranges::find(words, "blocksize", &Word::key);
    if (size == words.end()) fail("the line has no BlockSize=");
    Table<int>& blocks =
        aggregates_[count_from(size->value, "a block size", 1, max_machine_nodes)].emplace_back();
    for_each_host(std::ranges::find(words, "aggregatedblock", &Word::key)->value,
                  [&](const std::string& name) {
                    count_name();
                    if (const auto known = numbers_.find(name); known != numbers_.end())
                      blocks.push_back(known->second);
                  });
  }

  void count_name() {
    if (++names_ > max_machine_ranks)
      fail("the file lists more than the limit of ", max_machine_ranks, " names");
  }

  void add_node(Entry& entry, const std::string& host) {
    count_name();
    ++entry.size;
    if (const auto found = nodes_.find(host); found != nodes_.end()) entry.nodes.push_back(found->second);
  }

  void read_block_sizes(std::string_view list) {
    for (const std::string_view text : split(list, ',')) {
      const int size = count_from(text, "a block size", 1, max_machine_nodes);
      if (!block_sizes_.empty() && (size <= block_sizes_.back() || size % block_sizes_.back() != 0))
        fail("the block size ", size, " is not a larger multiple of the ", block_sizes_.back(), " before it");
      block_sizes_.push_back(size);
    }
  }

  void find_children(Entry& entry) {
    if (entry.children.empty()) return;
    for_each_host(entry.children, [&](const std::string& name) {
      count_name();
      const auto child = numbers_.find(name);
      if (child == numbers_.end()) fail("there is no SwitchName=", name);
      entry.below.push_back(child->second);
    });
  }

  void measure(int at, int depth) {
    Entry& entry = entries_[at];
    if (depth + entry.height > most_switch_levels) {
      fail(entry.position, ": switch ", excerpt(entry.name), " is part of a loop, or of more than ",
           most_switch_levels, " levels");
    }
    if (entry.height > 0) return;
    int height = 1;
    for (const int child : entry.below) {
      measure(child, depth + 1);
      entry.size += entries_[child].size;
      height = std::max(height, entries_[child].height + 1);
    }
    entry.height = height;
  }

  // Each further block size joins as many consecutive blocks of the size before as it holds.
  void join_blocks(Table<Switch>& switches) const {
    Table<int> level = blocks_;
    for (int i = 1; i < block_sizes_.count(); ++i) {
      const int joined = block_sizes_[i] / block_sizes_[i - 1];
      Table<int> above;
      for (int block = 0; block < level.count(); ++block) {
        if (block % joined == 0) {
          switches.push_back({concat("blocks-of-", block_sizes_[i], "-", above.count())});
          above.push_back(switches.count() - 1);
        }
        switches[level[block]].parent = above.back();
      }
      level = std::move(above);
    }
  }

  void join_aggregates(Table<Switch>& switches) const {
    Table<int> tops(entries_.count());
    std::iota(tops.begin(), tops.end(), 0);
    for (const auto& [size, lists] : aggregates_) {
      for (int number = 0; const Table<int>& blocks : lists) {
        const int joined = switches.count();
        switches.push_back({concat("blocks-of-", size, "-", number++)});
        for (const int block : blocks) {
          if (const int top = std::exchange(tops[block], joined); top != joined)
            switches[top].parent = joined;
        }
      }
    }
  }

  const std::string& path_;
  const Model& model_;
  std::unordered_map<std::string, int> nodes_;
  std::unordered_map<std::string, int> numbers_;  // of `entries_`
  Table<Entry> entries_;
  Table<int> blocks_;
  Table<int> block_sizes_;
  std::map<int, std::vector<Table<int>>> aggregates_;  // by size
  std::int64_t names_ = 0;
  int included_ = 0;
};

}  // namespace

void read_topology(const std::string& path, const std::string& name, Model& model) {
  if (model.hosts.empty() || model.torus())
    fail(file_position(path),
         ": switches need a cluster with host names; take it from a host file or a node list");
  TopologyConf conf(path, model);
  if (const std::string ending = lower_case(std::filesystem::path(path).extension().string());
      ending == ".yaml" || ending == ".yml") {
    conf.read_yaml(name);
  } else if (name.empty()) {
    conf.read_file(path, 0);
  } else {
    fail(file_position(path), ": only a .yaml file names its topologies; leave the name ", excerpt(name),
         " out");
  }
  conf.extract_tree(model);
}

}  // namespace haloport::topology
