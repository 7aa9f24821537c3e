// Clusters from lists of hosts: the launchers' host files, and Slurm's variables.
#include "core/parse.hpp"
#include "core/text.hpp"
#include "machine/formats.hpp"
#include "machine/host_list.hpp"
#include "machine/lines.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace haloport::topology {

using namespace detail;

namespace {

// Hosts in order of first mention. Repeats add up.
class HostCollector {
 public:
  void add(const std::string& name, std::optional<int> slots) {
    check_host_name(name);
    const auto [entry, fresh] = numbers_.try_emplace(name, hosts_.count());
    if (fresh) hosts_.push_back({&entry->first, 0, false});
    Host& host = hosts_[entry->second];
    host.slots += slots.value_or(1);
    host.bare = fresh && !slots;
    check_size(hosts_.count(), total_ += slots.value_or(1));
    if (slots != 0) mentions_.push_back({entry->second, slots.value_or(1)});
  }

  void exclude(const std::string& name) {
    check_host_name(name);
    excluded_.insert(name);
    check_size(std::ssize(excluded_), 0);
  }

  /// Ranks start in the order of the mentions, instead of filling one host after another.
  void launch_as_listed() { as_listed_ = true; }

  [[nodiscard]] Model model(int default_slots) const {
    Model model;
    Table<int> next_slot;  // of each host; -1 if it is excluded
    for (const Host& host : hosts_) {
      next_slot.push_back(excluded_.contains(*host.name) ? -1 : model.slots());
      if (next_slot.back() < 0) continue;
      refuse_second_spelling(*host.name);
      model.add_nodes(1, host.bare && default_slots > 0 ? default_slots : host.slots);
      model.hosts.push_back(*host.name);
      if (host.bare && default_slots == 0 && model.warning.empty()) {
        model.warning =
            concat("host ", excerpt(*host.name),
                   " is named once without a count, which is one rank to Hydra but all its cores to "
                   "Open MPI, and was taken as one; give the count, as in slots=48");
      }
    }
    if (model.hosts.empty()) fail("it names no host");
    if (model.slots() == 0) fail("its hosts have no slots");
    if (as_listed_) model.set_launch(slots_as_listed(std::move(next_slot), default_slots));
    return model;
  }

 private:
  struct Host {
    const std::string* name;
    int slots;
    bool bare;  // named once, without a count
  };

  struct Mention {
    int host;
    int slots;
  };

  // Open MPI drops the domain and Hydra does not, so they would see different machines.
  void refuse_second_spelling(const std::string& name) const {
    const std::string brief = name.substr(0, name.find('.'));
    if (brief != name && (numbers_.contains(brief) || excluded_.contains(brief)))
      fail(excerpt(brief), " and ", excerpt(name), " seem to be one host; spell it in one way");
  }

  [[nodiscard]] Table<int> slots_as_listed(Table<int> next_slot, int default_slots) const {
    Table<int> slots;
    for (const Mention& mention : mentions_) {
      if (next_slot[mention.host] < 0) continue;
      const int count = hosts_[mention.host].bare ? std::max(default_slots, 1) : mention.slots;
      for (int each = 0; each < count; ++each) slots.push_back(next_slot[mention.host]++);
    }
    return slots;
  }

  std::unordered_map<std::string, int> numbers_;
  std::unordered_set<std::string> excluded_;
  Table<Host> hosts_;
  Table<Mention> mentions_;
  std::int64_t total_ = 0;
  bool as_listed_ = false;
};

// Takes the text up to the first comma outside brackets off `list`.
std::string_view take_item(std::string_view& list) {
  std::size_t length = 0;
  for (bool inside = false; length < list.size() && (inside || list[length] != ','); ++length)
    inside = list[length] == '[' || (inside && list[length] != ']');
  const std::string_view item = list.substr(0, length);
  list.remove_prefix(std::min(length + 1, list.size()));
  return item;
}

bool is_slurm_list(std::string_view word) {
  const std::string_view whole = word;
  return take_item(word) != whole || whole.find('*') != std::string_view::npos;
}

// Slurm's "n1,n1,n2*4".
void read_slurm_list(std::string_view list, HostCollector& collector) {
  collector.launch_as_listed();
  while (!list.empty()) {
    const std::string_view item = take_item(list);
    if (item.empty()) continue;
    const std::size_t star = item.find('*');
    const int times = star == std::string_view::npos
                          ? 1
                          : count_from(item.substr(star + 1), "the count after the *", 1, max_machine_ranks);
    std::vector<std::string> hosts;
    for_each_host(item.substr(0, star), [&](const std::string& host) { hosts.push_back(host); });
    check_size(0, std::ssize(hosts) * times);
    for (int round = 0; round < (hosts.size() == 1 ? 1 : times); ++round) {
      for (const std::string& host : hosts) collector.add(host, hosts.size() == 1 ? times : 1);
    }
  }
}

// Hydra's "host:4", however it is spaced.
std::string without_blanks_at_colon(std::string_view line) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return std::string(line);
  return concat(trimmed(line.substr(0, colon)), ":", trimmed(line.substr(colon + 1)));
}

