// Clusters from lists of hosts: the launchers' host files, and Slurm's variables.
#include "core/parse.hpp"
#include "core/text.hpp"
#include "placement/formats.hpp"
#include "placement/host_list.hpp"
#include "placement/lines.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>

namespace haloport::placement {

using namespace detail;

namespace {

// Hosts in order of first mention. Repeats add up.
class Roster {
 public:
  void add(const std::string& name, std::optional<int> slots) {
    const auto [entry, fresh] = numbers_.try_emplace(name, hosts_.count());
    if (fresh) hosts_.push_back({&entry->first, 0, false});
    Host& host = hosts_[entry->second];
    host.slots += slots.value_or(1);
    host.bare = fresh && !slots;
    check_size(hosts_.count(), total_ += slots.value_or(1));
  }

  [[nodiscard]] Model model(int default_slots) const {
    if (hosts_.empty()) fail("it names no host");
    Model model;
    for (const Host& host : hosts_) {
      model.add_nodes(1, host.bare && default_slots > 0 ? default_slots : host.slots);
      model.hosts.push_back(*host.name);
    }
    if (model.slots() == 0) fail("its hosts have no slots");
    if (const auto bare = std::ranges::find(hosts_, true, &Host::bare);
        bare != hosts_.end() && default_slots == 0) {
      model.doubt = concat("host ", excerpt(*bare->name),
                           " is named once without a count, which is one rank to Hydra but all its cores to "
                           "Open MPI, and was taken as one; give the count, as in slots=48");
    }
    return model;
  }

 private:
  struct Host {
    const std::string* name;
    int slots;
    bool bare;  // named once, without a count
  };

  std::unordered_map<std::string, int> numbers_;
  Table<Host> hosts_;
  std::int64_t total_ = 0;
};

// Elsewhere a comma separates hosts. In a host file it is more likely a spreadsheet's "host,count".
void refuse_columns(std::string_view name) {
  bool inside = false;
  for (const char c : name) {
    inside = c == '[' || (inside && c != ']');
    if (c == ',' && !inside)
      fail(excerpt(name), " has a comma; put one host on a line, as in n1 slots=4 or n1:4");
  }
  const std::size_t semicolon = name.rfind(';');
  if (semicolon != std::string_view::npos && semicolon + 1 < name.size() &&
      name.find_first_not_of("0123456789", semicolon + 1) == std::string_view::npos) {
    fail(excerpt(name), " has a count after a semicolon; write it as in n1 slots=4 or n1:4");
  }
}

// Hydra's "host:4", however it is spaced.
std::string without_blanks_at_colon(std::string_view line) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return std::string(line);
  return concat(trimmed(line.substr(0, colon)), ":", trimmed(line.substr(colon + 1)));
}

void read_host_line(std::string_view line, Roster& roster) {
  const std::vector<Word> words = words_of(without_blanks_at_colon(line));
  if (!words[0].key.empty()) fail("the line must start with a host, as in n1 slots=4 or n1:4");
  std::string_view name = words[0].value;
  std::optional<int> slots;
  std::optional<int> most;
  if (const std::size_t colon = name.find(':'); colon != std::string_view::npos) {
    slots = count_from(name.substr(colon + 1), "the count after the colon", 0, max_machine_ranks);
    name = name.substr(0, colon);
  }
  for (const Word& word : std::span(words).subspan(1)) {
    if (word.key == "slots") {
      if (slots) fail("the host has two counts; give one");
      slots = count_from(word.value, word.key, 0, max_machine_ranks);
    } else if (word.key == "max_slots" || word.key == "max-slots") {
      most = count_from(word.value, word.key, 0, max_machine_ranks);
    } else if (word.key != "ifhn" && word.key != "binding" && word.key != "user" && word.key != "username" &&
               word.key != "port") {
      fail(excerpt(word.key.empty() ? word.value : word.key),
           " is not understood; put one host on a line, as in n1 slots=4 or n1:4");
    }
  }
  // To Open MPI, a limit of 0 is no limit, and a limit alone is the count.
  if (most == 0) most.reset();
  if (slots && most && *slots > *most) fail("slots is ", *slots, ", but max_slots only ", *most);
  refuse_columns(name);
  for_each_host(name, [&](const std::string& host) { roster.add(host, slots ? slots : most); });
}

}  // namespace

Model read_host_file(const std::string& path, int default_slots) {
  if (default_slots < 0) fail("the default for a host's slots is ", default_slots, "; give a positive count");
  Roster roster;
  for_each_text_line(path, [&](std::string_view line, int /*number*/) { read_host_line(line, roster); });
  Model model;
  with_context([&] { return file_position(path); }, [&] { model = roster.model(default_slots); });
  return model;
}

Model read_node_list(std::string_view nodes, std::string_view tasks_per_node) {
  const Table<int> counts = expand_counts(tasks_per_node);
  const bool for_all = counts.count() == 1 && tasks_per_node.find('(') == std::string_view::npos;
  Roster roster;
  int listed = 0;
  for_each_host(nodes, [&](const std::string& host) {
    if (for_all || listed < counts.count()) roster.add(host, counts[for_all ? 0 : listed]);
    ++listed;
  });
  if (!for_all && listed != counts.count()) {
    fail("the host list ", excerpt(nodes), " has ", counted(listed, "host"), ", but the tasks per node ",
         excerpt(tasks_per_node), " are for ", counts.count(), "; give a count for each, or one for all");
  }
  return roster.model(0);
}

}  // namespace haloport::placement
