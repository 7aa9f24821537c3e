#include "picture.hpp"

#include "json.hpp"
#include "machine.hpp"
#include "output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

namespace haloport::cli {

namespace {

constexpr int margin = 24;
constexpr int line_height = 20;
constexpr int least_panel_width = 400;
constexpr std::int64_t most_squares_across = 72;
constexpr std::size_t most_legend_entries = 48;

// By hops: 1, 2, and more.
constexpr std::array<const char*, 3> link_colours{"#222222", "#1f5fd6", "#d81b1b"};

std::string xml_text(const std::string& text) {
  std::string out;
  // The JSON library mends what is not UTF-8.
  for (const char c : Json::parse(json_text(text)).get<std::string>())
    out += c == '<' || c == '>' || c == '&' || c == '"' ? fmt::format("&#{};", int{c}) : std::string(1, c);
  // XML forbids U+FFFE and U+FFFF.
  for (const char* const forbidden : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (std::size_t at = 0; (at = out.find(forbidden, at)) != std::string::npos;)
      out.replace(at, 3, "\xEF\xBF\xBD");
  }
  return out;
}

// The golden angle keeps nodes of nearby numbers apart in hue.
std::string colour_of(int node) {
  const double lightness = 0.84 - 0.09 * (node % 3);
  const auto channel = [&](double phase) {
    return static_cast<int>(255 * (lightness + 0.16 * std::cos(node * 2.39996 + phase)));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(2.0944), channel(4.18879));
}

// The last two axes that have several ranks run down and across a slice. The others choose the slice. A grid
// with only one such axis goes on in the next row, like text.
struct Sheet {
  explicit Sheet(const Index& ranks) {
    std::vector<int> axes;
    for (int axis = 0; axis < ranks.size(); ++axis) {
      if (ranks[axis] > 1) axes.push_back(axis);
    }
    if (!axes.empty()) across = axes.back();
    if (axes.size() > 1) down = axes.end()[-2];
    for (int axis = 0; axis < down; ++axis) slices *= ranks[axis];
    columns =
        down < 0 ? std::min<std::int64_t>(ranks[across], ranks[across] > 1024 ? 64 : 32) : ranks[across];
    rows = down < 0 ? (ranks[across] + columns - 1) / columns : ranks[down];
    shown_columns = std::min(columns, most_squares_across);
    shown_rows = std::min(rows, most_squares_across);
    const double square = std::ceil(
        std::sqrt(static_cast<double>(slices * (shown_rows + 2)) / static_cast<double>(shown_columns + 1)));
    slices_in_row =
        axes.size() > 3 ? ranks[axes.end()[-3]] : std::min(slices, static_cast<std::int64_t>(square));
    shown_across = std::clamp<std::int64_t>(most_squares_across / shown_columns, 1, slices_in_row);
    if (axes.size() < 4) slices_in_row = shown_across;
    shown_down = std::clamp<std::int64_t>(most_squares_across / shown_rows, 1,
                                          (slices + slices_in_row - 1) / slices_in_row);
    side = static_cast<int>(std::clamp<std::int64_t>(
        280 / std::max(shown_across * shown_columns, shown_down * shown_rows) * 2, 10, 36));
  }

  [[nodiscard]] int slice_width() const { return static_cast<int>(shown_columns) * side + margin; }
  [[nodiscard]] int slice_height() const {
    return static_cast<int>(shown_rows) * side + margin + (slices > 1 ? 8 : 0);
  }
  [[nodiscard]] int width() const {
    return std::max(least_panel_width, static_cast<int>(shown_across) * slice_width());
  }
  [[nodiscard]] int height() const { return static_cast<int>(shown_down) * slice_height(); }

  int across = 0;
  int down = -1;
  std::int64_t slices = 1, columns = 1, rows = 1, slices_in_row = 1;
  std::int64_t shown_columns = 1, shown_rows = 1, shown_across = 1, shown_down = 1;
  int side = 0;  // of a rank's square
};

class Panel {
 public:
  Panel(const Placement& placement, const Sheet& sheet)
      : placement_(placement), sheet_(sheet), ranks_(placement.ranks()) {
    for (std::int64_t row = 0; row < sheet.shown_down; ++row) {
      for (std::int64_t column = 0; column < sheet.shown_across; ++column) {
        const std::int64_t slice = row * sheet.slices_in_row + column;
        if (slice < sheet.slices)
          draw_slice(slice, static_cast<int>(column) * sheet.slice_width(),
                     static_cast<int>(row) * sheet.slice_height());
      }
    }
  }

