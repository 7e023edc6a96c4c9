#include "core/geometry/contours.h"

#include "generated/OCRFindContours.h"
#include "ops/ocr/arguments.h"

namespace ortops {

OCRFindContours::Kernel OCRFindContours::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads& threads) {
    const Shape& shape = in.img.shape();
    WritePolygons(FindContours(in.img.as<uint8_t>().data(), shape[0], shape[1], threads),
                  out.polys_data, out.polys_offset, out.polys_size);
  };
}

}  // namespace ortops
