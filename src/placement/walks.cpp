#include "placement/walks.hpp"

#include "machine/model.hpp"

#include <algorithm>

namespace haloport::placement {

namespace {

constexpr int longest_polished_walk = 48;
constexpr double least_gain = 1e-9;

// By how many layers apart two points are.
Table<double> hops_by_offset(const Layers& layers) {
  Table<double> hops(layers.count);
  for (int offset = 1; offset < layers.count; ++offset) {
    for (int between = 0; between < layers.spacing; ++between) {
      const int mirrored = offset % 2 == 1 ? layers.spacing - 1 - 2 * between : 0;
      hops[offset] +=
          static_cast<double>(hops_along(offset * layers.spacing + mirrored, layers.ring, layers.ring > 0));
    }
    hops[offset] /= layers.spacing;
  }
  return hops;
}

class Walker {
 public:
  Walker(const Table<Layers>& box, int length, bool closed)
      : box_(box), length_(length), closed_(closed), strides_(box.count(), 1) {
    for (const Layers& layers : box) hops_.push_back(hops_by_offset(layers));
    for (int side = box.count() - 1; side > 0; --side) strides_[side - 1] = strides_[side] * box[side].count;
  }

  // Tries snakes that take the cheapest steps most often. A closed walk tries each side as the slowest.
  Walk run() && {
    Table<int> sides = first_numbers(box_.count());
    std::ranges::stable_sort(sides, {},
                             [&](int side) { return std::pair(hops_[side][1], -box_[side].count); });
    for (int i = sides.count() - 1; i >= (closed_ ? 0 : sides.count() - 1); --i) {
      Table<int> row(1);
      for (const int side : sides) {
        if (side != sides[i]) row = back_and_forth(row, side, box_[side].count);
      }
      const auto rows = static_cast<int>(divided_up(length_, row.count()));
      consider(back_and_forth(row, sides[i], rows), {});
      if (closed_ && row.count() > 1) {
        // The first point of every row is kept free as the way back.
        Table<int> way_back;
        for (int at = rows - 1; at >= 0; --at) way_back.push_back(at * strides_[sides[i]]);
        row.erase(row.begin());
        consider(back_and_forth(row, sides[i], rows), way_back);
      }
    }
    return std::move(best_);
  }

 private:
  [[nodiscard]] Table<int> back_and_forth(Table<int> row, int side, int rows) const {
    Table<int> points;
    for (int at = 0; at < rows; ++at) {
      for (const int point : row) points.push_back(point + at * strides_[side]);
      std::ranges::reverse(row);
    }
    return points;
  }

  [[nodiscard]] double hops(int a, int b) const {
    double sum = 0;
    for (int side = box_.count() - 1; a != b; --side) {
      const int count = box_[side].count;
      sum += hops_[side][std::abs(a % count - b % count)];
      a /= count;
      b /= count;
    }
    return sum;
  }

  // 2-opt: reverses stretches while that shortens a closed walk. It finds the spirals that odd rings allow.
  void polish(Table<int>& points) const {
    for (bool shorter = true; shorter;) {
      shorter = false;
      for (int i = 1; i < length_; ++i) {
        for (int j = i + 1; j < length_; ++j) {
          const int before = points[i - 1];
          const int after = points[(j + 1) % length_];
          if (hops(before, points[j]) + hops(points[i], after) + least_gain <
              hops(before, points[i]) + hops(points[j], after)) {
            std::reverse(points.begin() + i, points.begin() + j + 1);
            shorter = true;
          }
        }
      }
    }
  }

  void consider(Table<int> points, const Table<int>& way_back) {
    points.resize(static_cast<std::size_t>(length_ - way_back.count()));
    points.insert(points.end(), way_back.begin(), way_back.end());
    std::rotate(points.begin(), std::ranges::find(points, 0), points.end());
    if (closed_ && length_ <= longest_polished_walk) polish(points);
    double sum = closed_ ? hops(points.back(), points[0]) : 0;
    for (int i = 1; i < length_; ++i) sum += hops(points[i - 1], points[i]);
    if (best_.points.empty() || sum + least_gain < best_.hops) best_ = {std::move(points), sum};
  }

  const Table<Layers>& box_;
  int length_;
  bool closed_;
  Table<int> strides_;
  Table<Table<double>> hops_;
  Walk best_;
};

}  // namespace

Walk shortest_walk(const Table<Layers>& box, int length, bool closed) {
  if (box.empty()) return {Table<int>(1), 0};
  return Walker(box, length, closed).run();
}

double mean_hops(const Table<Layers>& box) {
  double mean = 0;
  for (const Layers& layers : box) {
    const Table<double> hops = hops_by_offset(layers);
    for (int offset = 1; offset < layers.count; ++offset)
      mean += 2 * hops[offset] * (layers.count - offset) / layers.count / layers.count;
  }
  return mean;
}

}  // namespace haloport::placement
