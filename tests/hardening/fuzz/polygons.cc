#include <bit>

#include "core/geometry/clip.h"
#include "core/geometry/crops.h"
#include "core/geometry/dilate.h"
#include "fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace ortops;
  constexpr int64_t kHeight = 9, kWidth = 21;
  static const std::vector<float> scores(kHeight * kWidth, 1);
  static const std::vector<uint8_t> pixels(kHeight * kWidth * 3);
  FuzzedDataProvider input(data, size);
  const int stage = input.ConsumeIntegralInRange(0, 3);
  const size_t count = input.ConsumeIntegralInRange(0, 2);
  const auto offsets = DrawNumbers<int32_t>(input, count),
             sizes = DrawNumbers<int32_t>(input, count);
  const auto points = DrawNumbers<int32_t>(input, input.ConsumeIntegralInRange(0, 20));
  const auto integer = [&] { return DrawNumber<int32_t>(input); };
  const auto real = [&] {
    return std::bit_cast<float>(input.ConsumeIntegral<uint32_t>() ^ 0x3f000000);
  };
  Accepts([&] {
    const PackedPolygons polygons(points, offsets, sizes);
    if (stage == 0) {
      DilatePolygons(polygons, {scores.data(), kHeight, kWidth},
                     {integer(), integer(), real(), real()}, {});
    } else if (stage == 1) {
      ScaleAndClipPolygons(polygons, {real(), real(), integer(), integer()}, {});
    } else if (const auto crops = PlanCrops(polygons, {}); TotalBytes(crops) < 1500) {
      const Layout layout = stage == 2 ? Layout::kNHWC : Layout::kNCHW;
      CutCrops({pixels.data(), {kHeight, kWidth}, layout}, crops,
               std::vector<uint8_t>(TotalBytes(crops)).data(), {});
    }
  });
  return 0;
}
