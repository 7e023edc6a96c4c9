#pragma once

#include <cstdint>

#include "core/geometry/polygons.h"
#include "core/threads.h"

namespace ortops {

// The outer border of each 8-connected region of non-zero pixels, ordered by first pixel. Refuses
// a mask that is empty or above the limits.
PolygonList FindContours(const uint8_t* pixels, int64_t height, int64_t width,
                         const Threads& threads);

}  // namespace ortops
