// Haloport's own machine file. docs/machines.md describes it.
#include "core/parse.hpp"
#include "core/text.hpp"
#include "machine/formats.hpp"
#include "machine/host_list.hpp"
#include "machine/lines.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace haloport::topology {

using namespace detail;

namespace {

constexpr std::string_view file_mark = "haloport-machine";
constexpr int file_version = 1;

class MachineFileReader {
 public:
  void read_line(std::string_view line) {
    const std::vector<Word> words = words_of(line);
    const std::string keyword = words[0].key.empty() ? lower_case(words[0].value) : "";
    if (!std::exchange(marked_, true)) return read_mark(keyword, words);
    if (words.size() < 2 || !words[1].key.empty()) refuse_line(line);
    const std::string& subject = words[1].value;
    const std::span<const Word> rest = std::span(words).subspan(2);
    if (keyword == "torus" || keyword == "mesh") return read_torus(keyword, subject, rest);
    if (keyword == "switch") return read_switch(subject, rest);
    if (keyword == "node" || keyword == "nodes") return read_nodes(keyword == "node", subject, rest);
    if (keyword == "launch") return read_launch(std::span(words).subspan(1));
    if (keyword != "order" || !rest.empty()) refuse_line(line);
    check_torus_full();
    read_launch_order(subject, model_);
    ordered_ = true;
  }

  Model finish() {
    if (model_.slots() == 0) fail("it has no node with a slot; add a line such as: nodes 50 slots=48");
    check_torus_full();
    if (!leaves_.empty()) model_.set_switches(switches_, leaves_);
    if (!launch_.empty()) model_.set_launch(launch_);
    return std::move(model_);
  }

 private:
  [[noreturn]] static void refuse_line(std::string_view line) {
    fail(excerpt(line),
         " is not understood; a line is torus, mesh, switch, node, nodes, order or launch, and then what "
         "that describes");
  }

  [[noreturn]] static void refuse_word(const Word& word, std::string_view known) {
    fail(excerpt(word.key.empty() ? word.value : word.key), " is not understood; this line takes ", known);
  }

  static void read_mark(const std::string& keyword, const std::vector<Word>& words) {
    if (keyword != file_mark || words.size() != 2) {
      fail("a machine file starts with \"", file_mark, " ", file_version,
           "\"; `haloport machine --hostfile FILE --save NEW` makes one from a host file");
    }
    if (parse_number<int>(words[1].value) != file_version)
      fail("the file has version ", excerpt(words[1].value), ", but this Haloport reads version ",
           file_version);
  }

  void check_torus_full() const {
    if (model_.torus() && model_.nodes() != volume_of(model_.shape)) {
      fail("a ", shape_text(model_.shape), " torus has ", counted(volume_of(model_.shape), "node"), ", but ",
           model_.nodes(), " are listed; list all, with slots=0 for those that the job lacks");
    }
  }

  void read_torus(const std::string& keyword, const std::string& shape, std::span<const Word> words) {
    if (model_.torus() || !switches_.empty()) fail("a machine has one torus or mesh, or else switches");
    read_torus_shape(shape, keyword == "torus", model_);
    for (const Word& word : words) {
      if (word.key != "pset") refuse_word(word, "pset=");
      model_.pset = read_extents(word.value);
      if (!std::ranges::equal(model_.pset, model_.shape, std::less_equal<>()))
        fail("a pset of ", shape_text(model_.pset), " is not a box within ", shape_text(model_.shape));
    }
  }

  [[nodiscard]] int switch_called(const std::string& name) const {
    const auto found = switch_numbers_.find(name);
    if (found == switch_numbers_.end()) fail("no earlier line has a switch ", excerpt(name));
    return found->second;
  }

  void read_switch(const std::string& name, std::span<const Word> words) {
    if (model_.torus()) fail("a machine has one torus or mesh, or else switches");
    check_name(name);
    check_size(switches_.count(), 0);
    switches_.push_back({name});
    for (const Word& word : words) {
      if (word.key != "parent") refuse_word(word, "parent=");
      switches_.back().parent = switch_called(word.value);
    }
    if (!switch_numbers_.emplace(name, switches_.count() - 1).second)
      fail("switch ", excerpt(name), " is listed twice");
  }

  static std::vector<int> groups_from(const Word& word, int slots) {
    std::vector<int> groups;
    for (const std::string_view text : split(word.value, ','))
      groups.push_back(count_from(text, "a count of slots", 1, slots));
    if (const std::int64_t sum = std::accumulate(groups.begin(), groups.end(), std::int64_t{0}); sum != slots)
      fail(word.key, " adds up to ", sum, ", but slots is ", slots);
    return groups;
  }

