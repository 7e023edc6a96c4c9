#pragma once

#include <cstdint>

#include "core/geometry/polygons.h"
#include "core/threads.h"

namespace ortops {

struct ClipSettings {
  float h_scale, w_scale;
  int32_t img_h, img_w;
};

// Scales the vertices and clamps them to the image. Polygons that become flat are left out.
PolygonList ScaleAndClipPolygons(const PackedPolygons& polygons, const ClipSettings& settings,
                                 const Threads& threads);

}  // namespace ortops
