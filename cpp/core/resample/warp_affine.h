// The affine warp; WarpAffineV2's declaration describes it.
#pragma once

#include <cstdint>
#include <span>

#include "core/resample/image.h"
#include "core/threads.h"

namespace ortops {

struct AffineWarp {
  // Finite, in row-major order, from source (x, y, 1) to result (x, y).
  std::span<const float, 6> matrix;
  Interpolation interpolation;
  // Every channel of every pixel outside the source; saturated for uint8.
  float border;
};

// The source has no gaps between its rows, and at least one value but fewer than 2^31 pixels.
void WarpAffine(ImageView<const uint8_t> source, ImageView<uint8_t> result, const AffineWarp& warp,
                const Threads& threads);
void WarpAffine(ImageView<const float> source, ImageView<float> result, const AffineWarp& warp,
                const Threads& threads);

}  // namespace ortops
