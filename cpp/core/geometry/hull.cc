#include "core/geometry/hull.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <tuple>
#include <utility>

namespace ortops {

// Leaves in `candidates_`, in row-major order and once each, points that include the hull's.
void HullFinder::SortCandidates(Polygon points) {
  const Bounds bounds(points);
  const int64_t rows = bounds.high.y - bounds.low.y + 1;
  if (rows > 8 * std::ssize(points)) {
    candidates_.assign(points.begin(), points.end());
    std::ranges::sort(candidates_, {}, [](Point p) { return std::pair(p.y, p.x); });
  } else {
    // Only the two ends of a row can be on the hull, and finding them needs no sort.
    constexpr Point kUnset = {std::numeric_limits<int32_t>::max(), 0};
    candidates_.resize(2 * rows);
    for (int64_t row = 0; row < rows; ++row) {
      candidates_[2 * row] = kUnset;
      candidates_[2 * row + 1] = {-kUnset.x, 0};
    }
    for (const Point point : points) {
      Point* ends = &candidates_[2 * (point.y - bounds.low.y)];
      ends[0] = {std::min(ends[0].x, point.x), point.y};
      ends[1] = {std::max(ends[1].x, point.x), point.y};
    }
    std::erase_if(candidates_, [&](Point point) { return std::abs(point.x) == kUnset.x; });
  }
  candidates_.erase(std::unique(candidates_.begin(), candidates_.end()), candidates_.end());
}

// Andrew's monotone chain: down the right side, then up the left.
Polygon HullFinder::Find(Polygon points) {
  if (points.empty()) return {};
  SortCandidates(points);
  if (candidates_.size() < 3) return candidates_;
  hull_.resize(2 * candidates_.size());
  size_t size = 0;
  const auto extend = [&](size_t settled, Point point) {
    while (size > settled && Turn(hull_[size - 2], hull_[size - 1], point) <= 0) --size;
    hull_[size++] = point;
  };
  for (const Point point : candidates_) extend(1, point);
  const size_t right_side = size;
  for (size_t i = candidates_.size() - 1; i-- > 0;) extend(right_side, candidates_[i]);
  return {hull_.data(), size - 1};
}

// Both hulls list their edges by angle from the same start, and so does their sum.
void MinkowskiSum(Polygon a, Polygon b, std::vector<Point>& sum) {
  const auto vertex = [](Polygon hull, size_t i) { return hull[i < hull.size() ? i : 0]; };
  const auto edge = [&](Polygon hull, size_t i) {
    return Point{vertex(hull, i + 1).x - hull[i].x, vertex(hull, i + 1).y - hull[i].y};
  };
  sum.clear();
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    sum.push_back({vertex(a, i).x + vertex(b, j).x, vertex(a, i).y + vertex(b, j).y});
    const int64_t turn = i == a.size()   ? -1
                         : j == b.size() ? 1
                                         : Turn({0, 0}, edge(a, i), edge(b, j));
    i += turn >= 0;
    j += turn <= 0;
  }
}

MinimumRectangle::MinimumRectangle(int64_t a, int64_t b, Polygon points) {
  while (!(-a < b && b <= a)) a = -std::exchange(b, a);
  a_ = a;
  b_ = b;
  s0_ = t0_ = std::numeric_limits<int64_t>::max();
  s1_ = t1_ = std::numeric_limits<int64_t>::min();
  for (const Point point : points) {
    const int64_t s = a * point.x + b * point.y, t = a * point.y - b * point.x;
    s0_ = std::min(s0_, s);
    s1_ = std::max(s1_, s);
    t0_ = std::min(t0_, t);
    t1_ = std::max(t1_, t);
  }
}

// Rotating calipers: as the edge goes round the hull, so do the three vertices that the other
// sides touch.
MinimumRectangle::MinimumRectangle(Polygon hull) : MinimumRectangle(1, 0, hull) {
  if (hull.size() == 1) return;
  const auto next = [&](size_t i) { return i + 1 == hull.size() ? 0 : i + 1; };
  const auto farthest = [&](size_t i, int64_t dx, int64_t dy) {
    while (dx * (hull[next(i)].x - hull[i].x) + dy * (hull[next(i)].y - hull[i].y) > 0) i = next(i);
    return i;
  };
  size_t ahead = 0, opposite = 0, behind = 0;
  for (size_t i = 0; i < hull.size(); ++i) {
    const int64_t a = hull[next(i)].x - hull[i].x, b = hull[next(i)].y - hull[i].y;
    ahead = farthest(ahead, a, b);
    opposite = farthest(i == 0 ? ahead : opposite, -b, a);
    behind = farthest(i == 0 ? opposite : behind, -a, -b);
    const Point touched[] = {hull[i], hull[ahead], hull[opposite], hull[behind]};
    const MinimumRectangle candidate(a, b, touched);
    if (i == 0 || candidate.Beats(*this)) *this = candidate;
  }
}

// By area, then by tilt, then by tilting downwards. Fractions are compared crosswise.
bool MinimumRectangle::Beats(const MinimumRectangle& other) const {
  const auto rank = [](const MinimumRectangle& own, const MinimumRectangle& rival) {
    const __int128 area = static_cast<__int128>(own.s1_ - own.s0_) * (own.t1_ - own.t0_);
    return std::tuple(area * rival.Norm(), std::abs(own.b_) * rival.a_, own.b_ < 0);
  };
  return rank(*this, other) < rank(other, *this);
}

double MinimumRectangle::ShorterSide() const {
  return static_cast<double>(std::min(s1_ - s0_, t1_ - t0_)) /
         std::sqrt(static_cast<double>(Norm()));
}

std::array<Point, 4> MinimumRectangle::Corners() const {
  const auto rounded = [norm = static_cast<double>(Norm())](int64_t scaled) {
    return static_cast<int32_t>(RoundHalfUp(static_cast<double>(scaled) / norm));
  };
  const auto corner = [&](int64_t s, int64_t t) {
    return Point{rounded(a_ * s - b_ * t), rounded(b_ * s + a_ * t)};
  };
  return {corner(s0_, t0_), corner(s1_, t0_), corner(s1_, t1_), corner(s0_, t1_)};
}

}  // namespace ortops
