// Reads and writes the arguments that the OCR ops share.
#pragma once

#include "core/geometry/images.h"
#include "core/geometry/polygons.h"
#include "runtime/kernel.h"

namespace ortops {

inline Layout ReadLayout(std::string_view data_format) {
  return data_format == "NHWC" ? Layout::kNHWC : Layout::kNCHW;
}

template <class Inputs>
PackedPolygons ReadPolygons(const Inputs& in) {
  return {in.polys_data.template as<int32_t>(), in.polys_offset.template as<int32_t>(),
          in.polys_size.template as<int32_t>()};
}

inline void WritePolygons(const PolygonList& polygons, const Output& data, const Output& offsets,
                          const Output& sizes) {
  data.Assign(polygons.data());
  offsets.Assign(polygons.offsets());
  sizes.Assign(polygons.sizes());
}

}  // namespace ortops
