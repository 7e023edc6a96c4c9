#include "core/geometry/detector_input.h"

#include <algorithm>

namespace ortops {

DetectorInput::DetectorInput(const ColourImage<const uint8_t>& page, bool keep_aspect_ratio)
    : page_(page) {
  const int64_t longer = std::max(page.size.height, page.size.width);
  const int64_t side = longer <= 720 ? 480 : longer <= 1440 ? 960 : 1920;
  const auto scaled = [&](int64_t length) {
    return keep_aspect_ratio ? ScaledLength(length, side, longer) : side;
  };
  content_ = {scaled(page.size.height), scaled(page.size.width)};
  canvas_ = {RoundUp(content_.height, 32), RoundUp(content_.width, 32)};
}

void DetectorInput::Write(uint8_t* data, const Threads& threads) const {
  const ColourImage<uint8_t> canvas = {data, canvas_, page_.layout};
  ResizeInto(page_, content_, canvas, threads);
  FillColumns(canvas, content_.width, Filler::kZero);
  for (int64_t i = 0; i < canvas.planes(); ++i) {
    std::fill(canvas.Plane(i).Row(content_.height), canvas.Plane(i).Row(canvas_.height), 0);
  }
}

}  // namespace ortops
