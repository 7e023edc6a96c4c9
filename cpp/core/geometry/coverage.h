#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/geometry/polygons.h"

namespace ortops {

// Finds the pixels that a polygon covers, in time and memory that follow the length of its border
// and not its area. Keeps its memory from one polygon to the next.
class Coverage {
 public:
  struct Stretch {
    int32_t y, begin, end;
  };

  Coverage(int64_t height, int64_t width) : height_(height), width_(width) {}

  // How many of the map's rows the polygon's edges cross, which is what `Find` costs.
  int64_t Crossings(Polygon polygon) const;

  // The pixels of the map whose centres are inside the polygon, by the even-odd rule, or on its
  // border. The stretches are disjoint, and last until the next call.
  std::span<const Stretch> Find(Polygon polygon);

 private:
  template <class Visit>
  void ForEachEvent(Polygon polygon, const Visit& visit) const;
  void Sweep(int32_t y, std::span<int32_t> events);

  int64_t height_, width_;
  std::vector<int32_t> row_marks_, events_;
  std::vector<Stretch> stretches_;
};

}  // namespace ortops
