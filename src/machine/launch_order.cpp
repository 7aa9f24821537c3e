// The order in which a launcher fills a torus.
#include "core/parse.hpp"
#include "core/text.hpp"
#include "machine/formats.hpp"
#include "machine/lines.hpp"

#include <algorithm>

namespace haloport::topology {

using namespace detail;

void read_launch_order(std::string_view letters, Model& model) {
  if (!model.torus())
    fail("the launch order ", excerpt(letters), " needs a torus or a mesh, but the machine is a cluster");
  const int axes = model.shape.size();
  const std::string names =
      concat(std::string_view(axes <= 3 ? "XYZ" : "ABCDEFGH").substr(0, static_cast<std::size_t>(axes)), "T");
  const std::string given = lower_case(trimmed(letters));
  const std::string known = lower_case(names);
  if (!std::ranges::is_permutation(given, known))
    fail("the launch order is ", excerpt(letters), "; give each letter of ", names,
         " once, the fastest first");

  // A slot's key is its number in the launch, if every node were as large as the largest.
  Table<std::int64_t> worth(axes + 1);
  std::int64_t stride = 1;
  for (const char letter : given) {
    const auto axis = static_cast<int>(known.find(letter));
    worth[axis] = stride;
    stride *= axis < axes ? model.shape[axis] : model.most_slots();
  }
  Table<std::int64_t> keys;
  Index at = Index::filled(axes, 0);
  for (int node = 0; node < model.nodes(); ++node, advance(at, model.shape)) {
    const std::int64_t first = std::inner_product(at.begin(), at.end(), worth.begin(), std::int64_t{0});
    for (int slot = 0; slot < model.slots(node); ++slot) keys.push_back(first + slot * worth[axes]);
  }
  Table<int> slots = first_numbers(model.slots());
  std::ranges::sort(slots, {}, [&](int slot) { return keys[slot]; });
  model.set_launch(std::move(slots));
}

void read_map_file(const std::string& path, Model& model) {
  if (!model.torus())
    fail(file_position(path), ": a map file needs a torus or a mesh, but the machine is a cluster");
  const int axes = model.shape.size();
  Table<int> slots;
  Table<int> line_of_slot(model.slots());
  for_each_text_line(path, [&](std::string_view line, int number) {
    const std::vector<Word> words = words_of(line);
    if (std::ssize(words) != axes + 1 || line.find('=') != std::string_view::npos)
      fail(excerpt(line), " is not ", axes + 1,
           " numbers between blanks: a node's coordinates, and then the slot");
    Index at;
    for (int axis = 0; axis < axes; ++axis) {
      at.push_back(count_from(words[static_cast<std::size_t>(axis)].value, concat("coordinate ", axis + 1), 0,
                              model.shape[axis] - 1));
    }
    const int node = number_in(model.shape, at);
    slots.push_back(model.first_slot[node] +
                    count_from(words.back().value, "the slot", 0, model.slots(node) - 1));
    if (const int earlier = std::exchange(line_of_slot[slots.back()], number); earlier > 0)
      fail("this place is already on line ", earlier, "; give each rank its own");
  });
  if (slots.empty()) fail(file_position(path), ": it places no rank");
  model.set_launch(std::move(slots));
}

}  // namespace haloport::topology
