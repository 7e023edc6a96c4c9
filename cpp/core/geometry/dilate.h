#pragma once

#include <cstdint>

#include "core/geometry/polygons.h"
#include "core/geometry/score_map.h"
#include "core/threads.h"

namespace ortops {

struct DilateSettings {
  int32_t min_border, min_area_thr;
  float score_thr, expand_scale;
};

// DBNet's filter and unclip: the grown hulls of the polygons that are large and likely enough.
PolygonList DilatePolygons(const PackedPolygons& polygons, ScoreMap scores,
                           const DilateSettings& settings, const Threads& threads);

}  // namespace ortops
