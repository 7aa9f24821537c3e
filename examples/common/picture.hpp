#pragma once

#include <haloport/grid.hpp>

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

/// An SVG of square panels in a row. Every rank makes the same calls, and rank 0's curves are drawn.
class Picture {
 public:
  explicit Picture(haloport::Comm comm);

  /// Colours the cells of a slice, red for positive and blue for negative, and marks the cuts between ranks.
  void add_map(const std::string& title, const haloport::Grid& grid, const Slice& slice,
               const std::function<double(const haloport::LocalIndex&)>& value);
  /// Draws curves on a logarithmic scale: the first solid, the others dashed.
  void add_log_plot(const std::string& title, const std::vector<Curve>& curves);

  void write(const std::string& path, const std::string& caption) const;

 private:
  void add_panel(const std::string& title, const std::string& drawing);

  haloport::Comm comm_;
  std::string panels_;
  int width_;
};
