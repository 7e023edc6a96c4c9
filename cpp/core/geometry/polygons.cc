#include "core/geometry/polygons.h"

#include <algorithm>
#include <cstdlib>

#include "core/error.h"
#include "generated/max_coordinate.h"
#include "generated/max_vertices.h"

namespace ortops {
namespace {

void CheckVertexCount(int64_t count) {
  Require(count <= kMaxVertices, "the polygons are above the limit of ", kMaxVertices, " vertices");
}

void CheckCoordinates(int64_t index, std::span<const int32_t> coordinates) {
  const auto too_far = [](int32_t value) {
    return static_cast<uint32_t>(value) + uint32_t{kMaxCoordinate} > uint32_t{2 * kMaxCoordinate};
  };
  // Unlike a search, counting has no early exit, and so is vectorised.
  if (std::ranges::count_if(coordinates, too_far) == 0) return;
  Fail("polygon ", index, " must have coordinates of magnitude at most ", kMaxCoordinate, ", got ",
       *std::ranges::find_if(coordinates, too_far));
}

}  // namespace

double Area(Polygon polygon) {
  __int128 twice = 0;  // A polygon may wind round the whole plane millions of times.
  ForEachEdge(polygon, [&](Point from, Point to) { twice += Turn({0, 0}, from, to); });
  return std::abs(static_cast<double>(twice)) / 2;
}

Bounds::Bounds(Polygon polygon) : low(polygon[0]), high(polygon[0]) {
  for (const Point point : polygon) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y)};
  }
}

PackedPolygons::PackedPolygons(std::span<const int32_t> data, std::span<const int32_t> offsets,
                               std::span<const int32_t> sizes)
    : data_(data), offsets_(offsets), sizes_(sizes) {
  Require(offsets.size() == sizes.size(), "polys_size must have the length of polys_offset, ",
          offsets.size(), ", got ", sizes.size());
  for (int64_t i = 0; i < size(); ++i) {
    const int64_t begin = offsets[i], end = begin + sizes[i];
    Require(sizes[i] >= 0 && sizes[i] % 2 == 0, "polys_size[", i,
            "] must be even and not negative, got ", sizes[i]);
    Require(begin >= 0 && end <= std::ssize(data), "polygon ", i, " must lie within the ",
            data.size(), " values of polys_data, but runs from ", begin, " to ", end);
    vertices_ += sizes[i] / 2;
  }
  CheckVertexCount(vertices_);
  for (int64_t i = 0; i < size(); ++i) CheckCoordinates(i, data.subspan(offsets[i], sizes[i]));
}

void PolygonList::Add(Polygon polygon) {
  CheckVertexCount(std::ssize(points_) + std::ssize(polygon));
  offsets_.push_back(static_cast<int32_t>(2 * points_.size()));
  sizes_.push_back(static_cast<int32_t>(2 * polygon.size()));
  points_.insert(points_.end(), polygon.begin(), polygon.end());
}

PolygonList PolygonList::Collect(
    int64_t count, double nanoseconds_per_item, const Threads& threads,
    const std::function<void(int64_t, int64_t, PolygonList&)>& produce) {
  const int64_t chunks = Threads::Chunks(count, nanoseconds_per_item);
  std::vector<PolygonList> parts(chunks);
  threads.ForEach(chunks, [&](int64_t i) {
    PolygonList part;  // Neighbours in `parts` share cache lines.
    produce(count * i / chunks, count * (i + 1) / chunks, part);
    parts[i] = std::move(part);
  });
  PolygonList whole = std::move(parts[0]);
  for (const PolygonList& part : std::span(parts).subspan(1)) {
    const Polygon points = part.points_;
    for (size_t i = 0; i < part.sizes_.size(); ++i) {
      whole.Add(points.subspan(part.offsets_[i] / 2, part.sizes_[i] / 2));
    }
  }
  return whole;
}

}  // namespace ortops