  [[nodiscard]] int ranks_shown() const { return shown_; }
  [[nodiscard]] const std::map<int, std::string>& squares() const { return squares_; }

  // Where each node has one rank, colours would only hide the links.
  [[nodiscard]] bool plain() const {
    return std::ssize(squares_) == shown_ && squares_.size() > most_legend_entries;
  }

  [[nodiscard]] std::string svg() const {
    std::string text = labels_;
    for (const auto& [node, path] : squares_) {
      text += fmt::format(
          "<path fill=\"{}\" stroke=\"#fff\" stroke-width=\"0.5\" d=\"{}\"><title>{}</title></path>\n",
          plain() ? "#ececec" : colour_of(node), path, xml_text(name_of(placement_.machine(), node)));
    }
    for (std::size_t kind = 0; kind < links_.size(); ++kind) {
      if (links_[kind].empty()) continue;
      text += fmt::format("<path stroke=\"{}\" stroke-width=\"{:.1f}\" stroke-linecap=\"round\" d=\"{}\"/>\n",
                          link_colours[kind],
                          std::min(sheet_.side / 6.0, 3.5) / (plain() && kind == 0 ? 4 : 1), links_[kind]);
    }
    return text;
  }

 private:
  [[nodiscard]] std::int64_t stride(int axis) const {
    std::int64_t product = 1;
    while (++axis < ranks_.size()) product *= ranks_[axis];
    return product;
  }

  [[nodiscard]] int node_of(std::int64_t rank) const { return placement_.place(static_cast<int>(rank)).node; }

  // To the neighbour `step` along an axis; 0 beyond a wall.
  [[nodiscard]] int hops(std::int64_t rank, int axis, int step) const {
    const std::int64_t at = rank / stride(axis) % ranks_[axis];
    const std::int64_t next = (at + step + ranks_[axis]) % ranks_[axis];
    if (next != at + step && !placement_.periodic()[axis]) return 0;
    return placement_.machine().distance(node_of(rank), node_of(rank + (next - at) * stride(axis)));
  }

  void mark(int hops, double x, double y, double dx, double dy) {
    if (hops > 0)
      links_[static_cast<std::size_t>(std::min(hops, 3) - 1)] +=
          fmt::format("M{:g} {:g}l{:g} {:g}", x, y, dx, dy);
  }

  void draw_rank(std::int64_t rank, int x, int y, bool left_edge, bool top_edge) {
    const double side = sheet_.side;
    const double half = side / 2;
    ++shown_;
    squares_[node_of(rank)] += fmt::format("M{0} {1}h{2}v{2}h-{2}z", x, y, sheet_.side);
    mark(hops(rank, sheet_.across, 1), x + side * 0.8, y + half, side * 0.4, 0);
    if (left_edge) mark(hops(rank, sheet_.across, -1), x - side * 0.2, y + half, side * 0.4, 0);
    if (sheet_.down < 0) return;
    mark(hops(rank, sheet_.down, 1), x + half, y + side * 0.8, 0, side * 0.4);
    if (top_edge) mark(hops(rank, sheet_.down, -1), x + half, y - side * 0.2, 0, side * 0.4);
    for (int axis = 0; axis < sheet_.down; ++axis) {
      const double along = side * (0.2 + 0.6 * (axis + 0.5) / sheet_.down);
      mark(hops(rank, axis, 1), x + along, y + along, 0.01, 0);
    }
  }

  void draw_slice(std::int64_t slice, int x, int y) {
    const std::int64_t first = slice * sheet_.rows * sheet_.columns;
    if (sheet_.slices > 1) {
      Index at;
      for (int axis = 0; axis < sheet_.down; ++axis) at.push_back(first / stride(axis) % ranks_[axis]);
      labels_ += fmt::format("<text x=\"{}\" y=\"{}\" font-size=\"10\">{}</text>\n", x, y + 4,
                             fmt::join(at.begin(), at.end(), ","));
      y += 14;
    }
    for (int row = 0; row < sheet_.shown_rows; ++row) {
      for (int column = 0; column < sheet_.shown_columns; ++column) {
        const std::int64_t rank = first + row * sheet_.columns + column;
        if (rank < placement_.size())
          draw_rank(rank, x + column * sheet_.side, y + row * sheet_.side, column == 0, row == 0);
      }
    }
  }

