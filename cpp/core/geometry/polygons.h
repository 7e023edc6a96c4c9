// Polygons with integer vertices, as ops exchange them. x is the column and y the row.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/threads.h"

namespace ortops {

struct Point {
  int32_t x, y;

  bool operator==(const Point&) const = default;
};

using Polygon = std::span<const Point>;

// Positive if the path from `a` through `b` to `c` turns clockwise as displayed.
inline int64_t Turn(Point a, Point b, Point c) {
  return int64_t{b.x - a.x} * (c.y - a.y) - int64_t{b.y - a.y} * (c.x - a.x);
}

inline double Distance(Point a, Point b) {
  const int64_t dx = b.x - a.x, dy = b.y - a.y;
  return std::sqrt(static_cast<double>(dx * dx + dy * dy));
}

inline double RoundHalfUp(double value) { return std::floor(value + 0.5); }

// Calls `visit(from, to)` for each edge, the closing one first.
template <class Visit>
void ForEachEdge(Polygon polygon, const Visit& visit) {
  if (polygon.empty()) return;
  Point from = polygon.back();
  for (const Point to : polygon) {
    visit(from, to);
    from = to;
  }
}

// The absolute shoelace area.
double Area(Polygon polygon);

// The least and the greatest coordinates of a polygon that has vertices.
struct Bounds {
  explicit Bounds(Polygon polygon);

  Point low, high;
};

// A user's packed polygons, checked. Their coordinates are within kMaxCoordinate, so products of
// three differences fit in 64 bits.
class PackedPolygons {
 public:
  PackedPolygons(std::span<const int32_t> data, std::span<const int32_t> offsets,
                 std::span<const int32_t> sizes);

  int64_t size() const { return std::ssize(sizes_); }
  Polygon operator[](int64_t i) const {
    return {reinterpret_cast<const Point*>(data_.data() + offsets_[i]),
            static_cast<size_t>(sizes_[i] / 2)};
  }
  double mean_vertices() const { return vertices_ / std::max<double>(size(), 1); }

 private:
  std::span<const int32_t> data_, offsets_, sizes_;
  int64_t vertices_ = 0;
};

// Polygons being produced, densely and in order.
class PolygonList {
 public:
  // Calls `produce(begin, end, list)` on ranges that cover [0, count), in parallel, and joins the
  // lists in order.
  static PolygonList Collect(int64_t count, double nanoseconds_per_item, const Threads& threads,
                             const std::function<void(int64_t, int64_t, PolygonList&)>& produce);

  void Add(Polygon polygon);

  // The three vectors of the packed form.
  std::span<const int32_t> data() const {
    return {reinterpret_cast<const int32_t*>(points_.data()), 2 * points_.size()};
  }
  std::span<const int32_t> offsets() const { return offsets_; }
  std::span<const int32_t> sizes() const { return sizes_; }

 private:
  std::vector<Point> points_;
  std::vector<int32_t> offsets_, sizes_;
};

}  // namespace ortops