bool is_one_of(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

bool means_slots(std::string_view key) { return is_one_of(key, {"slots", "cpu", "count"}); }

// Open MPI has every mix, such as max_slots and cpu-max.
bool means_limit(std::string_view key) {
  const std::size_t dash = key.find_first_of("-_");
  if (dash == std::string_view::npos) return false;
  const std::string_view before = key.substr(0, dash);
  const std::string_view after = key.substr(dash + 1);
  return (before == "max" && means_slots(after)) || (means_slots(before) && after == "max");
}

// From the words after the host. `slots` is the count after its colon, if it has one.
std::optional<int> slots_in(std::span<const Word> words, std::optional<int> slots) {
  std::optional<int> most;
  for (const Word& word : words) {
    if (means_slots(word.key) || means_limit(word.key)) {
      std::optional<int>& count = means_slots(word.key) ? slots : most;
      if (count) fail("the host has two counts; give one");
      count = count_from(word.value, word.key, 0, max_machine_ranks);
    } else if (!is_one_of(word.key,
                          {"ifhn", "binding", "user", "username", "user_name", "user-name", "port"})) {
      fail(excerpt(word.key.empty() ? word.value : word.key),
           " is not understood; put one host on a line, as in n1 slots=4 or n1:4");
    }
  }
  // To Open MPI, a limit of 0 is no limit, and a limit alone is the count.
  if (most == 0) most.reset();
  if (slots && most && *slots > *most) fail("slots is ", *slots, ", but max_slots only ", *most);
  return slots ? slots : most;
}

void read_host_line(std::string_view line, HostCollector& collector) {
  const std::vector<Word> words = words_of(without_blanks_at_colon(line));
  if (!words[0].key.empty()) fail("the line must start with a host, as in n1 slots=4 or n1:4");
  std::string_view name = words[0].value;
  if (is_slurm_list(name)) {
    if (words.size() > 1 || name.find(':') != std::string_view::npos)
      fail(excerpt(name), " is Slurm's notation, which takes no other count; write n1*4,n2*4, or n1 slots=4");
    return read_slurm_list(name, collector);
  }
  std::optional<int> slots;
  if (const std::size_t colon = name.find(':'); colon != std::string_view::npos) {
    if (name.rfind(':') != colon) fail(excerpt(name), " has several colons; give a host's name, as in n1:4");
    slots = count_from(name.substr(colon + 1), "the count after the colon", 0, max_machine_ranks);
    name = name.substr(0, colon);
    collector.launch_as_listed();
  }
  slots = slots_in(std::span(words).subspan(1), slots);
  // Open MPI's "^host" leaves a host out, and "user@host" says how to log in.
  const bool excluded = name.starts_with('^');
  name.remove_prefix(excluded ? 1 : 0);
  if (const std::size_t at = name.find('@');
      at != std::string_view::npos && has_host_characters(name.substr(0, at)))
    name.remove_prefix(at + 1);
  for_each_host(name, [&](const std::string& host) {
    excluded ? collector.exclude(host) : collector.add(host, slots);
  });
}

}  // namespace

Model read_host_file(const std::string& path, int default_slots) {
  if (default_slots < 0) fail("the default for a host's slots is ", default_slots, "; give a positive count");
  HostCollector collector;
  for_each_text_line(
      path, [&](std::string_view line, int /*number*/) { read_host_line(line, collector); },
      Syntax::host_file);
  Model model;
  with_context([&] { return file_position(path); }, [&] { model = collector.model(default_slots); });
  return model;
}

Model read_node_list(std::string_view nodes, std::string_view tasks_per_node) {
  const Table<int> counts = expand_counts(tasks_per_node);
  const bool for_all = counts.count() == 1 && tasks_per_node.find('(') == std::string_view::npos;
  HostCollector collector;
  int listed = 0;
  for_each_host(nodes, [&](const std::string& host) {
    check_host_name(host);
    if (for_all || listed < counts.count()) collector.add(host, counts[for_all ? 0 : listed]);
    ++listed;
  });
  if (!for_all && listed != counts.count()) {
    fail("the host list ", excerpt(nodes), " has ", counted(listed, "host"), ", but the tasks per node ",
         excerpt(tasks_per_node), " are for ", counts.count(), "; give a count for each, or one for all");
  }
  return collector.model(0);
}

}  // namespace haloport::topology
