#include "picture.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace {

constexpr int side = 300;
constexpr int margin = 20;
constexpr int top = 36;

struct Sample {
  std::int64_t i;
  std::int64_t j;
  double value;
};

std::vector<Sample> middle_slice(const haloport::Field<double>& u, std::int64_t every) {
  const haloport::Grid& grid = u.grid();
  std::vector<Sample> mine;
  for (const haloport::Index& cell : grid.owned()) {
    if (cell[2] == grid.cells()[2] / 2 && cell[0] % every == 0 && cell[1] % every == 0)
      mine.push_back({cell[0], cell[1], u(grid.to_local(cell))});
  }
  return grid.comm().gather(mine).values;
}

// Blue through white to red, for -1 to 1.
std::string colour(double value) {
  const auto mix = [&](double cold, double hot) {
    return std::to_string(std::lround(std::lerp(250.0, value < 0 ? cold : hot, std::abs(value))));
  };
  return "rgb(" + mix(33, 178) + "," + mix(102, 24) + "," + mix(172, 43) + ")";
}

void draw_panel(std::ostream& svg, const Panel& panel, int left) {
  const haloport::Grid& grid = panel.field->grid();
  const std::int64_t cells = grid.cells()[0];
  const std::int64_t every = (cells + 127) / 128;
  const std::vector<Sample> samples = middle_slice(*panel.field, every);
  double largest = 0;
  for (const Sample& sample : samples) largest = std::max(largest, std::abs(sample.value));

  svg << "<text x='" << left << "' y='" << top - 10 << "'>" << panel.title << " (up to " << largest
      << ")</text>\n"
      << "<svg x='" << left << "' y='" << top << "' width='" << side << "' height='" << side
      << "' viewBox='0 0 " << cells << ' ' << cells << "' shape-rendering='crispEdges'>\n";
  for (const Sample& sample : samples) {
    svg << "<rect x='" << sample.i << "' y='" << sample.j << "' width='" << every << "' height='" << every
        << "' fill='" << colour(largest > 0 ? sample.value / largest : 0) << "'/>\n";
  }
  svg << "<path fill='none' stroke='#333' stroke-width='" << static_cast<double>(cells) / side << "' d='";
  for (const std::int64_t cut : grid.cuts(0)) svg << 'M' << cut << " 0V" << cells;
  for (const std::int64_t cut : grid.cuts(1)) svg << "M0 " << cut << 'H' << cells;
  svg << "'/></svg>\n";
}

}  // namespace

void draw_slices(const std::string& path, const std::vector<Panel>& panels) {
  const int width = margin + static_cast<int>(panels.size()) * (side + margin);
  std::ostringstream svg;
  svg.precision(2);
  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width << "' height='" << top + side + 34
      << "' font-family='sans-serif' font-size='14'>\n<rect width='100%' height='100%' fill='white'/>\n";
  int left = margin;
  for (const Panel& panel : panels) {
    draw_panel(svg, panel, left);
    left += side + margin;
  }
  svg << "<text x='" << margin << "' y='" << top + side + 22
      << "' fill='#555'>The middle slice of the cube. Red is positive and blue negative; lines are the cuts "
         "between ranks.</text>\n</svg>\n";

  const haloport::Comm& comm = panels.front().field->grid().comm();
  const bool written = comm.rank() != 0 || (std::ofstream(path) << svg.str()).flush();
  if (!comm.all(written))
    throw std::runtime_error("heat: cannot write " + path + "; give a path in a folder that exists");
  if (comm.rank() == 0) std::printf("picture: %s\n", path.c_str());
}
