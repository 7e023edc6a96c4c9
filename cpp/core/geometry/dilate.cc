#include "core/geometry/dilate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/error.h"
#include "core/geometry/coverage.h"
#include "core/geometry/hull.h"
#include "generated/max_coordinate.h"
#include "generated/max_edge_rows.h"

namespace ortops {
namespace {

// One thread's work, with memory that is kept from one polygon to the next.
class Dilator {
 public:
  Dilator(const ScoreMap& scores, const DilateSettings& settings)
      : scores_(scores), settings_(settings), coverage_(scores.height(), scores.width()) {}

  void Add(int64_t index, Polygon polygon, PolygonList& result) {
    if (Area(polygon) < settings_.min_area_thr) return;
    const Polygon hull = hulls_.Find(polygon);
    if (hull.size() < 3 || MinimumRectangle(hull).ShorterSide() < settings_.min_border) return;
    if (Confidence(polygon) >= settings_.score_thr) result.Add(Grow(index, hull));
  }

 private:
  // NaN if the polygon covers no pixel.
  double Confidence(Polygon polygon) {
    double sum = 0, pixels = 0;
    for (const auto [y, begin, end] : coverage_.Find(polygon)) {
      sum += scores_.Sum(y, begin, end);
      pixels += end - begin;
    }
    return sum / pixels;
  }

  Polygon Grow(int64_t index, Polygon hull) {
    double perimeter = 0;
    ForEachEdge(hull, [&](Point from, Point to) { perimeter += Distance(from, to); });
    const double radius = settings_.expand_scale * Area(hull) / perimeter;
    const auto [low, high] = Bounds(hull);
    Require(std::max({-low.x, -low.y, high.x, high.y}) + RoundHalfUp(radius) <= kMaxCoordinate,
            "polygon ", index, " would grow past the coordinate limit of ", kMaxCoordinate);
    const auto step = [&](double cosine) {
      return static_cast<int32_t>(RoundHalfUp(radius * cosine));
    };
    // 0, 22.5, 45 and 67.5 degrees.
    const int32_t a = step(1), b = step(0.9238795325112867), c = step(0.7071067811865476),
                  d = step(0.3826834323650898);
    std::array<Point, 16> moves = {{{a, 0}, {b, d}, {c, c}, {d, b}}};
    for (size_t i = 4; i < moves.size(); ++i) moves[i] = {-moves[i - 4].y, moves[i - 4].x};
    MinkowskiSum(hull, move_hulls_.Find(moves), grown_);
    return grown_;
  }

  const ScoreMap& scores_;
  const DilateSettings& settings_;
  Coverage coverage_;
  HullFinder hulls_, move_hulls_;
  std::vector<Point> grown_;
};

// The pixels of the map in the polygon's bounding box.
double PixelsInBounds(Polygon polygon, const ScoreMap& scores) {
  if (polygon.empty()) return 0;
  const auto overlap = [](int64_t low, int64_t high, int64_t size) {
    return static_cast<double>(std::clamp(high + 1, {}, size) - std::clamp(low, {}, size));
  };
  const auto [low, high] = Bounds(polygon);
  return overlap(low.x, high.x, scores.width()) * overlap(low.y, high.y, scores.height());
}

}  // namespace

PolygonList DilatePolygons(const PackedPolygons& polygons, ScoreMap scores,
                           const DilateSettings& settings, const Threads& threads) {
  Require(scores.height() > 0 && scores.width() > 0, "score must not be empty");
  Require(!std::isnan(settings.score_thr), "score_thr must not be NaN");
  Require(std::isfinite(settings.expand_scale) && settings.expand_scale >= 0,
          "expand_scale must be finite and not negative, got ", settings.expand_scale);

  const Coverage coverage(scores.height(), scores.width());
  int64_t crossings = 0;
  double pixels = 0;
  for (int64_t i = 0; i < polygons.size(); ++i) {
    crossings += coverage.Crossings(polygons[i]);
    pixels += PixelsInBounds(polygons[i], scores);
  }
  Require(crossings <= kMaxEdgeRows, "the polygons' edges may cross at most ", kMaxEdgeRows,
          " rows of score, got ", crossings);
  // Nested polygons would add up the same pixels again and again.
  if (pixels > 8.0 * static_cast<double>(scores.height() * scores.width())) scores.Index(threads);

  const auto dilate = [&](int64_t begin, int64_t end, PolygonList& grown) {
    Dilator dilator(scores, settings);
    for (int64_t i = begin; i < end; ++i) dilator.Add(i, polygons[i], grown);
  };
  const double rows_each = static_cast<double>(crossings) / (polygons.size() + 1);
  const double nanoseconds = 30 * polygons.mean_vertices() + 50 * rows_each;
  return PolygonList::Collect(polygons.size(), nanoseconds, threads, dilate);
}

}  // namespace ortops
