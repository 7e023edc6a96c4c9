#include "core/geometry/clip.h"
#include "core/geometry/dilate.h"
#include "generated/BatchDilatePolys.h"
#include "generated/ResizeAndClipPolys.h"
#include "ops/ocr/arguments.h"

namespace ortops {

BatchDilatePolys::Kernel BatchDilatePolys::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads& threads) {
    const PackedPolygons polygons = ReadPolygons(in);
    const DilateSettings settings = {
        in.min_border.scalar<int32_t>("min_border"),
        in.min_area_thr.scalar<int32_t>("min_area_thr"),
        in.score_thr.scalar<float>("score_thr"),
        in.expand_scale.scalar<float>("expand_scale"),
    };
    const ScoreMap scores(in.score.as<float>().data(), in.score.shape()[0], in.score.shape()[1]);
    WritePolygons(DilatePolygons(polygons, scores, settings, threads), out.dilated_polys_data,
                  out.dilated_polys_offset, out.dilated_polys_size);
  };
}

ResizeAndClipPolys::Kernel ResizeAndClipPolys::Load(const Attrs&, const Node&) {
  return [](const Inputs& in, const Outputs& out, const Threads& threads) {
    const PackedPolygons polygons = ReadPolygons(in);
    const ClipSettings settings = {
        in.h_scale.scalar<float>("h_scale"),
        in.w_scale.scalar<float>("w_scale"),
        in.img_h.scalar<int32_t>("img_h"),
        in.img_w.scalar<int32_t>("img_w"),
    };
    const PolygonList clipped = ScaleAndClipPolygons(polygons, settings, threads);
    WritePolygons(clipped, out.clipped_polys_data, out.clipped_polys_offset,
                  out.clipped_polys_size);
    out.clipped_polys_num.Allocate<int32_t>({})[0] = static_cast<int32_t>(clipped.sizes().size());
  };
}

}  // namespace ortops
