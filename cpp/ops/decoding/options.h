// What the ops that decode images have in common.
#pragma once

#include "core/codecs/decoder.h"
#include "runtime/dtype.h"

namespace ortops {

template <class Attrs>
codecs::DecodeOptions DecodeOptionsOf(const Attrs& attrs, DType samples) {
  return {.channels = static_cast<int>(attrs.channels),
          .wide = samples != DType::kUint8,
          .all_frames = attrs.expand_animations,
          .jpeg = {.ratio = static_cast<int>(attrs.ratio),
                   .accurate_dct = attrs.dct_method == "INTEGER_ACCURATE",
                   .fancy_upscaling = attrs.fancy_upscaling,
                   .recover = attrs.try_recover_truncated,
                   .acceptable_fraction = attrs.acceptable_fraction}};
}

inline void RequireStill(const codecs::ImageLayout& layout) {
  Require(layout.frames == 1, "expected a still image, got ", layout.frames, " frames");
}

}  // namespace ortops