  void read_nodes(bool named, const std::string& subject, std::span<const Word> words) {
    if (ordered_ || !launch_.empty()) fail("nodes must come before order and launch");
    const auto given = std::ranges::find(words, "slots", &Word::key);
    if (given == words.end()) fail("the line has no slots=");
    const int slots = count_from(given->value, "slots", 0, max_machine_ranks);
    NodeLayout layout{{slots}, {slots}};
    int leaf = -1;
    for (const Word& word : words) {
      if (word.key == "switch") {
        leaf = switch_called(word.value);
      } else if (word.key == "packages" || word.key == "numa") {
        (word.key == "numa" ? layout.numa : layout.packages) = groups_from(word, slots);
      } else if (word.key != "slots") {
        refuse_word(word, "slots=, switch=, packages= and numa=");
      }
    }

    const int first = model_.nodes();
    if (first > 0 && named == model_.hosts.empty()) fail("either every node has a name, or none");
    if (first > 0 && (leaf >= 0) == leaves_.empty()) fail("either every node has a switch=, or none");
    if (named) {
      for_each_host(subject, [&](const std::string& host) {
        if (!hosts_.insert(host).second) fail("node ", excerpt(host), " is listed twice");
        model_.add_nodes(1, slots);
        model_.hosts.push_back(host);
      });
    } else {
      model_.add_nodes(count_from(subject, "the number of nodes", 1, max_machine_nodes), slots);
    }
    for (int node = first; node < model_.nodes(); ++node) {
      model_.set_layout(node, layout);
      if (leaf >= 0) leaves_.push_back(leaf);
    }
  }

  void read_launch(std::span<const Word> words) {
    launched_.resize(static_cast<std::size_t>(model_.slots()));
    for (const Word& word : words) {
      const std::vector<std::string_view> ends = split(word.value, '-');
      if (!word.key.empty() || ends.size() > 2) refuse_word(word, "slots such as 7 or 0-47");
      const int first = count_from(ends.front(), "a slot", 0, model_.slots() - 1);
      const int last = count_from(ends.back(), "the end of a range", first, model_.slots() - 1);
      for (int slot = first; slot <= last; ++slot) {
        if (std::exchange(launched_[slot], 1) != 0) fail("slot ", slot, " is launched twice");
        launch_.push_back(slot);
      }
    }
  }

  Model model_;
  bool marked_ = false;
  bool ordered_ = false;
  std::unordered_set<std::string> hosts_;
  std::unordered_map<std::string, int> switch_numbers_;
  Table<Switch> switches_;
  Table<int> leaves_;
  Table<int> launch_;
  Table<char> launched_;
};

// The reader takes one pair of quotes off a value.
std::string name_as_value(const std::string& name) {
  return name.starts_with('"') ? concat("\"", name, "\"") : name;
}

std::string groups_text(std::string_view key, const std::vector<int>& groups) {
  std::string text;
  for (const int size : groups) text += concat(text.empty() ? key : ",", size);
  return groups.size() > 1 ? text : "";
}

std::string node_options(const Model& model, int node) {
  const NodeLayout layout = model.layout(node);
  return concat(" slots=", model.slots(node),
                model.tree() ? " switch=" + name_as_value(model.switches[model.leaf[node]].name) : "",
                groups_text(" packages=", layout.packages), groups_text(" numa=", layout.numa), "\n");
}

std::string launch_lines(const Table<int>& slots) {
  constexpr int ranges_in_line = 12;
  std::string text;
  for (int first = 0, stop = 0, ranges = 0; first < slots.count(); first = stop, ++ranges) {
    while (stop < slots.count() && slots[stop] - slots[first] == stop - first) ++stop;
    text += concat(ranges % ranges_in_line == 0 ? "launch " : " ", slots[first]);
    if (stop - first > 1) text += concat("-", slots[stop - 1]);
    if (ranges % ranges_in_line == ranges_in_line - 1 || stop == slots.count()) text += "\n";
  }
  return text;
}

}  // namespace

Model read_machine_file(const std::string& path) {
  MachineFileReader reader;
  for_each_text_line(path, [&](std::string_view line, int /*number*/) { reader.read_line(line); });
  Model model;
  with_context([&] { return file_position(path); }, [&] { model = reader.finish(); });
  return model;
}

std::string machine_file_text(const Model& model) {
  std::string text = concat(file_mark, " ", file_version, "\n");
  for (int axis = 0; axis < model.shape.size(); ++axis)
    text += concat(axis == 0 ? "torus " : "x", model.shape[axis], model.wraps[axis] ? "" : "m");
  if (model.torus()) text += concat(model.pset.empty() ? "" : " pset=", shape_text(model.pset), "\n");
  for (const Switch& at : model.switches) {
    const std::string parent = at.parent < 0 ? "" : model.switches[at.parent].name;
    if (!at.name.empty())
      text += concat("switch ", at.name, parent.empty() ? "" : " parent=", name_as_value(parent), "\n");
  }
  for (int first = 0, stop = 0; first < model.nodes(); first = stop) {
    const std::string options = node_options(model, stop++);
    while (model.hosts.empty() && stop < model.nodes() && node_options(model, stop) == options) ++stop;
    text += model.hosts.empty() ? concat("nodes ", stop - first, options)
                                : concat("node ", model.hosts[first], options);
  }
  return text + launch_lines(model.slot_of_rank);
}

}  // namespace haloport::topology
