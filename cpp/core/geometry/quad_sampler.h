#pragma once

#include <array>
#include <cstdint>

#include "core/geometry/polygons.h"
#include "core/resample/image.h"

namespace ortops {

// Writes the rows [begin, end) of `result`, whose corner pixels lie on `corners` of `source`,
// clockwise from the top left. Positions are clamped to `source` and sampled bilinearly, in double.
// Both images have 1 or 3 channels. It is fastest where `result` has about the scale of `source`.
void SampleQuad(ImageView<const uint8_t> source, const std::array<Point, 4>& corners,
                ImageView<uint8_t> result, int64_t begin, int64_t end);

}  // namespace ortops
