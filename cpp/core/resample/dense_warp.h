// Warping by a flow field; DenseImageWarp's declaration describes it.
#pragma once

#include "core/resample/maps.h"
#include "core/threads.h"

namespace ortops {

struct DenseWarp {
  // Channels last; from 2 to 2^24 a side, and fewer than 2^31 pixels in an image.
  MapSizes sizes;
  ConstReals image;
  ConstReals flow;
};

// `result`, `grad` and `grad_image` have the image's type.
void WarpDensely(const DenseWarp& warp, Reals result, const Threads& threads);
void FindDenseWarpGradients(const DenseWarp& warp, ConstReals grad, Reals grad_image,
                            Reals grad_flow, const Threads& threads);

}  // namespace ortops
