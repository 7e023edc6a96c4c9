#include "core/geometry/crops.h"

#include <algorithm>
#include <cstring>

#include "core/error.h"
#include "core/geometry/hull.h"
#include "core/geometry/quad_sampler.h"

namespace ortops {
namespace {

ImageSize SizeOf(const std::array<Point, 4>& corners) {
  const auto side = [&](int a, int b, int c, int d) {
    const double longer =
        std::max(Distance(corners[a], corners[b]), Distance(corners[c], corners[d]));
    return static_cast<int64_t>(RoundHalfUp(longer)) + 1;
  };
  return {side(0, 3, 1, 2), side(0, 1, 3, 2)};
}

// Whether the crop's pixels are pixels of the image, with no sampling or clamping.
bool IsPlainCopy(const Crop& crop, ImageSize image) {
  const auto [top_left, top_right, bottom_right, bottom_left] = crop.corners;
  return top_right == Point{bottom_right.x, top_left.y} &&
         bottom_left == Point{top_left.x, bottom_right.y} && top_left.x >= 0 && top_left.y >= 0 &&
         bottom_right.x < image.width && bottom_right.y < image.height;
}

void CutRows(const ColourImage<const uint8_t>& image, const Crop& crop, int64_t begin, int64_t end,
             uint8_t* data) {
  const ColourImage<uint8_t> result = {data + crop.offset, crop.size, image.layout};
  for (int64_t i = 0; i < image.planes(); ++i) {
    const ImageView<const uint8_t> from = image.Plane(i);
    const ImageView<uint8_t> to = result.Plane(i);
    if (IsPlainCopy(crop, image.size)) {
      const auto [left, top] = crop.corners[0];
      for (int64_t y = begin; y < end; ++y) {
        std::memcpy(to.Row(y), from.Pixel(top + y, left), to.row_size());
      }
    } else {
      SampleQuad(from, crop.corners, to, begin, end);
    }
  }
}

}  // namespace

std::vector<Crop> PlanCrops(const PackedPolygons& polygons, const Threads& threads) {
  std::vector<Crop> crops(polygons.size());
  threads.For(polygons.size(), 30 * polygons.mean_vertices(), [&](int64_t begin, int64_t end) {
    HullFinder hulls;
    for (int64_t i = begin; i < end; ++i) {
      Require(!polygons[i].empty(), "polygon ", i, " must have a vertex");
      crops[i].corners = MinimumRectangle(hulls.Find(polygons[i])).Corners();
      crops[i].size = SizeOf(crops[i].corners);
    }
  });
  int64_t bytes = 0;
  for (Crop& crop : crops) {
    crop.offset = bytes;
    bytes += crop.size.bytes();
    CheckResultBytes(1, bytes);
  }
  return crops;
}

int64_t TotalBytes(std::span<const Crop> crops) {
  return crops.empty() ? 0 : crops.back().offset + crops.back().size.bytes();
}

// Work is shared out by bytes, because one crop may be most of it. A thread takes the rows that
// start in its share.
void CutCrops(const ColourImage<const uint8_t>& image, std::span<const Crop> crops, uint8_t* data,
              const Threads& threads) {
  if (crops.empty()) return;
  threads.For(TotalBytes(crops), 0.25, [&](int64_t begin, int64_t end) {
    auto crop = std::ranges::upper_bound(crops, begin, {}, &Crop::offset) - 1;
    for (; crop != crops.end() && crop->offset < end; ++crop) {
      const auto row = [&](int64_t byte) {
        const int64_t row_bytes = 3 * crop->size.width;
        const int64_t within = std::clamp(byte - crop->offset, {}, crop->size.bytes());
        return RoundUp(within, row_bytes) / row_bytes;
      };
      if (row(begin) < row(end)) CutRows(image, *crop, row(begin), row(end), data);
    }
  });
}

}  // namespace ortops
