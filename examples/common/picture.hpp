#pragma once

#include <haloport/grid.hpp>

#include <array>
#include <functional>
#include <string>
#include <vector>

/// A plane of cells through a grid.
struct Slice {
  int across = 0;
  int up = 1;
  /// Any cell of the plane.
  haloport::Index through;
};

/// Positive values at even steps from `first`.
struct Curve {
  std::string name;
  double first = 0;
  double step = 1;
  std::vector<double> values;
};

/// A triangle within the square from -1 to 1, and what decides its colour.
struct Patch {
  std::array<std::array<double, 2>, 3> corners{};
  double value = 0;
};

/// An SVG of square panels in a row. Every rank makes the same calls, and rank 0's curves and patches are
/// drawn.
class Picture {
 public:
  explicit Picture(haloport::Comm comm);

  /// Colours the cells of a slice, red for positive and blue for negative, and marks the cuts between ranks.
  void add_map(const std::string& title, const haloport::Grid& grid, const Slice& slice,
               const std::function<double(const haloport::LocalIndex&)>& value);
  /// Colours triangles likewise, or with `numbered` by a hue for each whole number.
  void add_mesh(const std::string& title, const std::vector<Patch>& patches, bool numbered);
  /// Draws curves on a logarithmic scale: the first solid, the others dashed.
  void add_log_plot(const std::string& title, const std::vector<Curve>& curves);

  void write(const std::string& path, const std::string& caption) const;

 private:
  void add_panel(const std::string& title, const std::string& drawing);

  haloport::Comm comm_;
  std::string panels_;
  int width_;
};
