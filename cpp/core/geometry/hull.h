// Convex hulls and their least enclosing rectangles, in exact integer arithmetic.
#pragma once

#include <array>
#include <vector>

#include "core/geometry/polygons.h"

namespace ortops {

// Keeps its memory from one polygon to the next.
class HullFinder {
 public:
  // The hull, without repeated or collinear vertices, clockwise as displayed from the leftmost of
  // the top vertices. It lasts until the next call.
  Polygon Find(Polygon points);

 private:
  void SortCandidates(Polygon points);

  std::vector<Point> candidates_, hull_;
};

// The hull of all sums of a point of `a` and a point of `b`. Each is a hull of 1 vertex, or of 3 or
// more.
void MinkowskiSum(Polygon a, Polygon b, std::vector<Point>& sum);

// The rectangle of least area around a hull that has vertices.
class MinimumRectangle {
 public:
  explicit MinimumRectangle(Polygon hull);

  double ShorterSide() const;

  // Rounded: top left, top right, bottom right, bottom left.
  std::array<Point, 4> Corners() const;

 private:
  // Around `points`, with a side parallel to (a, b).
  MinimumRectangle(int64_t a, int64_t b, Polygon points);

  int64_t Norm() const { return a_ * a_ + b_ * b_; }
  bool Beats(const MinimumRectangle& other) const;

  // The top side's direction, with -a < b <= a.
  int64_t a_, b_;
  // The ranges of s = a x + b y and t = a y - b x.
  int64_t s0_, s1_, t0_, t1_;
};

}  // namespace ortops
