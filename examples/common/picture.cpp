#include "picture.hpp"

#include "output.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>
#include <utility>

namespace {

constexpr int side = 300;
constexpr int margin = 20;
constexpr int top = 36;

struct Sample {
  std::int64_t i;
  std::int64_t j;
  double value;
};

// Blue through white to red, for -1 to 1.
std::string colour(double value) {
  const auto mix = [&](double cold, double hot) {
    return std::to_string(std::lround(std::lerp(250.0, value < 0 ? cold : hot, std::abs(value))));
  };
  return "rgb(" + mix(33, 178) + "," + mix(102, 24) + "," + mix(172, 43) + ")";
}

haloport::Box owned_part(const haloport::Grid& grid, const Slice& slice) {
  haloport::Box box = grid.owned();
  for (int axis = 0; axis < grid.axes(); ++axis) {
    if (axis == slice.across || axis == slice.up) continue;
    box.start[axis] = std::max(box.start[axis], slice.through[axis]);
    box.stop[axis] = std::min(box.stop[axis], slice.through[axis] + 1);
  }
  return box;
}

// The numbers that one side of a plot spans.
struct Range {
  double least = std::numeric_limits<double>::infinity();
  double most = -least;

  void include(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  [[nodiscard]] double fraction(double value) const {
    return std::max(0.0, (value - least) / (most - least));
  }
};

// 1, 2 or 5 times a power of ten, which cuts `length` in at most six.
double tick_step(double length) {
  const double power = std::pow(10.0, std::floor(std::log10(length / 6)));
  for (const double factor : {1, 2, 5}) {
    if (6 * factor * power >= length) return factor * power;
  }
  return 10 * power;
}

}  // namespace

Picture::Picture(haloport::Comm comm) : comm_(std::move(comm)), width_(margin) {}

void Picture::add_panel(const std::string& title, const std::string& drawing) {
  std::ostringstream svg;
  svg << "<g transform='translate(" << width_ << ' ' << top << ")'>\n<text y='-10'>" << title << "</text>\n"
      << drawing << "</g>\n";
  panels_ += svg.str();
  width_ += side + margin;
}

void Picture::add_map(const std::string& title, const haloport::Grid& grid, const Slice& slice,
                      const std::function<double(const haloport::LocalIndex&)>& value) {
  const std::int64_t wide = grid.cells()[slice.across];
  const std::int64_t high = grid.cells()[slice.up];
  const std::int64_t every = (std::max(wide, high) + 127) / 128;
  std::vector<Sample> mine;
  for (const haloport::Index& cell : owned_part(grid, slice)) {
    if (cell[slice.across] % every == 0 && cell[slice.up] % every == 0)
      mine.push_back({cell[slice.across], cell[slice.up], value(grid.to_local(cell))});
  }
  const std::vector<Sample> samples = grid.comm().gather(mine).values;
  double largest = 0;
  for (const Sample& sample : samples) largest = std::max(largest, std::abs(sample.value));

  std::ostringstream svg;
  svg << "<svg width='" << side << "' height='" << side << "' viewBox='0 " << -high << ' ' << wide << ' '
      << high << "' preserveAspectRatio='none' shape-rendering='crispEdges'><g transform='scale(1 -1)'>\n";
  for (const Sample& sample : samples) {
    svg << "<rect x='" << sample.i << "' y='" << sample.j << "' width='" << every << "' height='" << every
        << "' fill='" << colour(largest > 0 ? sample.value / largest : 0) << "'/>\n";
  }
  svg << "</g></svg>\n<path fill='none' stroke='#333' d='";
  for (const std::int64_t cut : grid.cuts(slice.across)) svg << 'M' << side * cut / wide << " 0V" << side;
  for (const std::int64_t cut : grid.cuts(slice.up)) svg << "M0 " << side - side * cut / high << 'H' << side;
  svg << "'/>\n";

  std::ostringstream heading;
  heading.precision(2);
  heading << title << " (up to " << largest << ")";
  add_panel(heading.str(), svg.str());
}

void Picture::add_mesh(const std::string& title, const std::vector<Patch>& patches, bool numbered) {
  double largest = std::numeric_limits<double>::min();
  for (const Patch& patch : patches) largest = std::max(largest, std::abs(patch.value));
  std::ostringstream svg;
  svg.precision(4);
  svg << "<g stroke='#555' stroke-width='0.15'>\n";
  for (const Patch& patch : patches) {
    svg << "<polygon points='";
    for (const auto& [x, y] : patch.corners) svg << side * (1 + x) / 2 << ',' << side * (1 - y) / 2 << ' ';
    // The golden angle keeps the hues of any numbers apart.
    svg << "' fill='"
        << (numbered ? "hsl(" + std::to_string(std::lround(137.5 * patch.value) % 360) + ",60%,72%)"
                     : colour(patch.value / largest))
        << "'/>\n";
  }
  add_panel(title, svg.str() + "</g>\n");
}

void Picture::add_log_plot(const std::string& title, const std::vector<Curve>& curves) {
  constexpr int left = 40;
  constexpr int bottom = side - 18;
  Range xs;
  Range decades;
  for (const Curve& curve : curves) {
    for (std::size_t i = 0; i < curve.values.size(); ++i) {
      xs.include(curve.first + static_cast<double>(i) * curve.step);
      if (curve.values[i] > 0) decades.include(std::log10(curve.values[i]));
    }
  }
  if (xs.least >= xs.most || decades.least >= decades.most) return add_panel(title + ": nothing to draw", "");
  decades = {std::floor(std::max(decades.least, decades.most - 12)), std::ceil(decades.most)};
  const auto x_of = [&](double x) { return left + (side - left) * xs.fraction(x); };
  const auto y_of = [&](double decade) { return bottom * (1 - decades.fraction(decade)); };

  std::ostringstream svg;
  svg << "<g font-size='11' text-anchor='end'>\n";
  for (auto decade = static_cast<int>(decades.least); decade <= decades.most; ++decade) {
    svg << "<path stroke='#ddd' d='M" << left << ' ' << y_of(decade) << 'H' << side << "'/><text x='"
        << left - 4 << "' y='" << y_of(decade) + 4 << "'>1e" << decade << "</text>\n";
  }
  const double step = tick_step(xs.most - xs.least);
  for (auto tick = static_cast<int>(std::ceil(xs.least / step)); tick * step <= xs.most; ++tick) {
    svg << "<path stroke='#ddd' d='M" << x_of(tick * step) << " 0V" << bottom
        << "'/><text text-anchor='middle' x='" << x_of(tick * step) << "' y='" << side - 3 << "'>"
        << tick * step << "</text>\n";
  }
  for (std::size_t n = 0; n < curves.size(); ++n) {
    const Curve& curve = curves[n];
    const char* const ink = n == 0 ? "#2166ac" : "#b2182b";
    svg << "<polyline fill='none' stroke-width='1.5' stroke='" << ink
        << (n == 0 ? "" : "' stroke-dasharray='5 3") << "' points='";
    for (std::size_t i = 0; i < curve.values.size(); ++i)
      svg << x_of(curve.first + static_cast<double>(i) * curve.step) << ','
          << y_of(std::log10(curve.values[i])) << ' ';
    svg << "'/>\n<text fill='" << ink << "' x='" << side - 6 << "' y='"
        << bottom + 8 - 14 * (curves.size() - n) << "'>" << curve.name << "</text>\n";
  }
  add_panel(title, svg.str() + "</g>\n");
}

void Picture::write(const std::string& path, const std::string& caption) const {
  std::ostringstream svg;
  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width_ << "' height='" << top + side + 34
      << "' font-family='sans-serif' font-size='14'>\n<rect width='100%' height='100%' fill='white'/>\n"
      << panels_ << "<text x='" << margin << "' y='" << top + side + 22 << "' fill='#555'>" << caption
      << "</text>\n</svg>\n";
  write_file(comm_, path, svg.str());
  say(comm_, "picture: %s\n", path.c_str());
}
