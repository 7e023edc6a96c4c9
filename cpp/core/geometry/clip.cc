#include "core/geometry/clip.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace ortops {
namespace {

void CheckAxis(std::string_view scale_name, float scale, std::string_view size_name, int32_t size) {
  Require(std::isfinite(scale) && scale > 0, scale_name, " must be finite and positive, got ",
          scale);
  Require(size >= 1, size_name, " must be at least 1, got ", size);
}

int32_t Scaled(int32_t coordinate, double scale, int32_t size) {
  return static_cast<int32_t>(std::clamp((coordinate + 0.5) * scale, 0.0, size - 1.0));
}

bool LiesOnOneLine(Polygon polygon) {
  const auto other = std::ranges::find_if(polygon, [&](Point p) { return p != polygon[0]; });
  return std::all_of(other, polygon.end(),
                     [&](Point p) { return Turn(polygon[0], *other, p) == 0; });
}

}  // namespace

PolygonList ScaleAndClipPolygons(const PackedPolygons& polygons, const ClipSettings& settings,
                                 const Threads& threads) {
  CheckAxis("h_scale", settings.h_scale, "img_h", settings.img_h);
  CheckAxis("w_scale", settings.w_scale, "img_w", settings.img_w);
  const auto clip = [&](int64_t begin, int64_t end, PolygonList& clipped) {
    std::vector<Point> vertices;
    for (int64_t i = begin; i < end; ++i) {
      vertices.resize(polygons[i].size());
      std::ranges::transform(polygons[i], vertices.begin(), [&](Point point) {
        return Point{Scaled(point.x, settings.w_scale, settings.img_w),
                     Scaled(point.y, settings.h_scale, settings.img_h)};
      });
      if (!LiesOnOneLine(vertices)) clipped.Add(vertices);
    }
  };
  return PolygonList::Collect(polygons.size(), 10 + polygons.mean_vertices(), threads, clip);
}

}  // namespace ortops