  const Placement& placement_;
  const Sheet& sheet_;
  Index ranks_;
  int shown_ = 0;
  std::string labels_;
  std::map<int, std::string> squares_;  // a path for each node
  std::array<std::string, link_colours.size()> links_;
};

std::string text_at(int x, int y, const std::string& text, const char* style = "") {
  return fmt::format("<text x=\"{}\" y=\"{}\"{}>{}</text>\n", x, y, style, xml_text(text));
}

std::string titled(const Panel& panel, const std::string& title, const Loads& loads, int x, int y) {
  return text_at(x, y, title, " font-weight=\"bold\"") +
         text_at(x, y + line_height,
                 fmt::format("cost {}, busiest node {}{}", amount_text(loads.cost),
                             amount_text(loads.busiest_node),
                             loads.busiest_link ? ", link " + amount_text(*loads.busiest_link) : "")) +
         fmt::format("<g transform=\"translate({} {})\">\n{}</g>\n", x, y + 2 * line_height, panel.svg());
}

// Each of these moves `y` past what it writes.
std::string key_of(const Sheet& sheet, int shown, int ranks, int& y) {
  std::string text = fmt::format(
      "<text x=\"{}\" y=\"{}\">A stroke is a link that leaves its node, over <tspan fill=\"{}\">1 "
      "hop</tspan>, <tspan fill=\"{}\">2 "
      "hops</tspan> or <tspan fill=\"{}\">more</tspan>.{}</text>\n",
      margin, y, link_colours[0], link_colours[1], link_colours[2],
      sheet.slices > 1 ? " A dot is one along an earlier axis." : "");
  std::string axes = sheet.down < 0
                         ? fmt::format("Axis {} runs across, row after row.", sheet.across)
                         : fmt::format("Axis {} runs down and axis {} across.", sheet.down, sheet.across);
  if (sheet.slices > 1) axes += " Above a slice are its coordinates on the earlier axes.";
  text += text_at(margin, y += line_height, axes);
  if (shown < ranks)
    text += text_at(margin, y += line_height,
                    fmt::format("Only the first corner of the grid is drawn: {} of {} ranks.", shown, ranks));
  y += line_height;
  return text;
}

std::string legend_of(const Machine& machine, const std::set<int>& nodes, int width, int& y) {
  if (nodes.size() > most_legend_entries) return "";
  std::size_t longest = 0;
  for (const int node : nodes) longest = std::max(longest, name_of(machine, node).size());
  const int step = 30 + 8 * static_cast<int>(longest);
  std::string text;
  int x = margin;
  for (const int node : nodes) {
    if (x > margin && x + step > width) {
      x = margin;
      y += line_height;
    }
    text += fmt::format("<rect x=\"{}\" y=\"{}\" width=\"12\" height=\"12\" fill=\"{}\"/>", x, y - 4,
                        colour_of(node));
    text += text_at(x + 16, y + 7, name_of(machine, node));
    x += step;
  }
  y += line_height;
  return text;
}

}  // namespace

std::string picture_of(const Rated& launched, const Rated& chosen, const PlacementSpec& spec) {
  const Placement& placement = chosen.placement;
  const Sheet sheet(placement.ranks());
  const Panel left(launched.placement, sheet);
  const Panel right(placement, sheet);
  std::set<int> nodes;
  for (const Panel* panel : {&left, &right}) {
    for (const auto& entry : panel->squares()) nodes.insert(entry.first);
  }

  const int width = 2 * (sheet.width() + margin);
  int y = margin + 2 * line_height;
  std::string body =
      text_at(margin, margin + 4,
              fmt::format("{} ranks; {}", shape_text(placement.ranks()), summary_of(placement.machine())),
              " font-size=\"16\"");
  body += titled(left, "Default: launch order", launched.loads, margin, y);
  body += titled(right, "Chosen: " + placement.strategy(), chosen.loads, 2 * margin + sheet.width(), y);
  y += 2 * line_height + sheet.height() + 8;
  body += text_at(
      margin, y,
      fmt::format(
          "The program numbers its {} axis fastest. Costs are those of {}.",
          spec.numbering == Order::row_major ? "last" : "first",
          spec.traffic == Traffic::halo ? "a halo" : "transposes, but only links to neighbours are drawn"));
  y += line_height;
  body += key_of(sheet, right.ranks_shown(), placement.size(), y);
  body += legend_of(placement.machine(), nodes, width, y);
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
      "font-family=\"sans-serif\" "
      "font-size=\"13\">\n<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n{2}</svg>\n",
      width, y + 4, body);
}

}  // namespace haloport::cli
