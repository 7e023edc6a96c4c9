#include "core/geometry/crops.h"
#include "core/geometry/detector_input.h"
#include "generated/OCRDetectionPostHandle.h"
#include "generated/OCRDetectionPreHandle.h"
#include "ops/ocr/arguments.h"

namespace ortops {

OCRDetectionPreHandle::Kernel OCRDetectionPreHandle::Load(const Attrs& attrs, const Node&) {
  return [layout = ReadLayout(attrs.data_format), keep_aspect_ratio = attrs.keep_aspect_ratio != 0](
             const Inputs& in, const Outputs& out, const Threads& threads) {
    const auto page = CheckedImage(in.img.as<uint8_t>().data(), in.img.shape(), layout);
    const DetectorInput input(page, keep_aspect_ratio);
    input.Write(out.resized_img.Allocate<uint8_t>(input.canvas().ShapeIn(layout)).data(), threads);
    const auto ratio = [](double original, double resized) {
      return static_cast<float>(original / resized);
    };
    out.h_scale.Allocate<float>({})[0] = ratio(page.size.height, input.content().height);
    out.w_scale.Allocate<float>({})[0] = ratio(page.size.width, input.content().width);
  };
}

OCRDetectionPostHandle::Kernel OCRDetectionPostHandle::Load(const Attrs& attrs, const Node&) {
  return [layout = ReadLayout(attrs.data_format)](const Inputs& in, const Outputs& out,
                                                  const Threads& threads) {
    const auto page = CheckedImage(in.img.as<uint8_t>().data(), in.img.shape(), layout);
    const std::vector<Crop> crops = PlanCrops(ReadPolygons(in), threads);
    const int64_t count = std::ssize(crops);
    int32_t* offset = out.imgs_offset.Allocate<int32_t>({count}).data();
    int32_t* size = out.imgs_size.Allocate<int32_t>({count, 3}).data();
    int32_t* point = out.rect_points.Allocate<int32_t>({count, 4, 2}).data();
    for (const Crop& crop : crops) {
      *offset++ = static_cast<int32_t>(crop.offset);
      for (const int64_t side : crop.size.ShapeIn(layout)) *size++ = static_cast<int32_t>(side);
      for (const auto [x, y] : crop.corners) {
        *point++ = x;
        *point++ = y;
      }
    }
    CutCrops(page, crops, out.imgs_data.Allocate<uint8_t>({TotalBytes(crops)}).data(), threads);
  };
}

}  // namespace ortops
